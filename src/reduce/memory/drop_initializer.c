/* Leaves a variable without its first value. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)s, (void)way;
    return inst->op == SpvOpVariable && inst->arg_count > 1;
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_remove_operands(&s->module, inst, 1, 1);
}

SM_DEFINE_REDUCTION(drop_initializer, NULL);
