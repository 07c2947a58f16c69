#include "morph/declare/rules.h"

#include "analysis/calls.h"

bool sm_is_data_type(const sm_module *m, sm_id type)
{
    return sm_is_type(m, type) && sm_op_of(m, type) != SpvOpTypeFunction;
}

const char *sm_why_not_part(const sm_module *m, sm_id type)
{
    if (!sm_is_data_type(m, type))
        return "a part is not a type of data";
    return sm_is_block_type(m, type) ? "a part is a block" : NULL;
}

const char *sm_why_not_sound_part(sm_module *m, sm_id type)
{
    if (!sm_is_plain_type(m, type))
        return "a part's type cannot be nested freely";
    return sm_type_summary(m, type).depth >= SM_MAX_TYPE_DEPTH ? "types nest too deeply" : NULL;
}

const char *sm_why_not_variable(sm_module *m, sm_id pointer_type, sm_id initializer)
{
    sm_id pointee = sm_pointee_type(m, pointer_type);
    if (!sm_is_plain_type(m, pointee))
        return "such a variable cannot hold that type";
    if (sm_has_trait(m, pointee, SM_TRAIT_LAYOUT) || sm_has_trait(m, pointer_type, SM_TRAIT_LAYOUT))
        return "such a variable cannot have an explicit layout";
    return sm_is_stage_bound_constant(m, initializer) ? "a stage may not use the initializer"
                                                      : NULL;
}

void sm_claim_if(sm_state *s, bool wanted, sm_claim claim, sm_id id)
{
    if (wanted)
        sm_add_claim(&s->facts, &s->module, claim, id, SM_TRUSTED);
}
