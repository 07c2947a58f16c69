/* Replaces a load with what the nearest store above it wrote there, or with the initializer. */
#include "reduce/define.h"

static bool is_same_place(const sm_module *m, sm_id a, sm_id b)
{
    const sm_inst *first = sm_def(m, a), *second = sm_def(m, b);
    return a == b || (sm_is_access_chain(first->op) && sm_is_access_chain(second->op) &&
                      first->arg_count == second->arg_count &&
                      sm_words_equal(sm_args(m, first), sm_args(m, second), first->arg_count));
}

static sm_id stored_value(sm_module *m, const sm_inst *load)
{
    sm_id pointer = sm_arg(m, load, 0);
    const sm_inst *inst = load;
    for (const sm_inst *block = sm_block_of(m, load); block;
         block = sm_immediate_dominator(m, block), inst = NULL)
        for (inst = inst ? inst : sm_terminator(m, block); inst; inst = sm_prev(m, inst))
            if (inst->op == SpvOpStore && is_same_place(m, sm_arg(m, inst, 0), pointer))
                return sm_has_rounding_mode(m, sm_arg(m, inst, 1)) ? 0 : sm_arg(m, inst, 1);
    const sm_inst *variable = sm_def_as(m, pointer, SpvOpVariable);
    return variable ? sm_arg(m, variable, 1) : 0;
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    return inst->op == SpvOpLoad && sm_is_plain_local(m, inst) && sm_is_used(m, inst->id) &&
           sm_type_of(m, stored_value(m, inst)) == inst->type;
}

static void apply(sm_subject *s, sm_inst *load, uint32_t way)
{
    (void)way;
    sm_substitute(&s->module, load->id, stored_value(&s->module, load));
    sm_erase(&s->module, load);
}

SM_DEFINE_REDUCTION(forward_store, NULL);
