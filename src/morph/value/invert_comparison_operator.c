#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/rewrite.h"

typedef Sm__InvertComparisonOperator entry;

/* In pairs of opposites. */
static const uint32_t comparisons[] = {
    // clang-format off
    SpvOpIEqual, SpvOpINotEqual,
    SpvOpSLessThan, SpvOpSGreaterThanEqual,
    SpvOpSGreaterThan, SpvOpSLessThanEqual,
    SpvOpULessThan, SpvOpUGreaterThanEqual,
    SpvOpUGreaterThan, SpvOpULessThanEqual,
    SpvOpFOrdEqual, SpvOpFUnordNotEqual,
    SpvOpFOrdNotEqual, SpvOpFUnordEqual,
    SpvOpFOrdLessThan, SpvOpFUnordGreaterThanEqual,
    SpvOpFOrdGreaterThan, SpvOpFUnordLessThanEqual,
    SpvOpFOrdLessThanEqual, SpvOpFUnordGreaterThan,
    SpvOpFOrdGreaterThanEqual, SpvOpFUnordLessThan,
    // clang-format on
};

static uint32_t opposite_of(uint32_t op)
{
    for (size_t i = 0; i < SM_COUNT_OF(comparisons); i++)
        if (comparisons[i] == op)
            return comparisons[i ^ 1];
    return 0;
}

/* Exact even for a NaN where the module asks for those to be preserved. Where it does not, Vulkan
 * already lets the input's comparison of one go either way. */
static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    SM_NEED(opposite_of(sm_op_of(m, t->operator_id)), "the id is not a comparison");

    SM_UNSOUND_IF(sm_needs_its_decorations(m, t->operator_id),
                  "its decorations would pass to the negation");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *old = sm_def(m, t->operator_id);
    sm_inst *opposite = sm_insert(m, sm_before(old), opposite_of(old->op), old->type, t->fresh_id,
                                  (sm_operands){sm_args(m, old), old->arg_count});
    sm_take_line(m, opposite, old);
    sm_take_line(m, old, NULL);
    sm_rewrite_as_last_step(m, opposite, old, SpvOpLogicalNot, SM_OPERANDS(t->fresh_id));
}

static void propose(sm_proposer *p)
{
    const sm_inst *inst = sm_pick_with(p, SM_ARRAY(comparisons));
    if (inst)
        SM_TRY(p, invert_comparison_operator, .operator_id = inst->id, .fresh_id = sm_fresh(p));
}

SM_DEFINE_KIND(invert_comparison_operator,
               .summary = "Turns a comparison into the negation of its opposite",
               .fresh = {SM_FRESH(fresh_id)});
