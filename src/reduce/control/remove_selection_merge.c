/* Removes an OpSelectionMerge whose header has only one way on, but for a break or continue. */
#include "reduce/define.h"
#include "reduce/mend.h"

/* 0 if there are several. */
static sm_id only_way_on(sm_module *m, const sm_inst *header)
{
    const sm_inst *loop = sm_enclosing_loop(m, header);
    sm_id found = 0;
    sm_for_successors(edge, m, header) {
        sm_id target = edge.block->id;
        if (loop && (target == sm_arg(m, loop, 0) || target == sm_arg(m, loop, 1)))
            continue;
        if (found && found != target)
            return 0;
        found = target;
    }
    return found ? found : sm_arg(m, sm_terminator(m, header), 1);
}

static bool fits(sm_subject *s, sm_inst *merge, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    return merge->op == SpvOpSelectionMerge && !sm_is_orphan(m, sm_block_of(m, merge)) &&
           only_way_on(m, sm_block_of(m, merge)) && sm_has_no_breaks(m, merge);
}

static void apply(sm_subject *s, sm_inst *merge, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *header = sm_block_of(m, merge);
    sm_flow_change change = sm_begin_flow_change(m, header);
    if (sm_terminator(m, header)->op == SpvOpSwitch)
        sm_end_with_branch(m, header, only_way_on(m, header));
    else
        sm_remove(m, merge);
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(remove_selection_merge, NULL);
