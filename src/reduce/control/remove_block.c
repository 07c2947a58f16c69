/* Removes a block that nothing leads to from the entry, cycles of them included. */
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    return inst->op == SpvOpLabel && sm_is_orphan(&s->module, inst);
}

static void apply(sm_subject *s, sm_inst *block, uint32_t way)
{
    (void)way;
    sm_flow_change change = sm_begin_flow_change(&s->module, block);
    sm_remove_block(s, block);
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(remove_block, NULL);
