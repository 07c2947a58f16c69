/* Removes a variable with all that reads and writes it. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    if (inst->op != SpvOpVariable)
        return false;
    sm_for_uses(use, &s->module, inst->id)
        if (!sm_block_of(&s->module, use.user))
            return false;
    return sm_is_used(&s->module, inst->id);
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_cut(s, inst);
}

SM_DEFINE_REDUCTION(remove_variable, NULL);
