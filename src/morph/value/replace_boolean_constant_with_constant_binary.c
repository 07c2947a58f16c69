#include "analysis/cfg.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "morph/define.h"
#include "morph/value/obfuscate.h"
#include "morph/value/rules.h"

typedef Sm__ReplaceBooleanConstantWithConstantBinary entry;

typedef enum {
    SIGNED,
    UNSIGNED,
    FLOATING,
} number_sort;

typedef struct {
    uint16_t op;
    uint8_t operands;
    bool when_less, when_equal;
} comparison;

/* Each is true when greater exactly if it is false when less. */
static const comparison comparisons[] = {
    {SpvOpSLessThan, SIGNED, true, false},
    {SpvOpSLessThanEqual, SIGNED, true, true},
    {SpvOpSGreaterThan, SIGNED, false, false},
    {SpvOpSGreaterThanEqual, SIGNED, false, true},
    {SpvOpULessThan, UNSIGNED, true, false},
    {SpvOpULessThanEqual, UNSIGNED, true, true},
    {SpvOpUGreaterThan, UNSIGNED, false, false},
    {SpvOpUGreaterThanEqual, UNSIGNED, false, true},
    {SpvOpFOrdLessThan, FLOATING, true, false},
    {SpvOpFOrdLessThanEqual, FLOATING, true, true},
    {SpvOpFOrdGreaterThan, FLOATING, false, false},
    {SpvOpFOrdGreaterThanEqual, FLOATING, false, true},
    {SpvOpFUnordLessThan, FLOATING, true, false},
    {SpvOpFUnordLessThanEqual, FLOATING, true, true},
    {SpvOpFUnordGreaterThan, FLOATING, false, false},
    {SpvOpFUnordGreaterThanEqual, FLOATING, false, true},
};

static number_sort sort_of(const sm_module *m, sm_id type)
{
    return sm_op_of(m, type) == SpvOpTypeFloat ? FLOATING
           : sm_is_signed_type(m, type)        ? SIGNED
                                               : UNSIGNED;
}

/* Whether the comparison suits the two constants and gives `value` for them. */
static bool gives(const sm_module *m, const comparison *c, const sm_inst *lhs, const sm_inst *rhs,
                  bool value)
{
    int order =
        sm_compare_numbers(m, lhs->type, sm_constant_bits(m, lhs), sm_constant_bits(m, rhs));
    return c->operands == sort_of(m, lhs->type) &&
           value == (order == 0 ? c->when_equal : (order < 0) == c->when_less);
}

static bool is_float_of_class(const sm_module *m, const sm_inst *constant, sm_float_class class)
{
    return sort_of(m, constant->type) == FLOATING &&
           sm_classify_float(sm_constant_bits(m, constant), sm_bit_width(m, constant->type)) ==
               class;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->id_use_descriptor);
    SM_NEED(use.user && use.user->op != SpvOpVariable,
            "there is no such use, or it is an initializer");
    uint32_t old = sm_op_of(m, t->id_use_descriptor->id_of_interest);
    SM_NEED(old == SpvOpConstantTrue || old == SpvOpConstantFalse,
            "the id is neither true nor false");
    const sm_inst *lhs = sm_def_as(m, t->lhs_id, SpvOpConstant),
                  *rhs = sm_def_as(m, t->rhs_id, SpvOpConstant);
    SM_NEED(lhs && rhs && lhs->type == rhs->type && sm_bit_width(m, lhs->type) >= 32,
            "the operands are not constants of one 32- or 64-bit type");
    SM_NEED(!is_float_of_class(m, lhs, SM_FLOAT_NOT_FINITE) &&
                !is_float_of_class(m, rhs, SM_FLOAT_NOT_FINITE),
            "an operand is not finite");
    bool holds = false;
    for (size_t i = 0; i < SM_COUNT_OF(comparisons); i++)
        holds |= comparisons[i].op == t->opcode &&
                 gives(m, &comparisons[i], lhs, rhs, old == SpvOpConstantTrue);
    SM_NEED(holds, "the comparison does not suit the type, or gives the other value");

    SM_UNSOUND_FOR(sm_why_operand_is_fixed(m, use.user, use.index));
    SM_UNSOUND_IF(is_float_of_class(m, lhs, SM_FLOAT_DENORMAL) ||
                      is_float_of_class(m, rhs, SM_FLOAT_DENORMAL),
                  "a denormal operand may be flushed to zero");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->id_use_descriptor);
    const sm_inst *test =
        sm_insert(m, sm_before(sm_point_of_use(m, use.user, use.index)), t->opcode,
                  sm_type_of(m, t->id_use_descriptor->id_of_interest),
                  t->fresh_id_for_binary_operation, SM_OPERANDS(t->lhs_id, t->rhs_id));
    sm_feed_use(m, use, test);
    if (sm_irrelevance(&s->facts, m, t->lhs_id) || sm_irrelevance(&s->facts, m, t->rhs_id))
        sm_mark_operands(m, test);
}

/* The value of some uniform, of `type` unless that is 0; without any, a small integer. */
static const sm_inst *pick_operand(sm_proposer *p, sm_id type)
{
    const sm_uniform *uniform = sm_pick_uniform(p);
    if (!uniform)
        return sm_def(p->module, sm_supply_index(p, sm_below(p, 8)));
    for (int tries = 0; tries < 16 && type && uniform->type != type; tries++)
        uniform = sm_pick_uniform(p);
    return sm_def(p->module, sm_supply_scalar(p, uniform->type, sm_uniform_value(uniform),
                                              SM_RELEVANT_CONSTANT));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    bool value = sm_chance(p, 50);
    sm_use use = sm_pick_use(p, sm_guard_constant(p->facts, m, value));
    const sm_inst *lhs = use.user ? pick_operand(p, 0) : NULL;
    const sm_inst *rhs = lhs ? pick_operand(p, lhs->type) : NULL;
    if (!rhs)
        return;
    uint32_t op = 0, candidates = 0;
    for (size_t i = 0; i < SM_COUNT_OF(comparisons); i++)
        if (comparisons[i].operands == sort_of(m, lhs->type) &&
            gives(m, &comparisons[i], lhs, rhs, value) && sm_below(p, ++candidates) == 0)
            op = comparisons[i].op;

    sm_id id = sm_fresh(p);
    if (!SM_TRY(p, replace_boolean_constant_with_constant_binary,
                .id_use_descriptor = sm_describe_use(m, use.user, use.index), .lhs_id = lhs->id,
                .rhs_id = rhs->id, .opcode = op, .fresh_id_for_binary_operation = id))
        return;
    /* One opaque operand is enough to keep the compiler from folding the comparison. */
    uint32_t side = sm_below(p, 2);
    sm_obfuscate_number(p, sm_def(m, id), side);
    if (sm_chance(p, 40))
        sm_obfuscate_number(p, sm_def(m, id), 1 - side);
}

SM_DEFINE_KIND(replace_boolean_constant_with_constant_binary,
               .summary = "Replaces true or false with a comparison of two constants",
               .fresh = {SM_FRESH(fresh_id_for_binary_operation)}, .staple = true);
