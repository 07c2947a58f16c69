#include "ir/decorations.h"
#include "morph/data/identity.h"

typedef Sm__RewriteComparison entry;

static const char *const unsigned_less[] = {
    "(s< (^ x 0x80000000) (^ y 0x80000000))",
    "(s> (+ y 0x80000000) (- x 0x80000000))",
    "(u> (~ x) (~ y))",
    "(!= (umin x y) y)",
    "(u< x (umax x y))",
    "(!= (borrow x y) 0)",
    "(== (carry (~ x) y) 1)",
    "(u> (- x y) x)",
    "(and (u<= x (- y 1)) (!= y 0))",
    "(and (u<= (+ x 1) y) (!= x -1))",
    "(xor (s< x y) (s< (^ x y) 0))",
    "(or (u< (>> x s) (>> y s)) (and (u< (^ x y) [<< 1 s]) (u< (<< x [- 32 s]) (<< y [- 32 s]))))",
    "(or (u< (umin x a) (umin y a)) (u< (umax x a) (umax y a)))",
};

static const char *const signed_less[] = {
    "(u< (^ x 0x80000000) (^ y 0x80000000))",
    "(u> (+ y 0x80000000) (- x 0x80000000))",
    "(s> (~ x) (~ y))",
    "(!= (smax x y) x)",
    "(s< (smin x y) y)",
    "(and (s<= x (- y 1)) (!= y 0x80000000))",
    "(and (s<= (+ x 1) y) (s< x 0x7fffffff))",
    "(xor (u< x y) (s< (^ x y) 0))",
    "(s< (^ (- x y) (& (^ x y) (^ (- x y) x))) 0)",
    "(choose (s< (^ x y) 0) (s< x 0) (s< (- x y) 0))",
    "(or (s< (sar x s) (sar y s)) (and (u< (^ x y) [<< 1 s]) (u< x y)))",
    "(or (s< (smin x a) (smin y a)) (s< (smax x a) (smax y a)))",
};

static const char *const equal[] = {
    "(== (+ x a) (+ a y))",
    "(== (- a x) (- a y))",
    "(== (+ (- x y) a) a)",
    "(u< (^ x y) 1)",
    "(== (neg x) (neg y))",
    "(== (* x [| a 1]) (* y [| a 1]))",
    "(and (s<= x y) (s>= x y))",
    "(not (or (s< x y) (s> x y)))",
    "(u>= (umin x y) (umax x y))",
    "(s< (lsb (- x y)) 0)",
    "(== (| x y) (& x y))",
    "(and (== (& x a) (& y a)) (== (| x a) (| y a)))",
    "(s<= (+ (- x y) 0x80000000) 0x80000000)",
};

const sm_formulas sm_unsigned_less_forms = {unsigned_less, SM_COUNT_OF(unsigned_less)},
                  sm_signed_less_forms = {signed_less, SM_COUNT_OF(signed_less)},
                  sm_equal_forms = {equal, SM_COUNT_OF(equal)};

typedef struct {
    const sm_formulas *forms;
    SpvOp op;
    bool swaps, negates;
} relation;

static const relation relations[] = {
    {&sm_equal_forms, SpvOpIEqual, false, false},
    {&sm_equal_forms, SpvOpINotEqual, false, true},
    {&sm_unsigned_less_forms, SpvOpULessThan, false, false},
    {&sm_unsigned_less_forms, SpvOpUGreaterThan, true, false},
    {&sm_unsigned_less_forms, SpvOpUGreaterThanEqual, false, true},
    {&sm_unsigned_less_forms, SpvOpULessThanEqual, true, true},
    {&sm_signed_less_forms, SpvOpSLessThan, false, false},
    {&sm_signed_less_forms, SpvOpSGreaterThan, true, false},
    {&sm_signed_less_forms, SpvOpSGreaterThanEqual, false, true},
    {&sm_signed_less_forms, SpvOpSLessThanEqual, true, true},
};

static const relation *relation_of(const sm_inst *inst)
{
    for (size_t i = 0; inst && i < SM_COUNT_OF(relations); i++)
        if (relations[i].op == inst->op)
            return &relations[i];
    return NULL;
}

static uint32_t ids_needed(const sm_module *m, const sm_inst *comparison, const Sm__Formula *how)
{
    sm_formula formula;
    sm_read_formula(&formula, *relation_of(comparison)->forms, how);
    return SM_IDS_OF_WRITER + sm_ids_of_formula(&formula, sm_lane_count(m, comparison->type));
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *comparison = sm_def(m, t->comparison_id);
    const relation *is = relation_of(comparison);
    SM_NEED(is && sm_block_of(m, comparison), "it is no comparison of integers");
    SM_NEED(sm_bit_width(m, sm_type_of(m, sm_arg(m, comparison, 0))) == 32 &&
                sm_lane_count(m, comparison->type) <= SM_FORMULA_LANES,
            "the operands are not of words");
    SM_NEED(!sm_is_decorated(m, comparison->id), "the comparison is decorated");
    for (uint32_t i = 0; i < 2; i++)
        SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, (sm_use){.user = comparison, .index = i}));
    SM_NEED(sm_has_formula(*is->forms, t->formula), "there is no such formula");
    SM_NEED_IDS(t, ids_needed(m, comparison, t->formula));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *comparison = sm_def(m, t->comparison_id);
    const relation *is = relation_of(comparison);
    sm_id x = sm_arg(m, comparison, is->swaps), y = sm_arg(m, comparison, !is->swaps);
    sm_builder b = sm_start_building(s, t->fresh_ids, comparison);
    sm_formula_writer writer = sm_writer_for(&b, sm_type_of(m, x));
    sm_formula formula;
    sm_read_formula(&formula, *is->forms, t->formula);
    sm_id result = sm_write_formula(&writer, &formula, x, y);
    sm_rewrite(m, comparison, is->negates ? SpvOpLogicalNot : SpvOpCopyObject, SM_OPERANDS(result));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *comparison =
        SM_PICK_OP(p, SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan, SpvOpUGreaterThan,
                   SpvOpUGreaterThanEqual, SpvOpULessThanEqual, SpvOpSLessThan, SpvOpSGreaterThan,
                   SpvOpSGreaterThanEqual, SpvOpSLessThanEqual);
    const relation *is = relation_of(comparison);
    if (!is)
        return;
    Sm__Formula *how =
        sm_draw_formula(p, sm_below(p, is->forms->count), sm_lane_count(m, comparison->type));
    SM_TRY(p, rewrite_comparison, .comparison_id = comparison->id, .formula = how,
           .fresh_ids = sm_fresh_range(p, ids_needed(m, comparison, how)));
}

SM_DEFINE_KIND(
    rewrite_comparison,
    .summary = "Says a comparison of integers with offsets, minima, borrows or sign bits",
    SM_FRESH_RANGE);
