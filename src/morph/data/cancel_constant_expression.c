#include "morph/data/expression.h"
#include "morph/data/operand.h"

typedef Sm__CancelConstantExpression entry;

static uint32_t ids_needed(sm_expression expression, uint32_t lanes)
{
    return SM_IDS_OF_WRITER + SM_IDS_OF_CANCELLING + 2 * (lanes + 1) +
           sm_ids_of_expression(expression, lanes);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_INAPPLICABLE_FOR(sm_why_not_reroute_lanes(s, sm_resolve_use(m, t->use)));
    SM_INAPPLICABLE_FOR(sm_why_not_expression(SM_EXPRESSION_OF(t)));
    uint32_t lanes = sm_lane_count(m, sm_type_of(m, t->use->id_of_interest));
    SM_NEED_IDS(t, ids_needed(SM_EXPRESSION_OF(t), lanes));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest;
    sm_formula_writer w = sm_writer_for(&b, sm_type_of(m, value));
    sm_lanes start = sm_lanes_of(SM_LIST_OF(t, start));
    sm_id computed = sm_write_expression(&w, SM_EXPRESSION_OF(t), sm_write_words(&w, start));
    sm_id expected = sm_write_words(&w, sm_evaluate_expression(SM_EXPRESSION_OF(t), start));
    sm_set_arg(m, use.user, use.index, sm_write_cancelling(&w, value, computed, expected));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_lanewise, 0);
    if (!use.user)
        return;
    uint32_t lanes = sm_lane_count(m, sm_type_at_use(m, use));
    sm_expression expression = sm_draw_expression(p, lanes, false);
    SM_TRY(p, cancel_constant_expression, .use = sm_describe_use(m, use.user, use.index),
           .n_start = lanes, .start = sm_draw_start(p, lanes), .n_steps = expression.count,
           .steps = expression.steps,
           .fresh_ids = sm_fresh_range(p, ids_needed(expression, lanes)));
}

SM_DEFINE_KIND(cancel_constant_expression,
               .summary = "Makes an operand depend on an expression of edge constants having its "
                          "true value",
               SM_FRESH_RANGE);
