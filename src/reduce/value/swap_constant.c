/* Replaces a constant or OpUndef with another of its type, wherever any value would do. */
#include "analysis/values.h"
#include "reduce/define.h"

static bool is_fixed_value(sm_module *m, const sm_inst *inst)
{
    return inst->parent == SM_GLOBALS &&
           (inst->op == SpvOpUndef || sm_is_plain_constant(m, inst->id));
}

static sm_id other_constant(sm_subject *s, const sm_inst *constant, uint32_t way)
{
    sm_module *m = &s->module;
    sm_for_children(other, m, sm_at(m, SM_GLOBALS))
        if (other != constant && other->type == constant->type && is_fixed_value(m, other) &&
            !(s->seen && other->op == SpvOpUndef) && !sm_is_decorated(m, other->id) && !way--)
            return other->id;
    return 0;
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    sm_module *m = &s->module;
    sm_id other =
        is_fixed_value(m, inst) && sm_is_used(m, inst->id) ? other_constant(s, inst, way) : 0;
    if (!other || sm_is_bad_index_for(m, other, inst->id))
        return false;
    sm_for_uses(use, m, inst->id)
        if (!sm_takes_any_constant(m, use) ||
            (use.user->op == SpvOpVariable && sm_op_of(m, other) == SpvOpUndef))
            return false;
    return true;
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    sm_substitute(&s->module, inst->id, other_constant(s, inst, way));
}

SM_DEFINE_REDUCTION(swap_constant, sm_two_ways);
