/* Replaces an array, vector or matrix with its element, or a struct with its only member. */
#include "reduce/type/retype.h"

static bool fits(sm_subject *s, sm_inst *type, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (!sm_declares_type(type) || !sm_is_composite_type(m, type->id) ||
        (type->op == SpvOpTypeStruct && type->arg_count != 1) ||
        !sm_is_plain_type(m, sm_arg(m, type, 0)) || sm_is_block_type(m, type->id))
        return false;
    /* A matrix's layout is on the member that holds it. */
    bool may_hold_matrix = type->op == SpvOpTypeMatrix ||
                           (type->op == SpvOpTypeStruct && !sm_lane_count(m, sm_arg(m, type, 0)));
    return sm_can_lose_elements(m, type, may_hold_matrix ? SM_IN_LAYOUT : 0);
}

static void stand_aside(sm_module *m, sm_inst *inst)
{
    sm_substitute(m, inst->id, sm_arg(m, inst, 0));
    sm_erase(m, inst);
}

static void apply(sm_subject *s, sm_inst *type, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    sm_selections selections;
    sm_find_selections(m, type->id, &selections);
    sm_inst_list builders = sm_builders_of(m, type->id);
    for (uint32_t i = 0; i < selections.count; i++) {
        sm_inst *user = selections.items[i].user;
        sm_remove_operands(m, user, selections.items[i].operand, 1);
        if (user->arg_count == (user->op == SpvOpCompositeInsert ? 2 : 1))
            sm_list_push(&m->scratch, &builders, user);
    }
    sm_replace_type(m, type, sm_arg(m, type, 0));
    for (uint32_t i = 0; i < builders.count; i++)
        stand_aside(m, builders.items[i]);
}

SM_DEFINE_REDUCTION(unwrap_type, NULL);
