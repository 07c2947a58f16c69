#include "morph/own.h"

typedef Sm__AddNop entry;

enum {
    MOST_PER_VARIANT = 8
};

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_inst *point = sm_resolve(&s->module, t->insert_before);
    SM_NEED(point && sm_can_insert_before(&s->module, point), "nothing can go there");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_builder b = sm_build_before(&s->module, sm_resolve(&s->module, t->insert_before));
    sm_emit(&b, SpvOpNop, 0, SM_NO_OPERANDS);
}

static void propose(sm_proposer *p)
{
    const sm_inst *point =
        SM_TIMES_APPLIED(p, add_nop) < MOST_PER_VARIANT ? sm_pick_point(p) : NULL;
    if (point)
        SM_TRY(p, add_nop, .insert_before = sm_describe(p->module, point));
}

SM_DEFINE_KIND(add_nop, .summary = "Adds an OpNop");
