/* Replaces one use of a value with a constant. */
#include "reduce/value/operand.h"

static bool fits(sm_subject *s, sm_inst *user, uint32_t index)
{
    return sm_local_operand(&s->module, user, index);
}

static void apply(sm_subject *s, sm_inst *user, uint32_t index)
{
    sm_module *m = &s->module;
    sm_substitute_at(m, (sm_use){user, index, 0},
                     sm_constant_for(s, sm_local_operand(m, user, index)));
}

SM_DEFINE_REDUCTION(operand_to_constant, sm_way_per_operand);
