#include "analysis/calls.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "ir/decorations.h"
#include "morph/modern/needs.h"

typedef Sm__DiscardInDeadBlock entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *at = sm_resolve(m, t->instruction);
    SM_NEED(at && sm_deadness_at(&s->facts, m, at) == SM_TRUSTED,
            "the place is missing, or not known to be dead");
    SM_NEED(sm_module_is_only(m, SM_STAGE_FRAGMENT), "only a fragment can be discarded");
    SM_NEED(!sm_callers_of(m, sm_function_of(m, at))->promises_purity,
            "the function is declared to have no effects");
    if (t->opcode == SpvOpTerminateInvocation) {
        SM_NEED(at->op == SpvOpKill || at->op == SpvOpUnreachable,
                "it replaces only OpKill and OpUnreachable");
        return SM_ALL_FINE;
    }
    SM_NEED(t->opcode == SpvOpDemoteToHelperInvocation, "the opcode is no newer way to discard");
    SM_NEED(sm_can_insert_before(m, at), "nothing can go there");
    SM_NEED(!sm_holder_of_built_in(m, SpvBuiltInHelperInvocation),
            "HelperInvocation would have to be volatile");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *at = sm_resolve(m, t->instruction);
    if (t->opcode == SpvOpTerminateInvocation) {
        sm_require_extension(m, SM_FEATURE_TERMINATE);
        sm_rewrite(m, at, t->opcode, SM_NO_OPERANDS);
        return;
    }
    sm_require_capability(m, SpvCapabilityDemoteToHelperInvocation);
    sm_require_extension(m, SM_FEATURE_DEMOTE);
    sm_builder b = sm_build_before(m, at);
    sm_emit(&b, t->opcode, 0, SM_NO_OPERANDS);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    bool may_demote = sm_may_have_capability(p, SpvCapabilityDemoteToHelperInvocation),
         may_terminate = sm_may_have_extension(p, SM_FEATURE_TERMINATE);
    if ((!may_demote && !may_terminate) || !sm_module_is_only(m, SM_STAGE_FRAGMENT))
        return;
    const sm_inst *at = sm_pick_dead_point(p);
    if (!at)
        return;
    bool demotes = may_demote && (!may_terminate || sm_chance(p, 60));
    const sm_inst *block = sm_block_of(m, at);
    if (!demotes && sm_sole_successor(m, block) && !sm_merge_of(m, block) &&
        sm_target_outlives_cut(m, block))
        SM_TRY(p, replace_branch_from_dead_block_with_exit, .block_id = block->id,
               .opcode = SpvOpKill);
    SM_TRY(p, discard_in_dead_block,
           .instruction = sm_describe(m, demotes ? at : sm_terminator(m, block)),
           .opcode = demotes ? SpvOpDemoteToHelperInvocation : SpvOpTerminateInvocation);
}

SM_DEFINE_KIND(discard_in_dead_block,
               .summary = "Demotes to a helper, or terminates the invocation, in a dead block",
               .next = {SM_KIND_wrap_early_terminator_in_function, SM_KIND_outline_function});
