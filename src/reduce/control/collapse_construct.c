/* Sends the header of a selection or loop straight to its merge block. */
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    return sm_is_merge(inst->op) && !sm_is_orphan(&s->module, sm_block_of(&s->module, inst));
}

static void apply(sm_subject *s, sm_inst *merge, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *header = sm_block_of(m, merge);
    sm_flow_change change = sm_begin_flow_change(m, header);
    sm_end_with_branch(m, header, sm_arg(m, merge, 0));
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(collapse_construct, NULL);
