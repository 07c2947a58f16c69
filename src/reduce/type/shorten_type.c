/* Leaves an array, vector or matrix two elements. Higher indices become 0. */
#include "reduce/type/retype.h"

enum {
    LENGTH = 2
};

static bool fits(sm_subject *s, sm_inst *type, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    return sm_declares_type(type) && type->op != SpvOpTypeStruct &&
           sm_element_count(m, type->id) > LENGTH && sm_can_lose_elements(m, type, 0);
}

static void apply(sm_subject *s, sm_inst *type, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    sm_selections selections;
    sm_find_selections(m, type->id, &selections);
    for (uint32_t i = 0; i < selections.count; i++)
        if (selections.items[i].index >= LENGTH && selections.items[i].index != SM_ANY_INDEX)
            sm_select_instead(m, selections.items[i], 0);
    sm_inst_list builders = sm_builders_of(m, type->id);
    for (uint32_t i = 0; i < builders.count; i++)
        sm_remove_operands(m, builders.items[i], LENGTH, builders.items[i]->arg_count - LENGTH);

    uint32_t length = LENGTH;
    if (type->op == SpvOpTypeArray) {
        length = sm_scalar_constant(m, sm_type_of(m, sm_arg(m, type, 1)), LENGTH);
        if (sm_def(m, length)->order > type->order)
            sm_move(m, sm_def(m, length), sm_before(type));
    }
    sm_set_arg(m, type, 1, length);
    sm_merge_with_twins(m, type);
}

SM_DEFINE_REDUCTION(shorten_type, NULL);
