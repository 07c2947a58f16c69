/* Removes an instruction that has no result, or an unused one: a store, call or barrier, say. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    return sm_block_of(&s->module, inst) && !sm_is_terminator(inst->op) && !sm_is_merge(inst->op) &&
           !sm_is_used(&s->module, inst->id);
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_erase(&s->module, inst);
}

SM_DEFINE_REDUCTION(remove_statement, NULL);
