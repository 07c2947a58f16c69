#include "morph/data/expression.h"

#include "morph/data/nest.h"

enum {
    MOST_STEPS = 8,
    MOST_DRAWN_STEPS = 4,
    /* The first rows: folding rules mostly merge pairs of these. */
    COMMON_STEPS = 20,
};

static const char *const rows[] = {
    "(+ x a)",
    "(+ a x)",
    "(- x a)",
    "(- a x)",
    "(* x a)",
    "(* a x)",
    "(neg x)",
    "(~ x)",
    "(& x a)",
    "(& a x)",
    "(| x a)",
    "(| a x)",
    "(^ x a)",
    "(^ a x)",
    "(<< x [& a 31])",
    "(>> x [& a 31])",
    "(sar x [& a 31])",
    "(udiv x [umax a 1])",
    "(sdiv x d)",
    "(umod x [umax a 1])",
    "(srem (& x 0x7fffffff) [umax [& a 0x7fffffff] 1])",
    "(smod (>> x 1) [umax [& a 0x7fffffff] 1])",
    "(sdiv (| x 1) [umax a 1])",
    "(<< a (& x 31))",
    "(>> a (& x 31))",
    "(sar a (& x 31))",
    "(+ x y)",
    "(- x y)",
    "(- y x)",
    "(* x y)",
    "(& x y)",
    "(| y x)",
    "(^ x y)",
    "(+ (* x a) (* x b))",
    "(- (* x a) (* y a))",
    "(+ (+ x a) (+ y b))",
    "(& (| x a) (| y b))",
    "(if (== x a) b x)",
    "(if (!= a x) a b)",
    "(if (u< x a) x b)",
    "(if (u<= a x) 1 0)",
    "(if (u> x a) a x)",
    "(if (u>= x a) y x)",
    "(if (s< x a) -1 0)",
    "(if (s<= x a) x a)",
    "(if (s> a x) b y)",
    "(if (s>= x y) a b)",
    "(if (not (s< a x)) x b)",
    "(if (and (s>= x a) (s< x b)) x y)",
    "(if (or (u< x a) (u> x b)) a x)",
    "(if (xor (s< x a) (u< x b)) b x)",
    "(if [u< a b] x a)",
    "(if (s< (+ x a) b) x y)",
    "(if (u< (- a x) b) x y)",
    "(if (== (neg x) a) b x)",
    "(umin x a)",
    "(umax a x)",
    "(smin a x)",
    "(smax x a)",
    "(uclamp x [umin a b] [umax a b])",
    "(sclamp x [smin a b] [smax a b])",
    "(abs x)",
    "(sign x)",
    "(lsb x)",
    "(umsb x)",
    "(smsb x)",
    "(count x)",
    "(reverse x)",
    "(ufield x o n)",
    "(sfield x o n)",
    "(insert x b o n)",
    "(insert b x o n)",
    "(sum x a)",
    "(carry x a)",
    "(difference a x)",
    "(borrow x a)",
    "(ulow x a)",
    "(uhigh x a)",
    "(slow a x)",
    "(shigh x a)",
};

const sm_formulas sm_expression_steps = {rows, SM_COUNT_OF(rows)};

const char *sm_why_not_expression(sm_expression expression)
{
    if (!expression.count || expression.count > MOST_STEPS)
        return "there are no steps, or too many";
    for (size_t i = 0; i < expression.count; i++)
        if (!sm_has_formula(sm_expression_steps, expression.steps[i]))
            return "there is no such formula";
    return NULL;
}

bool sm_expression_can_specialize(sm_expression expression)
{
    sm_formula formula;
    for (size_t i = 0; i < expression.count; i++) {
        sm_read_formula(&formula, sm_expression_steps, expression.steps[i]);
        for (uint32_t j = 0; j < formula.count; j++)
            if (formula.terms[j].operation && !sm_can_specialize(formula.terms[j].operation))
                return false;
    }
    return true;
}

uint32_t sm_ids_of_expression(sm_expression expression, uint32_t lanes)
{
    sm_formula formula;
    uint32_t ids = 0;
    for (size_t i = 0; i < expression.count; i++) {
        sm_read_formula(&formula, sm_expression_steps, expression.steps[i]);
        ids += sm_ids_of_formula(&formula, lanes);
    }
    return ids;
}

sm_lanes sm_evaluate_expression(sm_expression expression, sm_lanes start)
{
    sm_formula formula;
    sm_lanes value = start;
    for (size_t i = 0; i < expression.count; i++) {
        sm_read_formula(&formula, sm_expression_steps, expression.steps[i]);
        sm_evaluate_formula(&formula, value, start, &value);
    }
    return value;
}

sm_id sm_write_expression(sm_formula_writer *w, sm_expression expression, sm_id start)
{
    sm_formula formula;
    sm_id value = start;
    for (size_t i = 0; i < expression.count; i++) {
        sm_read_formula(&formula, sm_expression_steps, expression.steps[i]);
        value = sm_write_formula(w, &formula, value, start);
    }
    return value;
}

sm_expression sm_draw_expression(sm_proposer *p, uint32_t lanes, bool must_specialize)
{
    uint32_t count = sm_between(p, 2, MOST_DRAWN_STEPS);
    Sm__Formula **steps = sm_arena_new(&p->module->scratch, Sm__Formula *, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t form = sm_below(p, sm_chance(p, 40) ? COMMON_STEPS : sm_expression_steps.count);
        steps[i] = sm_draw_formula(p, form, lanes);
        if (must_specialize && !sm_expression_can_specialize((sm_expression){steps + i, 1}))
            steps[i]->form = sm_below(p, COMMON_STEPS);
        /* Many rules ask for related constants. */
        if (i && sm_chance(p, 25))
            steps[i]->constants[0] = steps[i - 1]->constants[0] ^ (sm_chance(p, 30) ? ~0u : 0);
    }
    return (sm_expression){steps, count};
}

sm_lanes sm_lanes_of(sm_operands words)
{
    sm_lanes result = {0};
    for (uint32_t i = 0; words.count && i < SM_FORMULA_LANES; i++)
        result.lanes[i] = words.words[i % words.count];
    return result;
}

uint32_t *sm_draw_start(sm_proposer *p, uint32_t lanes)
{
    uint32_t *words = sm_new_words(p, lanes);
    for (uint32_t i = 0; i < lanes; i++)
        words[i] = sm_draw_edge_word(p);
    return words;
}

sm_id sm_write_cancelling(sm_formula_writer *w, sm_id value, sm_id left, sm_id right)
{
    sm_module *m = w->b->m;
    sm_id type = sm_type_of(m, value);
    if (sm_has_components(m, sm_def(m, value), SpvOpTypeInt)) {
        sm_id zero = sm_write_op(w, SpvOpBitwiseXor, type, SM_OPERANDS(left, right));
        return sm_write_op(w, SpvOpIAdd, type, SM_OPERANDS(value, zero));
    }
    sm_id same = sm_write_op(w, SpvOpIEqual, sm_writer_bool_type(w), SM_OPERANDS(left, right));
    if (sm_component_op(m, type) == SpvOpTypeBool)
        return sm_write_op(w, SpvOpLogicalEqual, type, SM_OPERANDS(value, same));
    sm_id decoy = sm_declare_decoy(w->b, type);
    return sm_write_op(w, SpvOpSelect, type, SM_OPERANDS(same, value, decoy));
}
