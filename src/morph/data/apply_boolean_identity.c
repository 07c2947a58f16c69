#include "morph/data/identity.h"

typedef Sm__ApplyBooleanIdentity entry;

static const char *const rows[] = {
    "(not (not x))",
    "(and x true)",
    "(or false x)",
    "(iff x true)",
    "(iff (not x) false)",
    "(xor false x)",
    "(not (xor x true))",
    "(xor (xor x [u< a b]) [u< a b])",
    "(iff [s< a b] (iff x [s< a b]))",
    "(or (and x [u< a b]) (and [u>= a b] x))",
    "(and (or x [u< a b]) (or x [u>= a b]))",
    "(not (or (not x) (and (not x) [u< a b])))",
    "(or x (and x (not x)))",
    "(and (iff x x) x)",
    "(choose x true false)",
    "(choose (not x) false true)",
    "(choose x x false)",
    "(choose x true x)",
    "(not (choose x false true))",
    "(choose [u< a b] x x)",
    "(choose [u< a b] (and x [u< a b]) (or x [u< a b]))",
    "(choose (choose x false true) (not true) (choose x x true))",
    "(== (if x a [~ a]) a)",
    "(!= (if x d 0) 0)",
    "(s< (if x -1 0) 0)",
    "(u> (if (not x) 0 1) 0)",
    "(== (neg (if x 1 0)) -1)",
    "(u< (if x [>> a 1] [| b 0x80000000]) 0x80000000)",
    "(!= (& (if x [| a 1] [& b -2]) 1) 0)",
    "(== (if x (if x a b) (if x b [+ a 1])) a)",
};

const sm_identities sm_boolean_identities = {{rows, SM_COUNT_OF(rows)}, SpvOpTypeBool};

static sm_verdict check(sm_state *s, const entry *t)
{
    return sm_check_identity(s, &sm_boolean_identities, SM_IDENTITY_OF(t));
}

static void apply(sm_state *s, const entry *t)
{
    sm_apply_identity(s, &sm_boolean_identities, SM_IDENTITY_OF(t));
}

static void propose(sm_proposer *p)
{
    sm_identity drawn = sm_draw_identity(p, &sm_boolean_identities);
    if (drawn.use)
        SM_TRY(p, apply_boolean_identity, .use = drawn.use, .formula = drawn.formula,
               .fresh_ids = drawn.fresh_ids);
}

SM_DEFINE_KIND(apply_boolean_identity,
               .summary = "Puts a Boolean through logic, selections or numbers that give it back",
               SM_FRESH_RANGE);
