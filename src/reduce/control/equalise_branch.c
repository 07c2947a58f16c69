/* Points both targets of a conditional branch at the true one, or at the false one. */
#include "ir/features.h"
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *branch, uint32_t way)
{
    sm_module *m = &s->module;
    return branch->op == SpvOpBranchConditional && way < 2 && !sm_forbids_equal_targets(m) &&
           sm_arg(m, branch, 1) != sm_arg(m, branch, 2) &&
           sm_can_drop_edge(m, sm_block_of(m, branch), sm_arg(m, branch, 2 - way)) &&
           !sm_is_orphan(m, sm_block_of(m, branch));
}

static void apply(sm_subject *s, sm_inst *branch, uint32_t way)
{
    sm_module *m = &s->module;
    sm_flow_change change = sm_begin_flow_change(m, sm_block_of(m, branch));
    sm_set_arg(m, branch, 2 - way, sm_arg(m, branch, 1 + way));
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(equalise_branch, sm_two_ways);
