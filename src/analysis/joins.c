#include "analysis/joins.h"

#include "analysis/flow.h"
#include "ir/features.h"

/* Of the innermost switch around the block, not looking past a loop. */
static bool is_case_target(sm_module *m, const sm_inst *block)
{
    for (const sm_inst *merge = sm_enclosing_construct(m, block);
         merge && merge->op == SpvOpSelectionMerge;
         merge = sm_enclosing_construct(m, sm_at(m, merge->parent))) {
        if (sm_next(m, merge)->op != SpvOpSwitch)
            continue;
        sm_for_successors(edge, m, sm_at(m, merge->parent))
            if (edge.block == block)
                return true;
        return false;
    }
    return false;
}

static bool can_follow_loop_merge(const sm_module *m, const sm_inst *block)
{
    uint32_t exit = sm_terminator(m, block)->op;
    return !sm_merge_of(m, block) && (exit == SpvOpBranch || exit == SpvOpBranchConditional);
}

const char *sm_why_not_join(sm_module *m, const sm_inst *block)
{
    const sm_inst *above = sm_sole_predecessor(m, block), *loop = sm_merge_of(m, above);
    bool merges = sm_is_merge_block(m, block);
    if ((merges || sm_is_continue_target(m, block)) &&
        (sm_is_merge_block(m, above) || is_case_target(m, above)))
        return "one block would have two roles";
    if (merges && sm_reconverges_maximally(m))
        return "invocations must reconverge at the block";
    if (loop && sm_merge_block(m, loop) != block && !can_follow_loop_merge(m, block))
        return "the block cannot become part of a loop header";
    return NULL;
}

const char *sm_why_join_is_invalid(sm_module *m, const sm_inst *block)
{
    const sm_inst *above = sm_sole_predecessor(m, block), *loop = sm_merge_of(m, above);
    if (loop && sm_continue_target(m, loop) == block && sm_back_edge_block(m, loop) != block)
        return "a header can be its own continue target only in a loop of one block";
    /* Older validators refuse a branch to a continue target from code that lies in no construct. */
    if (loop && sm_merge_block(m, loop) == block && sm_is_continue_target(m, above))
        return "the loop would vanish, and its back edge lead to a continue target";
    if (sm_is_continue_target(m, block)) {
        sm_for_predecessors(edge, m, above)
            if (!sm_is_reachable(m, edge.block) && !sm_enclosing_construct(m, edge.block))
                return "code that lies in no construct would branch to a continue target";
    }
    return NULL;
}
