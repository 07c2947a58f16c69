#include "analysis/neutral_edit.h"
#include "morph/define.h"

typedef Sm__SetFunctionControl entry;

enum {
    REQUESTS = SpvFunctionControlInlineMask | SpvFunctionControlDontInlineMask,
    PROMISES = SpvFunctionControlPureMask | SpvFunctionControlConstMask,
};

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_inst *function = sm_def_as(&s->module, t->function_id, SpvOpFunction);
    uint32_t mask = t->function_control;
    SM_NEED(function, "there is no such function");
    SM_NEED(mask <= (REQUESTS | PROMISES) && (mask & REQUESTS) != REQUESTS,
            "the mask has an unknown bit, or both Inline and DontInline");
    SM_NEED(!(mask & PROMISES & ~sm_arg(&s->module, function, 0)), "the mask adds Pure or Const");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_set_function_control(&s->module, sm_def(&s->module, t->function_id), t->function_control);
}

static void propose(sm_proposer *p)
{
    const sm_inst *function = sm_pick(p, SM_SITE_FUNCTION);
    if (!function)
        return;
    uint32_t old = sm_arg(p->module, function, 0);
    uint32_t request = ((old & REQUESTS) + sm_between(p, 1, 2)) % REQUESTS;
    SM_TRY(p, set_function_control, .function_id = function->id,
           .function_control = request | (old & PROMISES & sm_below(p, PROMISES + REQUESTS + 1)));
}

SM_DEFINE_KIND(set_function_control, .summary = "Asks for a function to be inlined, or not");
