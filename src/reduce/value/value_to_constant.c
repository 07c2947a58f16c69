/* Replaces a value with a constant in all its uses. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    return sm_block_of(m, inst) && sm_is_plain_local(m, inst) && sm_is_used(m, inst->id);
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_cut(s, inst);
}

SM_DEFINE_REDUCTION(value_to_constant, NULL);
