#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "morph/blocks.h"

typedef Sm__BranchStraightToExit entry;

/* A break from the innermost loop, or from a switch within that, or a continue. */
static bool is_exit(sm_module *m, const sm_inst *from, const sm_inst *to)
{
    bool is_in_switch = false;
    for (const sm_inst *merge = sm_enclosing_construct(m, from); merge;
         merge = sm_enclosing_construct(m, sm_at(m, merge->parent))) {
        if (merge->op == SpvOpLoopMerge)
            return !sm_in_continue_construct(m, merge, from) &&
                   (to == sm_merge_block(m, merge) || to == sm_continue_target(m, merge));
        if (sm_next(m, merge)->op != SpvOpSwitch || is_in_switch)
            continue;
        if (to == sm_merge_block(m, merge))
            return true;
        is_in_switch = true;
    }
    return false;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *arm = sm_def_as(m, t->arm_block, SpvOpLabel);
    SM_NEED(arm && arm->first == arm->last && sm_sole_successor(m, arm) && sm_is_reachable(m, arm),
            "the block is not a reachable, bare branch");
    const sm_inst *header = sm_sole_predecessor(m, arm);
    const sm_inst *merge = header ? sm_merge_of(m, header) : NULL;
    SM_NEED(merge && merge->op == SpvOpSelectionMerge &&
                sm_terminator(m, header)->op == SpvOpBranchConditional &&
                !sm_is_merge_block(m, arm) && !sm_is_continue_target(m, arm),
            "the block is no arm of an if");
    const sm_inst *rest = sm_merge_block(m, merge);
    SM_NEED(sm_sole_predecessor(m, rest) == header && !sm_is_continue_target(m, rest),
            "the if has another arm, or its merge block another way in");
    SM_NEED(is_exit(m, header, sm_sole_successor(m, arm)), "the arm is no break or continue");
    SM_NEED(!sm_reconverges_maximally(m), "the constructs decide which invocations run together");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *arm = sm_def(m, t->arm_block);
    const sm_inst *header = sm_sole_predecessor(m, arm), *exit = sm_sole_successor(m, arm);
    sm_remove(m, sm_merge_of(m, header));
    sm_retarget(m, sm_terminator(m, header), arm->id, exit->id);
    sm_rename_phi_parent(m, exit, arm->id, header->id);
    sm_remove_names_and_decorations(m, arm->id);
    sm_remove(m, arm);
}

static void propose(sm_proposer *p)
{
    enum {
        SAMPLES = 4
    };
    sm_module *m = p->module;
    for (int tries = 0; tries < SAMPLES; tries++) {
        const sm_inst *merge = SM_PICK_OP(p, SpvOpSelectionMerge);
        if (!merge || sm_next(m, merge)->op != SpvOpBranchConditional)
            continue;
        sm_for_successors(edge, m, sm_at(m, merge->parent))
            if (edge.block->first == edge.block->last &&
                SM_TRY(p, branch_straight_to_exit, .arm_block = edge.block->id))
                return;
    }
}

SM_DEFINE_KIND(branch_straight_to_exit,
               .summary = "Turns an if that only breaks or continues into a branch without a merge",
               .next = {SM_KIND_merge_blocks, SM_KIND_rotate_loop}, .suits_wgsl = true);
