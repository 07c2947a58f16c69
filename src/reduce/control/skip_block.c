/* Removes a block that only passes one conditional edge on. */
#include "analysis/flow_edit.h"
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *block, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (block->op != SpvOpLabel || block->first != block->last)
        return false;
    const sm_inst *above = sm_sole_predecessor(m, block), *target = sm_sole_successor(m, block);
    if (!above || !target || sm_is_orphan(m, block) || sm_is_merge_block(m, block) ||
        sm_is_continue_target(m, block) || !sm_can_drop_edge(m, block, target->id))
        return false;
    sm_for_successors(edge, m, above)
        if (edge.block == target)
            return false;
    const sm_inst *branch = sm_terminator(m, above);
    return branch->op == SpvOpBranchConditional ||
           (branch->op == SpvOpSwitch && sm_merge_block(m, sm_merge_of(m, above)) == target);
}

static void apply(sm_subject *s, sm_inst *block, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *above = sm_sole_predecessor(m, block), *target = sm_sole_successor(m, block);
    sm_flow_change change = sm_begin_flow_change(m, block);
    sm_rename_phi_parent(m, target, block->id, above->id);
    sm_redirect(m, above, block->id, target->id);
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(skip_block, NULL);
