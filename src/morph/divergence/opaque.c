/* Arithmetic on a varying word whose outcome is certain, though a compiler can seldom tell.
 * Sequences choose it by remainders of their form and salt, so a new case would change them. */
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
                  sm_range_of(&s->facts.ranges, varying->value_id)};
}

static bool has_narrow_range(const term *t)
{
    return t->range && t->range->most - t->range->least < INT32_MAX;
}

/* x - least is at most the span, and so has no higher bit. */
static sm_id zero_by_range(term *t)
{
    uint32_t span = t->range->most - t->range->least;
    sm_id above =
        t->range->least ? sm_emit_with_number(t->b, SpvOpISub, t->x, t->range->least) : t->x;
    if (!span)
        return above;
    uint32_t bits = 32 - (uint32_t)__builtin_clz(span);
    return t->salt % 2 ? sm_emit_with_number(t->b, SpvOpUDiv, above, span + 1)
                       : sm_emit_with_number(t->b, SpvOpShiftRightLogical, above, bits);
}

/* An odd factor can be undone, here in two parts so that they are not folded. */
static sm_id zero_by_inverse(sm_builder *b, sm_id x, uint32_t odd)
{
    uint64_t inverse = sm_inverse_of_odd(odd);
    sm_id a = sm_emit_binary(b, SpvOpIAdd, sm_emit_with_number(b, SpvOpIMul, x, odd), x);
    a = sm_emit_with_number(b, SpvOpIMul, a, inverse);
    a = sm_emit_binary(b, SpvOpISub, a, sm_emit_with_number(b, SpvOpIMul, x, inverse));
    return sm_emit_binary(b, SpvOpBitwiseXor, a, x);
}

static sm_id zero_of(term *t, uint32_t form)
{
    sm_builder *b = t->b;
    sm_id x = t->x, a;
    uint32_t k = t->salt;
    if (has_narrow_range(t) && form % 4)
        return zero_by_range(t);
    switch (form / 4 % 6) {
    case 0: /* one of two neighbours is even */
        a = sm_emit_binary(b, SpvOpIMul, x, sm_emit_with_number(b, SpvOpIAdd, x, 1));
        return sm_emit_with_number(b, SpvOpBitwiseAnd, a, 1);
    case 1: /* a square is 0 or 1 modulo 4 */
        return sm_emit_with_number(b, SpvOpBitwiseAnd, sm_emit_binary(b, SpvOpIMul, x, x), 2);
    case 2: /* (x | k) + (x & k) is x + k */
        a = sm_emit_with_number(b, SpvOpBitwiseOr, x, k);
        a = sm_emit_binary(b, SpvOpIAdd, a, sm_emit_with_number(b, SpvOpBitwiseAnd, x, k));
        return sm_emit_binary(b, SpvOpISub, a, sm_emit_with_number(b, SpvOpIAdd, x, k));
    case 3: /* x - 1 lacks the lowest bit of x */
        a = sm_emit_binary(b, SpvOpISub, sm_declare_number(b, t->word, 0), x);
        a = sm_emit_binary(b, SpvOpBitwiseAnd, x, a);
        return sm_emit_binary(b, SpvOpBitwiseAnd, a, sm_emit_with_number(b, SpvOpISub, x, 1));
    case 4: /* a remainder is less than the divisor */
        a = sm_emit_with_number(b, SpvOpUMod, x, k % 61 + 2);
        return sm_emit_with_number(b, SpvOpUDiv, a, k % 61 + 2);
    default:
        return zero_by_inverse(b, x, k | 1);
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
    if (has_narrow_range(t) && form % 3)
        return bound_by_range(t);
    switch (form % 5) {
    case 0:
        return at_most(x, sm_emit_with_number(t->b, SpvOpBitwiseOr, x, t->salt));
    case 1:
        return at_most(sm_emit(t->b, SpvOpBitCount, t->word, SM_OPERANDS(x)), x);
    case 2: /* 7x^2 - 1 is no square, modulo 8 */
        a = sm_emit_with_number(t->b, SpvOpIMul, sm_emit_binary(t->b, SpvOpIMul, x, x), 7);
        a = sm_emit_with_number(t->b, SpvOpISub, a, 1);
        x = sm_emit_with_number(t->b, SpvOpShiftRightLogical, x, t->salt % 4);
        return (comparison){SpvOpINotEqual, SpvOpIEqual, a, sm_emit_binary(t->b, SpvOpIMul, x, x)};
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
