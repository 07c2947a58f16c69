/* Ends a block with a return, so that what only it led to goes. */
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *exit, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (!sm_is_terminator(exit->op) || sm_is_return(exit->op) || exit->op == SpvOpUnreachable)
        return false;
    const sm_inst *block = sm_block_of(m, exit);
    return !sm_is_orphan(m, block) && !sm_in_any_continue_construct(m, block);
}

static void apply(sm_subject *s, sm_inst *exit, uint32_t way)
{
    (void)way;
    const sm_inst *block = sm_block_of(&s->module, exit);
    sm_flow_change change = sm_begin_flow_change(&s->module, block);
    sm_end_with_return(s, block);
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(return_early, NULL);
