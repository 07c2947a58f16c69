#include "morph/define.h"

typedef Sm__AddTypeBoolean entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    (void)t;
    SM_NEED(!sm_bool_type(&s->module), "the type exists");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeBool, 0, t->fresh_id, SM_NO_OPERANDS);
}

static void propose(sm_proposer *p)
{
    sm_supply_bool_type(p);
}

SM_DEFINE_KIND(add_type_boolean, .summary = "Declares the boolean type",
               .fresh = {SM_FRESH(fresh_id)});
