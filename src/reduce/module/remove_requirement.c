/* Removes a capability, extension, execution mode or decoration, or lowers the version. Hundreds of
 * rules say which of these a module needs, and the validator has them all. */
#include "reduce/define.h"

enum {
    MINOR_VERSION = 1 << 8
};

/* The validator lets some of these go that a driver needs. */
static bool is_essential(const sm_module *m, const sm_inst *inst)
{
    if (inst->op == SpvOpCapability)
        return sm_arg(m, inst, 0) == SpvCapabilityShader && !inst->prev && !inst->next;
    if (inst->op != SpvOpDecorate)
        return false;
    uint32_t decoration = sm_arg(m, inst, 1);
    return decoration == SpvDecorationBinding || decoration == SpvDecorationDescriptorSet ||
           decoration == SpvDecorationLocation ||
           (decoration == SpvDecorationBuiltIn && !sm_is_any_constant(m, sm_arg(m, inst, 0)));
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    const sm_module *m = &s->module;
    if (inst->op == SpvOpMemoryModel)
        return sm_minor_version(m) > 0;
    return !is_essential(m, inst) &&
           (inst->parent == SM_CAPABILITIES || inst->parent == SM_EXTENSIONS ||
            inst->parent == SM_EXECUTION_MODES ||
            (inst->parent == SM_ANNOTATIONS && !sm_is_mentioned(m, inst->id)));
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (inst->op != SpvOpMemoryModel)
        sm_remove(m, inst);
    else if (sm_minor_version(m) <= 3)
        m->version -= sm_minor_version(m) * MINOR_VERSION;
    else
        m->version -= MINOR_VERSION;
}

SM_DEFINE_REDUCTION(remove_requirement, NULL);
