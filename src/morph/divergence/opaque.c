/* Arithmetic on a varying word whose outcome is certain, though a compiler can seldom tell. */
#include "morph/divergence/varying.h"

typedef struct {
    sm_builder *b;
    sm_id word, x;
    uint32_t salt;
    const sm_interval *range; /* of x, or NULL */
} term;

static term term_of(sm_state *s, sm_builder *b, const Sm__Varying *varying, sm_id x)
{
    return (term){b, sm_type_of(b->m, x), x, varying->salt,
                  s ? sm_range_of(&s->facts.ranges, varying->value_id) : NULL};
}

static sm_id both(term *t, SpvOp op, sm_id left, sm_id right)
{
    return sm_emit(t->b, op, t->word, SM_OPERANDS(left, right));
}

static sm_id with(term *t, SpvOp op, sm_id left, uint32_t number)
{
    return both(t, op, left, sm_declare_number(t->b, t->word, number));
}

/* x - least is at most the span, and so has no higher bit. */
static sm_id zero_by_range(term *t)
{
    uint32_t span = t->range->most - t->range->least;
    sm_id above = t->range->least ? with(t, SpvOpISub, t->x, t->range->least) : t->x;
    if (!span)
        return above;
    return t->salt % 2 ? with(t, SpvOpUDiv, above, span + 1)
                       : with(t, SpvOpShiftRightLogical, above, 32 - (uint32_t)__builtin_clz(span));
}

static sm_id zero_of(term *t, uint32_t form)
{
    sm_id x = t->x, a;
    if (t->range && t->range->most - t->range->least < INT32_MAX && form % 4)
        return zero_by_range(t);
    switch (form / 4 % 6) {
    case 0: /* one of two neighbours is even */
        return with(t, SpvOpBitwiseAnd, both(t, SpvOpIMul, x, with(t, SpvOpIAdd, x, 1)), 1);
    case 1: /* a square is 0 or 1 modulo 4 */
        return with(t, SpvOpBitwiseAnd, both(t, SpvOpIMul, x, x), 2);
    case 2: /* (x | k) + (x & k) is x + k */
        a = with(t, SpvOpBitwiseOr, x, t->salt);
        a = both(t, SpvOpIAdd, a, with(t, SpvOpBitwiseAnd, x, t->salt));
        return both(t, SpvOpISub, a, with(t, SpvOpIAdd, x, t->salt));
    case 3: /* x - 1 lacks the lowest bit of x */
        a = both(t, SpvOpBitwiseAnd, x, both(t, SpvOpISub, sm_declare_number(t->b, t->word, 0), x));
        return both(t, SpvOpBitwiseAnd, a, with(t, SpvOpISub, x, 1));
    case 4: /* a remainder is less than the divisor */
        a = with(t, SpvOpUMod, x, t->salt % 61 + 2);
        return with(t, SpvOpUDiv, a, t->salt % 61 + 2);
    default: /* an odd factor can be undone, here in two parts so that they are not folded */
        a = with(t, SpvOpIMul, x, t->salt | 1);
        a = with(t, SpvOpIMul, both(t, SpvOpIAdd, a, x), (uint32_t)sm_inverse_of_odd(t->salt | 1));
        a = both(t, SpvOpISub, a, with(t, SpvOpIMul, x, (uint32_t)sm_inverse_of_odd(t->salt | 1)));
        return both(t, SpvOpBitwiseXor, a, x);
    }
}

sm_id sm_emit_zero(sm_state *s, sm_builder *b, const Sm__Varying *varying, sm_id word)
{
    term t = term_of(s, b, varying, word);
    return zero_of(&t, varying->form);
}

sm_id sm_emit_hidden_zero(sm_state *s, sm_builder *b, const Sm__Varying *varying)
{
    return varying ? sm_emit_zero(s, b, varying, sm_emit_varying(b, varying))
                   : sm_declare_word(b, 0);
}

/* `left op right` holds, and `left opposite right` does not. */
typedef struct {
    SpvOp op, opposite;
    sm_id left, right;
} comparison;

static comparison at_most(sm_id left, sm_id right)
{
    return (comparison){SpvOpULessThanEqual, SpvOpUGreaterThan, left, right};
}

static comparison bound_by_range(term *t)
{
    sm_interval range = *t->range;
    bool is_signed = range.least > range.most || (range.most <= INT32_MAX && t->salt & 2);
    if (is_signed && (int32_t)range.least > (int32_t)range.most)
        return (comparison){SpvOpINotEqual, SpvOpIEqual, t->x,
                            sm_declare_number(t->b, t->word, range.most + 1)};
    bool is_upper = t->salt & 1 || (!is_signed && !range.least);
    sm_id type = is_signed ? sm_declare_int_type(t->b, 32, true) : t->word;
    sm_id x = sm_emit_bitcast(t->b, type, t->x);
    sm_id limit = sm_declare_number(t->b, type, is_upper ? range.most : range.least);
    sm_id left = is_upper ? x : limit, right = is_upper ? limit : x;
    return is_signed ? (comparison){SpvOpSLessThanEqual, SpvOpSGreaterThan, left, right}
                     : at_most(left, right);
}

static comparison comparison_of(term *t, uint32_t form)
{
    sm_id x = t->x, a;
    if (t->range && t->range->most - t->range->least < INT32_MAX && form % 3)
        return bound_by_range(t);
    switch (form % 5) {
    case 0:
        return at_most(x, with(t, SpvOpBitwiseOr, x, t->salt));
    case 1:
        return at_most(sm_emit(t->b, SpvOpBitCount, t->word, SM_OPERANDS(x)), x);
    case 2: /* 7x^2 - 1 is no square, modulo 8 */
        a = with(t, SpvOpISub, with(t, SpvOpIMul, both(t, SpvOpIMul, x, x), 7), 1);
        x = with(t, SpvOpShiftRightLogical, x, t->salt % 4);
        return (comparison){SpvOpINotEqual, SpvOpIEqual, a, both(t, SpvOpIMul, x, x)};
    default:
        a = zero_of(t, form);
        return (comparison){SpvOpIEqual, SpvOpINotEqual, a, sm_declare_number(t->b, t->word, 0)};
    }
}

sm_id sm_emit_certainty(sm_state *s, sm_builder *b, const Sm__Varying *varying, sm_id word,
                        bool value)
{
    term t = term_of(s, b, varying, word);
    comparison c = comparison_of(&t, varying->form);
    return sm_emit(b, value ? c.op : c.opposite, sm_declare_bool_type(b),
                   SM_OPERANDS(c.left, c.right));
}

sm_id sm_emit_choice(sm_builder *b, const Sm__Varying *varying, sm_id word, uint32_t count)
{
    term t = term_of(NULL, b, varying, word);
    /* Neighbours differ, or runs of them agree. */
    if (varying->salt % 4 == 1)
        word = with(&t, SpvOpShiftRightLogical, word, 1 + varying->salt / 4 % 3);
    if (varying->salt % 4 == 2)
        word = with(&t, SpvOpIAdd, word, varying->salt / 4);
    return count & (count - 1) ? with(&t, SpvOpUMod, word, count)
                               : with(&t, SpvOpBitwiseAnd, word, count - 1);
}

sm_id sm_emit_toss(sm_builder *b, const Sm__Varying *varying, sm_id word)
{
    static const SpvOp tests[] = {SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan};
    sm_id choice = sm_emit_choice(b, varying, word, 2 + varying->form / 3 % 7);
    sm_id one = sm_declare_number(b, sm_type_of(b->m, word), 1);
    return sm_emit(b, tests[varying->form % 3], sm_declare_bool_type(b), SM_OPERANDS(choice, one));
}
