#include "morph/declare/rules.h"

#include "analysis/calls.h"
#include "base/map.h"

bool sm_is_data_type(const sm_module *m, sm_id type)
{
    return sm_is_type(m, type) && sm_op_of(m, type) != SpvOpTypeFunction;
}

/* Whether the outermost level fits. The parts that must fit in turn are added to `parts`. */
static bool top_has_shape(sm_module *m, sm_id type, sm_shape shape, sm_id_list *parts)
{
    switch (sm_op_of(m, type)) {
    case SpvOpTypeArray:
        if (shape != SM_COPYABLE_SHAPE)
            sm_list_push(&m->scratch, parts, sm_element_type(m, type, 0));
        return true;
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < sm_element_count(m, type); i++)
            sm_list_push(&m->scratch, parts, sm_element_type(m, type, i));
        return shape == SM_COPYABLE_SHAPE || !sm_is_block_type(m, type);
    case SpvOpTypePointer:
        sm_list_push(&m->scratch, parts, sm_pointee_type(m, type));
        return shape == SM_PARAMETER_SHAPE && sm_is_own_storage(sm_storage_class(m, type));
    default:
        return sm_is_scalar_type(m, type) || sm_is_composite_type(m, type);
    }
}

bool sm_has_shape(sm_module *m, sm_id type, sm_shape shape)
{
    if (sm_is_plain_type(m, type))
        return true;
    sm_map seen = {.arena = &m->scratch};
    sm_id_list pending = {0};
    sm_list_push(&m->scratch, &pending, type);
    while (pending.count) {
        sm_id part = pending.items[--pending.count];
        if (!part || (sm_map_add(&seen, part) && !top_has_shape(m, part, shape, &pending)))
            return false;
    }
    return true;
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
