/* The new constants have no SpecId, so no host can change them. */
#include "morph/data/expression.h"
#include "morph/data/operand.h"

typedef Sm__SpecializeConstant entry;

enum {
    IDS_OF_MOVING_LANES = 5
};

static uint32_t ids_needed(sm_expression expression, uint32_t lanes)
{
    return SM_IDS_OF_WRITER + SM_IDS_OF_CANCELLING + IDS_OF_MOVING_LANES + 2 * (lanes + 1) +
           sm_ids_of_expression(expression, lanes);
}

/* Selecting among narrow or wide numbers is left out, since few hosts take such constants. */
static bool is_suitable_constant(sm_module *m, const sm_inst *value, uint32_t unused)
{
    return sm_is_lanewise(m, value, unused) && sm_is_plain_constant(m, value->id) &&
           sm_has_components(m, value, sm_component_op(m, value->type));
}

/* To Vulkan an OpSpecConstantOp is no bit-preserving operation, even if it only selects. */
static bool survives_selection(const sm_module *m, const sm_inst *constant)
{
    for (uint32_t i = 0; constant->op == SpvOpConstantComposite && i < constant->arg_count; i++)
        if (!survives_selection(m, sm_def(m, sm_arg(m, constant, i))))
            return false;
    if (constant->op != SpvOpConstant || sm_op_of(m, constant->type) != SpvOpTypeFloat)
        return true;
    uint64_t bits = sm_constant_bits(m, constant);
    return !bits || sm_classify_float(bits, 32) == SM_FLOAT_NORMAL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_INAPPLICABLE_FOR(sm_why_not_reroute_lanes(s, sm_resolve_use(m, t->use)));
    const sm_inst *value = sm_def(m, t->use->id_of_interest);
    SM_NEED(is_suitable_constant(m, value, 0), "the operand is no constant of 32 bits or Boolean");
    SM_NEED(survives_selection(m, value), "OpSpecConstantOp need not keep such a float");
    SM_INAPPLICABLE_FOR(sm_why_not_expression(SM_EXPRESSION_OF(t)));
    SM_NEED(sm_expression_can_specialize(SM_EXPRESSION_OF(t)), "OpSpecConstantOp lacks a step");
    SM_NEED_IDS(t, ids_needed(SM_EXPRESSION_OF(t), sm_lane_count(m, value->type)));
    return SM_ALL_FINE;
}

/* A scalar goes through a vector; a vector has its first lane taken out by way of a shuffle. */
static sm_id move_lanes(sm_formula_writer *w, sm_id words, sm_id other)
{
    sm_id type = sm_writer_word_type(w), scalar = sm_component_type(w->b->m, type);
    sm_id pair_type = sm_declare_vector_type(w->b, scalar, 2), pair;
    if (w->lanes == 1)
        pair =
            sm_new_global(w->b, SpvOpSpecConstantComposite, pair_type, SM_OPERANDS(other, words));
    else
        pair =
            sm_write_op(w, SpvOpVectorShuffle, pair_type, SM_OPERANDS(other, words, 1, w->lanes));
    sm_id lane = sm_write_op(w, SpvOpCompositeExtract, scalar, SM_OPERANDS(pair, 1));
    return w->lanes == 1 ? lane
                         : sm_write_op(w, SpvOpCompositeInsert, type, SM_OPERANDS(lane, words, 0));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, NULL);
    sm_id value = t->use->id_of_interest;
    sm_formula_writer w = sm_writer_for(&b, sm_type_of(m, value));
    w.specializes = true;
    w.has_spec_leaves = !t->has_plain_leaves;
    sm_lanes start = sm_lanes_of(SM_LIST_OF(t, start));
    sm_id first = sm_write_words(&w, start);
    sm_id computed = sm_write_expression(&w, SM_EXPRESSION_OF(t), first);
    if (t->moves_lanes)
        computed = move_lanes(&w, computed, first);
    sm_id expected = sm_write_words(&w, sm_evaluate_expression(SM_EXPRESSION_OF(t), start));
    sm_set_arg(m, use.user, use.index, sm_write_cancelling(&w, value, computed, expected));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, is_suitable_constant, 0);
    if (!use.user)
        return;
    uint32_t lanes = sm_lane_count(m, sm_type_at_use(m, use));
    sm_expression expression = sm_draw_expression(p, lanes, true);
    bool has_plain_leaves = sm_chance(p, 40), moves_lanes = sm_chance(p, 25);
    SM_TRY(p, specialize_constant, .use = sm_describe_use(m, use.user, use.index), .n_start = lanes,
           .start = sm_draw_start(p, lanes), .n_steps = expression.count, .steps = expression.steps,
           .has_plain_leaves = has_plain_leaves, .moves_lanes = moves_lanes,
           .fresh_ids = sm_fresh_range(p, ids_needed(expression, lanes)));
}

SM_DEFINE_KIND(specialize_constant,
               .summary = "Replaces a constant with a tree of specialization constants",
               SM_FRESH_RANGE);
