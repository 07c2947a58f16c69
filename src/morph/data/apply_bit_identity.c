#include "morph/data/identity.h"

typedef Sm__ApplyBitIdentity entry;

static const char *const rows[] = {
    /* Masks. */
    "(| (& x a) (& x [~ a]))",
    "(& (| a x) (| x [~ a]))",
    "(^ (^ (^ x a) b) [^ a b])",
    "(^ (| x a) (& (~ x) a))",
    "(- (+ (| x a) (& a x)) a)",
    "(- (+ (^ x a) (<< (& x a) 1)) a)",
    "(~ (^ (~ (^ x a)) a))",
    "(| x (& (& x a) b))",
    "(& (| (| x a) b) x)",
    "(| (& (| x a) [~ a]) (& (^ x [~ a]) a))",
    "(| (& (+ x [<< a s]) [~ [<< -1 s]]) (& x [<< -1 s]))",
    "(& (| (^ x 0) 0) -1)",
    /* Shifts and rotations. */
    "(| (<< (>> x s) s) (>> (<< x [- 32 s]) [- 32 s]))",
    "(+ (<< (sar x s) s) (& x [~ [<< -1 s]]))",
    "(| (>> (| (<< x s) (>> x [- 32 s])) s) (<< (| (<< x s) (>> x [- 32 s])) [- 32 s]))",
    "(| x (& (<< x s) [~ [<< -1 s]]))",
    "(^ x (>> (>> x s) [- 32 s]))",
    "(+ x (<< (<< x [| [& a 31] 16]) [| [& b 31] 16]))",
    "(+ x (^ (sar (sar x s) 31) (neg (>> x 31))))",
    "(| (<< (>> x (& x 31)) (& x 31)) (& x (~ (<< -1 (& x 31)))))",
    "(sar (>> (<< x 0) 0) 0)",
    /* Fields. */
    "(reverse (reverse x))",
    "(| (reverse (>> (reverse (>> x s)) s)) (ufield x 0 s))",
    "(insert (& x [insert -1 0 o n]) (ufield x o n) o n)",
    "(insert (insert x a o n) (sfield x o n) o n)",
    "(insert (ufield x 0 s) (sfield x s [- 32 s]) s [- 32 s])",
    "(insert a x 0 32)",
    "(insert x a o 0)",
    "(+ (sfield x 0 32) (ufield x o 0))",
    "(+ x (- (sfield x 0 s) (sar (<< x [- 32 s]) [- 32 s])))",
    "(+ x (- (sfield x 0 s) (- (^ (ufield x 0 s) [<< 1 [- s 1]]) [<< 1 [- s 1]])))",
    "(| (| (ufield x 0 8) (<< (ufield x 8 8) 8)) (<< (sfield x 16 16) 16))",
    "(- (+ x (+ (count x) (count (~ x)))) 32)",
    "(+ x (- (count (reverse x)) (+ (count (& x a)) (count (& x [~ a])))))",
};

const sm_identities sm_bit_identities = {{rows, SM_COUNT_OF(rows)}, SpvOpTypeInt};

static sm_verdict check(sm_state *s, const entry *t)
{
    return sm_check_identity(s, &sm_bit_identities, SM_IDENTITY_OF(t));
}

static void apply(sm_state *s, const entry *t)
{
    sm_apply_identity(s, &sm_bit_identities, SM_IDENTITY_OF(t));
}

static void propose(sm_proposer *p)
{
    sm_identity drawn = sm_draw_identity(p, &sm_bit_identities);
    if (drawn.use)
        SM_TRY(p, apply_bit_identity, .use = drawn.use, .formula = drawn.formula,
               .fresh_ids = drawn.fresh_ids);
}

SM_DEFINE_KIND(apply_bit_identity,
               .summary = "Takes an integer's bits apart and puts them together again",
               SM_FRESH_RANGE);
