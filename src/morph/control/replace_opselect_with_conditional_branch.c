#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "facts/marks.h"
#include "morph/control/conditions.h"
#include "morph/define.h"
#include "morph/hazards.h"
#include "morph/rewrite.h"

typedef Sm__ReplaceOpselectWithConditionalBranch entry;

static bool has_scalar_condition(const sm_module *m, const sm_inst *select)
{
    return sm_op_of(m, sm_type_of(m, sm_arg(m, select, 0))) == SpvOpTypeBool;
}

static const char *why_not_place(const sm_module *m, const sm_inst *select)
{
    const sm_inst *block = sm_at(m, select->parent), *above = sm_sole_predecessor(m, block);
    if (select->prev || sm_is_merge_block(m, block))
        return "the OpSelect is not first in its block, or that is a merge block";
    return above && sm_sole_successor(m, above) && !sm_merge_of(m, above)
               ? NULL
               : "the block does not have one predecessor, which only branches to it";
}

static const char *why_not_branch(sm_state *s, const sm_inst *select)
{
    sm_module *m = &s->module;
    sm_id condition = sm_arg(m, select, 0);
    const char *reason = sm_why_not_phi_of(m, select->type);
    if (reason || sm_deadness_at(&s->facts, m, select) == SM_TRUSTED)
        return reason;
    if (!sm_is_safe_to_branch_on(s, condition, select))
        return "the condition may be undefined";
    return sm_may_notice_divergence(m) && !sm_is_plain_constant(m, condition)
               ? "invocations need not reconverge after the branch"
               : NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *select = sm_def_as(m, t->select_id, SpvOpSelect);
    SM_NEED(select && sm_block_of(m, select) && has_scalar_condition(m, select),
            "there is no such OpSelect with a scalar condition");
    SM_INAPPLICABLE_FOR(why_not_place(m, select));
    sm_id_list labels = {0};
    if (t->true_block_id)
        sm_list_push(&m->scratch, &labels, t->true_block_id);
    if (t->false_block_id)
        sm_list_push(&m->scratch, &labels, t->false_block_id);
    SM_NEED(labels.count, "neither side has a block");
    SM_PASS_ON(sm_check_fresh_ids(s, labels));

    const sm_inst *block = sm_at(m, select->parent);
    SM_UNSOUND_IF(sm_is_continue_target(m, block), "a continue target would be a merge block too");
    SM_UNSOUND_IF(!sm_is_reachable(m, block),
                  "an unreachable predecessor may be laid out before the condition");
    SM_UNSOUND_FOR(why_not_branch(s, select));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *select = sm_def(m, t->select_id);
    sm_inst *above = sm_sole_predecessor(m, sm_at(m, select->parent));
    sm_add_empty_arms(m, above, sm_arg(m, select, 0),
                      (sm_id[]){t->true_block_id, t->false_block_id});
    if (sm_is_marked(m, select, 0) || sm_may_notice_divergence(m))
        sm_mark_use(m, sm_terminator(m, above), 0);
    sm_rewrite_keeping_marks(
        m, select, SpvOpPhi,
        SM_OPERANDS(sm_arg(m, select, 1), t->true_block_id ? t->true_block_id : above->id,
                    sm_arg(m, select, 2), t->false_block_id ? t->false_block_id : above->id));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *select = SM_PICK_OP(p, SpvOpSelect);
    if (!select || !has_scalar_condition(m, select) || why_not_branch(p->state, select))
        return;
    if ((why_not_place(m, select) || sm_is_continue_target(m, sm_at(m, select->parent))) &&
        !sm_supply_split(p, select))
        return;
    uint32_t form = sm_below(p, 4);
    sm_id true_block = form == 0 ? 0 : sm_fresh(p), false_block = form == 1 ? 0 : sm_fresh(p);
    SM_TRY(p, replace_opselect_with_conditional_branch, .select_id = select->id,
           .true_block_id = true_block, .false_block_id = false_block);
}

SM_DEFINE_KIND(replace_opselect_with_conditional_branch,
               .summary = "Turns an OpSelect into a branch and a phi",
               .fresh = {SM_ON_DEMAND(true_block_id), SM_ON_DEMAND(false_block_id)});
