#include "analysis/neutral_edit.h"
#include "morph/define.h"

typedef Sm__SwapTwoFunctions entry;

/* Calls may name a function ahead of its definition, but non-semantic instructions may not. */
static bool must_precede_a_mention(const sm_module *m, const sm_inst *function)
{
    sm_for_uses(use, m, function->id)
        if (use.user->op == SpvOpExtInst && sm_block_of(m, use.user) &&
            sm_function_of(m, use.user) != function)
            return true;
    return false;
}

static bool order_matters_between(const sm_module *m, const sm_inst *a, const sm_inst *b)
{
    const sm_inst *earlier = a->order < b->order ? a : b, *later = earlier == a ? b : a;
    for (const sm_inst *inst = earlier; inst != later; inst = sm_next(m, inst))
        if (inst->op != SpvOpFunction || must_precede_a_mention(m, inst))
            return true;
    return false;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    const sm_inst *a = sm_def_as(m, t->function_id1, SpvOpFunction),
                  *b = sm_def_as(m, t->function_id2, SpvOpFunction);
    SM_NEED(a && b, "an id is not a function");

    SM_UNSOUND_IF(!sm_entry_block(m, a) != !sm_entry_block(m, b),
                  "a declaration would come after a definition");
    SM_UNSOUND_IF(order_matters_between(m, a, b),
                  "a non-semantic instruction may depend on the order");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_swap_places(m, sm_def(m, t->function_id1), sm_def(m, t->function_id2));
}

static void propose(sm_proposer *p)
{
    const sm_inst *a = sm_pick(p, SM_SITE_FUNCTION), *b = sm_pick(p, SM_SITE_FUNCTION);
    if (a && b && a != b)
        SM_TRY(p, swap_two_functions, .function_id1 = a->id, .function_id2 = b->id);
}

SM_DEFINE_KIND(swap_two_functions, .summary = "Exchanges the places of two functions");
