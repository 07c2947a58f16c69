#include "analysis/neutral_edit.h"
#include "morph/define.h"
#include "morph/pick_branch.h"

typedef Sm__AdjustBranchWeights entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_inst *branch = sm_resolve(&s->module, t->instruction_descriptor);
    const Sm__Pair *weights = t->branch_weights;
    uint64_t sum = weights ? (uint64_t)weights->first + weights->second : 0;
    SM_NEED(branch && branch->op == SpvOpBranchConditional,
            "the instruction is not a conditional branch");
    SM_NEED(sum > 0 && sum <= UINT32_MAX, "the sum of the weights is 0 or overflows");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_set_branch_weights(&s->module, sm_resolve(&s->module, t->instruction_descriptor),
                          t->branch_weights->first, t->branch_weights->second);
}

/* Of any magnitude, since it is lopsided weights that change how a compiler lays code out. */
static uint32_t draw_weight(sm_proposer *p)
{
    return sm_below(p, UINT32_C(1) << sm_below(p, 32));
}

static void propose(sm_proposer *p)
{
    const sm_inst *branch = sm_pick_conditional_branch(p);
    if (!branch)
        return;
    Sm__Pair weights = SM__PAIR__INIT;
    weights.first = draw_weight(p);
    weights.second = draw_weight(p);
    SM_TRY(p, adjust_branch_weights, .instruction_descriptor = sm_describe(p->module, branch),
           .branch_weights = &weights);
}

SM_DEFINE_KIND(adjust_branch_weights, .summary = "Says which way a branch is likely to go");
