#include "morph/declare/rules.h"
#include "morph/define.h"

typedef Sm__AddConstantBoolean entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    (void)t;
    SM_NEED(sm_bool_type(&s->module), "there is no boolean type");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, t->is_true ? SpvOpConstantTrue : SpvOpConstantFalse, sm_bool_type(&s->module),
               t->fresh_id, SM_NO_OPERANDS);
    sm_claim_if(s, t->is_irrelevant, SM_IRRELEVANT, t->fresh_id);
}

static void propose(sm_proposer *p)
{
    bool value = sm_chance(p, 50);
    sm_supply_bool(p, value, sm_chance(p, 50) ? SM_RELEVANT_CONSTANT : SM_IRRELEVANT_CONSTANT);
}

SM_DEFINE_KIND(add_constant_boolean, .summary = "Declares true or false",
               .fresh = {SM_FRESH(fresh_id)});
