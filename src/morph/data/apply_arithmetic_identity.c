#include "morph/data/identity.h"

typedef Sm__ApplyArithmeticIdentity entry;

static const char *const rows[] = {
    /* Sums and negations, with the constant on either side. */
    "(- (+ x a) a)",
    "(+ a (- x a))",
    "(- a (- a x))",
    "(+ (+ (+ a x) b) [neg [+ a b]])",
    "(- (- (- x a) b) [neg [+ a b]])",
    "(- [+ a b] (+ (- a x) b))",
    "(+ (- b (- a x)) [- a b])",
    "(- [- b a] (- b (+ x a)))",
    "(neg (neg x))",
    "(neg (- (neg (+ x a)) [neg a]))",
    "(- a (+ (neg x) a))",
    "(- (- a (neg x)) a)",
    "(neg (+ (- (neg x) a) a))",
    "(- (neg (- a x)) [neg a])",
    "(- (neg (~ x)) 1)",
    "(~ (+ (neg x) -1))",
    "(- 0 (- 0 x))",
    "(+ (* x 0) (* 1 (+ 0 x)))",
    /* Products. */
    "(* (* x [| a 1]) [inverse [| a 1]])",
    "(* [neg [inverse [| a 1]]] (neg (* [| a 1] x)))",
    "(* (* (neg x) [| a 1]) [neg [inverse [| a 1]]])",
    "(+ (* x a) (* x [- 1 a]))",
    "(- (* a x) (* x [- a 1]))",
    "(- (* (+ x b) [+ a 1]) (+ (* x a) [* b [+ a 1]]))",
    "(- (* x [+ [<< 1 s] 1]) (<< x s))",
    "(- (* x (+ x 1)) (* x x))",
    /* Quotients and remainders. */
    "(+ (* (udiv x [umax a 1]) [umax a 1]) (umod x [umax a 1]))",
    "(- (umod x [umax a 1]) (* (neg (udiv x [umax a 1])) [umax a 1]))",
    "(| (<< (udiv x [<< 1 s]) s) (umod x [<< 1 s]))",
    "(+ (* (sdiv x d) d) (* (sign x) (umod (abs x) [abs d])))",
    "(+ (+ x (neg (sdiv x d))) (* (udiv (abs x) [abs d]) (* (sign x) [sign d])))",
    "(+ (sdiv (* (sar x 8) [| [sar a 24] 2]) [| [sar a 24] 2]) (- x (sar x 8)))",
    "(- (+ x (smod (>> x 1) [| [>> a 1] 1])) (umod (>> x 1) [| [>> a 1] 1]))",
    "(- (+ x (srem (>> x 1) [<< 1 [- s 1]])) (& (>> x 1) [- [<< 1 [- s 1]] 1]))",
    "(+ (udiv x 1) (umod x 1))",
    "(sdiv x 1)",
    "(+ x (- (udiv (udiv x s) [| [>> b 5] 1]) (udiv x [* s [| [>> b 5] 1]])))",
    /* Carries. */
    "(difference (sum x a) a)",
    "(+ x (- (carry x a) (borrow (+ x a) a)))",
    "(- (+ x (borrow x a)) (if (u< x a) 1 0))",
    "(| (<< (uhigh x [<< 1 s]) [- 32 s]) (>> (ulow x [<< 1 s]) s))",
    "(* (slow x [| a 1]) [inverse [| a 1]])",
    "(+ x (- (+ (shigh x a) (+ (& (sar x 31) a) (& x [sar a 31]))) (uhigh x a)))",
};

const sm_identities sm_arithmetic_identities = {{rows, SM_COUNT_OF(rows)}, SpvOpTypeInt};

static sm_verdict check(sm_state *s, const entry *t)
{
    return sm_check_identity(s, &sm_arithmetic_identities, SM_IDENTITY_OF(t));
}

static void apply(sm_state *s, const entry *t)
{
    sm_apply_identity(s, &sm_arithmetic_identities, SM_IDENTITY_OF(t));
}

static void propose(sm_proposer *p)
{
    sm_identity drawn = sm_draw_identity(p, &sm_arithmetic_identities);
    if (drawn.use)
        SM_TRY(p, apply_arithmetic_identity, .use = drawn.use, .formula = drawn.formula,
               .fresh_ids = drawn.fresh_ids);
}

SM_DEFINE_KIND(apply_arithmetic_identity,
               .summary = "Puts an integer through arithmetic that cancels out", SM_FRESH_RANGE);
