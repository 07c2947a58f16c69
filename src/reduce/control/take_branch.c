/* Makes a conditional branch or a switch always go one of its ways, which is an operand. */
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *branch, uint32_t way)
{
    sm_module *m = &s->module;
    if (!sm_is_branch(branch->op) || way == 0 || way >= branch->arg_count ||
        !sm_arg_is_id(m, branch, way))
        return false;
    const sm_inst *block = sm_block_of(m, branch), *merge = sm_merge_of(m, block);
    sm_id kept = sm_arg(m, branch, way);
    bool drops_any = false;
    sm_for_successors(edge, m, block) {
        if (edge.block->id != kept && !sm_can_drop_edge(m, block, edge.block->id))
            return false;
        drops_any |= edge.block->id != kept;
    }
    /* Going straight to the merge block is collapse_construct's. */
    return drops_any && !(merge && sm_arg(m, merge, 0) == kept) && !sm_is_orphan(m, block);
}

static void apply(sm_subject *s, sm_inst *branch, uint32_t way)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_block_of(m, branch), *merge = sm_merge_of(m, block);
    sm_id kept = sm_arg(m, branch, way), selector = sm_arg(m, branch, 0);
    sm_flow_change change = sm_begin_flow_change(m, block);
    if (!merge || merge->op == SpvOpLoopMerge)
        sm_rewrite(m, branch, SpvOpBranch, SM_OPERANDS(kept));
    else if (sm_has_no_breaks(m, merge))
        sm_end_with_branch(m, block, kept);
    else if (branch->op == SpvOpSwitch)
        sm_rewrite(m, branch, SpvOpSwitch, SM_OPERANDS(selector, kept));
    else
        sm_rewrite(m, branch, SpvOpBranchConditional,
                   SM_OPERANDS(sm_scalar_constant(m, sm_type_of(m, selector), true), kept,
                               sm_arg(m, merge, 0)));
    sm_finish_flow_change(s, change);
}

static uint32_t count_ways(const sm_inst *inst)
{
    return sm_is_branch(inst->op) ? inst->arg_count : 1;
}

SM_DEFINE_REDUCTION(take_branch, count_ways);
