#include "analysis/calls.h"
#include "morph/define.h"
#include "morph/function/wrappers.h"

typedef Sm__WrapEarlyTerminatorInFunction entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *exit = sm_resolve(m, t->early_terminator_instruction);
    SM_NEED(exit && sm_is_early_terminator(exit->op), "there is no such early terminator");
    sm_inst *function = sm_function_of(m, exit);
    const sm_inst *wrapper = sm_find_wrapper(m, exit->op);
    SM_NEED(wrapper && wrapper != function, "no other function wraps that terminator");
    SM_NEED(!sm_returns_value(m, function) ||
                (sm_type_of(m, t->returned_value_id) == function->type &&
                 sm_is_available_before(m, t->returned_value_id, exit)),
            "the value has another type, or is not available there");

    SM_UNSOUND_IF(sm_is_entry_point(m, wrapper), "the wrapper is an entry point");
    SM_UNSOUND_IF(sm_next_block(m, sm_entry_block(m, wrapper)), "the wrapper has further blocks");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *exit = sm_resolve(m, t->early_terminator_instruction);
    sm_insert_call(m, sm_before(exit), t->fresh_id, sm_find_wrapper(m, exit->op), SM_NO_OPERANDS);
    if (sm_returns_value(m, sm_function_of(m, exit)))
        sm_rewrite(m, exit, SpvOpReturnValue, SM_OPERANDS(t->returned_value_id));
    else
        sm_rewrite(m, exit, SpvOpReturn, SM_NO_OPERANDS);
}

static void propose(sm_proposer *p)
{
    const sm_inst *exit = SM_PICK_OP(p, SpvOpKill, SpvOpUnreachable, SpvOpTerminateInvocation);
    if (exit)
        sm_propose_wrapping(p, exit);
}

SM_DEFINE_KIND(wrap_early_terminator_in_function,
               .summary = "Replaces an early terminator with a call to its wrapper and a return",
               .fresh = {SM_FRESH(fresh_id)}, .next = {SM_KIND_inline_function});
