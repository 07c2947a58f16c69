#include "analysis/neutral_edit.h"
#include "morph/define.h"
#include "morph/pick_branch.h"
#include "morph/value/rules.h"

typedef Sm__SwapConditionalBranchOperands entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    const sm_inst *branch = sm_resolve(m, t->instruction_descriptor);
    SM_NEED(branch && branch->op == SpvOpBranchConditional && sm_type_of(m, sm_arg(m, branch, 0)),
            "the instruction is not a conditional branch");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *branch = sm_resolve(m, t->instruction_descriptor);
    sm_id condition = sm_arg(m, branch, 0);
    const sm_inst *negation =
        sm_insert(m, sm_before(sm_block_tail(m, sm_block_of(m, branch))), SpvOpLogicalNot,
                  sm_type_of(m, condition), t->fresh_id, SM_OPERANDS(condition));
    sm_feed_use(m, (sm_use){.user = branch, .index = 0}, negation);
    sm_swap_branch_targets(m, branch);
}

static void propose(sm_proposer *p)
{
    const sm_inst *branch = sm_pick_conditional_branch(p);
    if (branch)
        SM_TRY(p, swap_conditional_branch_operands,
               .instruction_descriptor = sm_describe(p->module, branch), .fresh_id = sm_fresh(p));
}

SM_DEFINE_KIND(swap_conditional_branch_operands,
               .summary = "Negates a branch's condition and exchanges its targets",
               .fresh = {SM_FRESH(fresh_id)});
