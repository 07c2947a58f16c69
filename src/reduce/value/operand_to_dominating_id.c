/* Replaces one use of a value with the nearest of its type that dominates it. */
#include "reduce/value/operand.h"

static sm_id dominating_id(sm_module *m, const sm_inst *value)
{
    const sm_inst *block = sm_block_of(m, value);
    for (const sm_inst *inst = value; block; block = sm_immediate_dominator(m, block), inst = NULL)
        for (inst = inst ? sm_prev(m, inst) : sm_terminator(m, block); inst;
             inst = sm_prev(m, inst))
            if (inst->type == value->type && !sm_has_rounding_mode(m, inst->id))
                return inst->id;
    sm_for_children(parameter, m, sm_function_of(m, value))
        if (parameter->type == value->type &&
            (sm_block_of(m, value) || parameter->order < value->order))
            return parameter->id;
    return 0;
}

static bool fits(sm_subject *s, sm_inst *user, uint32_t index)
{
    const sm_inst *value = sm_local_operand(&s->module, user, index);
    return value && dominating_id(&s->module, value);
}

static void apply(sm_subject *s, sm_inst *user, uint32_t index)
{
    sm_module *m = &s->module;
    sm_set_arg(m, user, index, dominating_id(m, sm_local_operand(m, user, index)));
}

SM_DEFINE_REDUCTION(operand_to_dominating_id, sm_way_per_operand);
