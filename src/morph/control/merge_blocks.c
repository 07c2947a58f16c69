#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "analysis/values.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "morph/define.h"

typedef Sm__MergeBlocks entry;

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

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def_as(m, t->block_id, SpvOpLabel);
    const sm_inst *above = block ? sm_sole_predecessor(m, block) : NULL;
    SM_NEED(above && sm_sole_successor(m, above) && sm_is_reachable(m, above) && above != block,
            "the block does not have one predecessor, reachable and ending with OpBranch");
    bool merges = sm_is_merge_block(m, block),
         reconverges = merges || sm_is_continue_target(m, block);
    SM_NEED(!reconverges || (!sm_is_merge_block(m, above) && !is_case_target(m, above)),
            "one block would have two roles");
    SM_NEED(!merges || !sm_reconverges_maximally(m), "invocations must reconverge at the block");
    const sm_inst *loop = sm_merge_of(m, above);
    SM_NEED(!loop || sm_merge_block(m, loop) == block || can_follow_loop_merge(m, block),
            "the block cannot become part of a loop header");

    SM_UNSOUND_IF(loop && sm_continue_target(m, loop) == block &&
                      sm_back_edge_block(m, loop) != block,
                  "a header can be its own continue target only in a loop of one block");
    /* Older validators refuse a branch to a continue target from code that lies in no construct. */
    SM_UNSOUND_IF(loop && sm_merge_block(m, loop) == block && sm_is_continue_target(m, above),
                  "the loop would vanish, and its back edge lead to a continue target");
    sm_for_phis(phi, m, block) {
        SM_UNSOUND_IF(sm_is_decorated(m, phi->id), "a phi's decorations would pass to its value");
        SM_UNSOUND_IF(sm_is_undef(m, sm_arg(m, phi, 0)),
                      "the uses of an undefined phi could then differ");
        SM_UNSOUND_IF(sm_is_bad_index_for(m, sm_arg(m, phi, 0), phi->id),
                      "an index would become a constant that is out of range");
    }
    SM_UNSOUND_IF(reconverges &&
                      sm_effects_of_block(m, above) & (SM_EFFECT_CONVERGENT | SM_EFFECT_CALL),
                  "code that depends on convergence would move past where invocations reconverge");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_merge_into_predecessor(&s->module, sm_def(&s->module, t->block_id));
}

static void propose(sm_proposer *p)
{
    const sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    if (block)
        SM_TRY(p, merge_blocks, .block_id = block->id);
}

SM_DEFINE_KIND(merge_blocks, .summary = "Joins a block to its only predecessor",
               .next = {SM_KIND_split_block});
