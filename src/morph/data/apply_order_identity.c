#include "morph/data/identity.h"

typedef Sm__ApplyOrderIdentity entry;

static const char *const rows[] = {
    /* Minima, maxima and clamps. */
    "(- (+ (umin x a) (umax x a)) a)",
    "(^ (^ (smin a x) (smax x a)) a)",
    "(umin x (umax x a))",
    "(smax (smin a x) x)",
    "(uclamp x 0 -1)",
    "(sclamp x 0x80000000 0x7fffffff)",
    "(smin (umax x 0) 0x7fffffff)",
    "(~ (smax (~ x) (~ (smax x a))))",
    "(+ (smin x 0) (smax x 0))",
    "(+ x (- (uclamp x [umin a b] [umax a b]) (umax (umin x [umax a b]) [umin a b])))",
    "(+ x (- (sclamp x [smin a b] [smax a b]) (smin (smax x [smin a b]) [smax a b])))",
    "(+ (- x (sclamp x a a)) a)",
    "(+ x (- (umin x a) (^ (smin (^ x 0x80000000) [^ a 0x80000000]) 0x80000000)))",
    /* Signs, and the first and last bits. */
    "(* (abs x) (sign x))",
    "(- (* (sign (+ x a)) (abs (+ x a))) a)",
    "(- (^ (abs x) (sar x 31)) (sar x 31))",
    "(if (s< x 0) (neg (abs x)) (abs (neg x)))",
    "(+ x (- (sign x) (sclamp x -1 1)))",
    "(<< (>> x (& (lsb x) 31)) (& (lsb x) 31))",
    "(| x (& (<< 1 (& (umsb x) 31)) (sar (~ (umsb x)) 31)))",
    "(+ x (- (smsb x) (umsb (^ x (sar x 31)))))",
    "(+ x (- (lsb x) (umsb (& x (neg x)))))",
    "(- (+ x (+ (umsb (| x 1)) (lsb (reverse (| x 1))))) 31)",
    /* Tests that just hold, or just fail. */
    "(if (u<= (& x a) a) x b)",
    "(if (u< (| x a) a) b x)",
    "(if (u> (>> x s) [>> -1 s]) b x)",
    "(if (s>= (sar x s) [sar 0x80000000 s]) x b)",
    "(if (u< (umod x d) d) x b)",
    "(if (s> (smin x a) a) b x)",
    "(if (u<= (count x) 32) x b)",
    "(if (s< (smsb x) -1) b x)",
    "(if (u>= x 0) x b)",
    "(if (s> x 0x7fffffff) b x)",
    /* Tests that look decided, and are not. */
    "(if (== x a) a x)",
    "(if (!= (& x a) a) x (| x a))",
    "(if (u< (& x a) a) x (| x a))",
    "(if (s>= (abs (+ x a)) 0) x [- 0x80000000 a])",
    "(if (s> (+ (+ x a) 1) (+ x a)) x [- 0x7fffffff a])",
    "(if (u< (- x a) 1) a x)",
    "(if (u< x a) (umin x a) (umax x a))",
};

const sm_identities sm_order_identities = {{rows, SM_COUNT_OF(rows)}, SpvOpTypeInt};

static sm_verdict check(sm_state *s, const entry *t)
{
    return sm_check_identity(s, &sm_order_identities, SM_IDENTITY_OF(t));
}

static void apply(sm_state *s, const entry *t)
{
    sm_apply_identity(s, &sm_order_identities, SM_IDENTITY_OF(t));
}

static void propose(sm_proposer *p)
{
    sm_identity drawn = sm_draw_identity(p, &sm_order_identities);
    if (drawn.use)
        SM_TRY(p, apply_order_identity, .use = drawn.use, .formula = drawn.formula,
               .fresh_ids = drawn.fresh_ids);
}

SM_DEFINE_KIND(
    apply_order_identity,
    .summary = "Puts an integer through minima, clamps, signs or tests at the edge of a range",
    SM_FRESH_RANGE);
