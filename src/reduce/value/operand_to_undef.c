/* Replaces one use of a value with OpUndef. */
#include "reduce/value/operand.h"

static bool fits(sm_subject *s, sm_inst *user, uint32_t index)
{
    return sm_local_operand(&s->module, user, index);
}

static void apply(sm_subject *s, sm_inst *user, uint32_t index)
{
    sm_module *m = &s->module;
    sm_set_arg(m, user, index, sm_undef_of(m, sm_local_operand(m, user, index)->type));
}

SM_DEFINE_REDUCTION(operand_to_undef, sm_way_per_operand);
