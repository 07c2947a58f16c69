#include "analysis/neutral_edit.h"

#include "ir/touch.h"

enum {
    TARGETS = 1,
    WEIGHTS = 3,
};

void sm_set_merge_control(sm_module *m, sm_inst *merge, sm_operands control)
{
    bool known = sm_is_flow_known(m, merge);
    uint32_t labels = merge->op == SpvOpLoopMerge ? 2 : 1, count = labels + control.count;
    uint32_t *words = sm_arena_new(&m->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = i < labels ? sm_arg(m, merge, i) : control.words[i - labels];
    sm_rewrite(m, merge, merge->op, (sm_operands){words, count});
    if (known)
        sm_vouch_for_flow(m, sm_function_of(m, merge));
}

void sm_set_branch_weights(sm_module *m, sm_inst *branch, uint32_t if_true, uint32_t if_false)
{
    bool known = sm_is_flow_known(m, branch);
    while (branch->arg_count < WEIGHTS + 2)
        sm_append_args(m, branch, SM_OPERANDS(0));
    sm_set_arg(m, branch, WEIGHTS, if_true);
    sm_set_arg(m, branch, WEIGHTS + 1, if_false);
    if (known)
        sm_vouch_for_flow(m, sm_function_of(m, branch));
}

void sm_swap_branch_targets(sm_module *m, sm_inst *branch)
{
    bool known = sm_is_flow_known(m, branch);
    for (uint32_t i = TARGETS; i + 1 < branch->arg_count; i += 2) {
        uint32_t if_true = sm_arg(m, branch, i);
        sm_set_arg(m, branch, i, sm_arg(m, branch, i + 1));
        sm_set_arg(m, branch, i + 1, if_true);
    }
    if (known)
        sm_vouch_for_flow(m, sm_function_of(m, branch));
}

void sm_set_function_control(sm_module *m, sm_inst *function, uint32_t control)
{
    const uint32_t purity = SpvFunctionControlPureMask | SpvFunctionControlConstMask;
    bool known = m->calls_known && !((control ^ sm_arg(m, function, 0)) & purity);
    sm_set_arg(m, function, 0, control);
    m->calls_known = known;
}

void sm_swap_places(sm_module *m, sm_inst *a, sm_inst *b)
{
    sm_inst *earlier = a->order < b->order ? a : b, *later = earlier == a ? b : a;
    sm_place behind = sm_after(later);
    sm_move(m, later, sm_before(earlier));
    sm_move(m, earlier, behind);
}
