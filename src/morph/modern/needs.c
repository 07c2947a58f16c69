#include "morph/modern/needs.h"

#include "ir/operands.h"

static uint32_t feature_behind(SpvCapability capability)
{
    switch (capability) {
    case SpvCapabilityInt8:
        return SM_FEATURE_INT8;
    case SpvCapabilityInt16:
        return SM_FEATURE_INT16;
    case SpvCapabilityInt64:
        return SM_FEATURE_INT64;
    case SpvCapabilityFloat64:
        return SM_FEATURE_FLOAT64;
    case SpvCapabilityGroupNonUniformVote:
    case SpvCapabilityGroupNonUniformArithmetic:
    case SpvCapabilityGroupNonUniformBallot:
    case SpvCapabilityGroupNonUniformShuffle:
    case SpvCapabilityGroupNonUniformShuffleRelative:
        return SM_FEATURE_SUBGROUPS;
    case SpvCapabilityGroupNonUniformClustered:
        return SM_FEATURE_CLUSTERS;
    case SpvCapabilityDemoteToHelperInvocation:
        return SM_FEATURE_DEMOTE;
    default:
        return 0;
    }
}

bool sm_may_have_capability(const sm_proposer *p, SpvCapability capability)
{
    return p->features & feature_behind(capability) || sm_has_capability(p->module, capability);
}

static const char *extension_of(sm_feature feature)
{
    return feature == SM_FEATURE_DEMOTE      ? "SPV_EXT_demote_to_helper_invocation"
           : feature == SM_FEATURE_TERMINATE ? "SPV_KHR_terminate_invocation"
                                             : "SPV_KHR_non_semantic_info";
}

bool sm_has_extension_for(const sm_module *m, sm_feature feature)
{
    return sm_minor_version(m) >= 6 || sm_has_extension(m, extension_of(feature));
}

bool sm_may_have_extension(const sm_proposer *p, sm_feature feature)
{
    return p->features & feature || sm_has_extension_for(p->module, feature);
}

static sm_operands string_alone(sm_module *m, const char *text)
{
    return sm_operands_with_string(m, SM_NO_OPERANDS, text, SM_NO_OPERANDS);
}

void sm_require_extension(sm_module *m, sm_feature feature)
{
    if (!sm_has_extension_for(m, feature))
        sm_insert(m, sm_end_of_section(SM_EXTENSIONS), SpvOpExtension, 0, 0,
                  string_alone(m, extension_of(feature)));
}

sm_id sm_import_non_semantic(sm_builder *b, const char *name)
{
    sm_require_extension(b->m, SM_FEATURE_NON_SEMANTIC);
    return sm_declare_import(b, name);
}

sm_id sm_new_string(sm_builder *b, const char *text)
{
    return sm_insert(b->m, sm_start_of(sm_at(b->m, SM_NAMES)), SpvOpString, 0, sm_take_id(b),
                     string_alone(b->m, text))
        ->id;
}
