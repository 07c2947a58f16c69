/* A conditional branch with equal targets becomes OpBranch, unless it heads a selection. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *branch, uint32_t way)
{
    (void)way;
    const sm_module *m = &s->module;
    return branch->op == SpvOpBranchConditional && sm_arg(m, branch, 1) == sm_arg(m, branch, 2) &&
           !(branch->prev && sm_prev(m, branch)->op == SpvOpSelectionMerge);
}

static void apply(sm_subject *s, sm_inst *branch, uint32_t way)
{
    (void)way;
    sm_rewrite(&s->module, branch, SpvOpBranch, SM_OPERANDS(sm_arg(&s->module, branch, 1)));
}

SM_DEFINE_REDUCTION(plain_branch, NULL);
