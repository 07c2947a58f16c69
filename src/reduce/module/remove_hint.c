/* Removes a decoration that no module needs in order to be valid. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    if (inst->parent != SM_ANNOTATIONS)
        return false;
    bool is_on_member = inst->op == SpvOpMemberDecorate || inst->op == SpvOpMemberDecorateString;
    if (!is_on_member && inst->op != SpvOpDecorate && inst->op != SpvOpDecorateString)
        return false;
    switch (sm_arg(&s->module, inst, is_on_member ? 2 : 1)) {
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationNoContraction:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
    case SpvDecorationUserSemantic:
    case SpvDecorationUserTypeGOOGLE:
    case SpvDecorationRestrict:
    case SpvDecorationInvariant:
    case SpvDecorationCentroid:
        return true;
    default:
        return false;
    }
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_remove(&s->module, inst);
}

SM_DEFINE_REDUCTION(remove_hint, NULL);
