/* A compiler can fold the first twin by its constants, but not the second, whose constants are
 * hidden behind a varying zero. */
#include "morph/data/expression.h"
#include "morph/data/operand.h"
#include "morph/divergence/varying.h"

typedef Sm__CancelTwinExpressions entry;

static uint32_t ids_needed(sm_expression expression, uint32_t lanes)
{
    return SM_IDS_OF_HIDDEN_ZERO + SM_IDS_OF_WRITER + SM_IDS_OF_CANCELLING + 6 +
           2 * sm_ids_of_expression(expression, lanes);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute_lanes(s, use));
    SM_INAPPLICABLE_FOR(sm_why_not_expression(SM_EXPRESSION_OF(t)));
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, sm_point_for_use(m, use)));
    uint32_t lanes = sm_lane_count(m, sm_type_of(m, t->use->id_of_interest));
    SM_NEED_IDS(t, ids_needed(SM_EXPRESSION_OF(t), lanes));
    return SM_ALL_FINE;
}

static sm_id spread(sm_formula_writer *w, sm_id word)
{
    sm_id type = sm_writer_word_type(w);
    return sm_emit_splat(w->b, sm_emit_bitcast(w->b, sm_component_type(w->b->m, type), word), type);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    const sm_inst *value = sm_def(m, t->use->id_of_interest);
    sm_formula_writer w = sm_writer_for(&b, value->type);
    sm_id word = sm_emit_varying(&b, t->varying);
    bool is_computed = sm_has_components(m, value, SpvOpTypeInt) && value->parent != SM_GLOBALS;
    sm_id start = is_computed ? value->id : spread(&w, word);
    sm_id open = sm_write_expression(&w, SM_EXPRESSION_OF(t), start);

    w.zero = sm_emit_zero(s, &b, t->varying, word);
    w.zeros = spread(&w, w.zero);
    start = sm_emit(&b, SpvOpBitwiseXor, sm_writer_word_type(&w), SM_OPERANDS(start, w.zeros));
    sm_id hidden = sm_write_expression(&w, SM_EXPRESSION_OF(t), start);
    sm_set_arg(m, use.user, use.index, sm_write_cancelling(&w, value->id, open, hidden));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_lanewise, 0);
    Sm__Varying *varying = use.user ? sm_draw_varying(p, sm_point_for_use(m, use)) : NULL;
    if (!varying)
        return;
    uint32_t lanes = sm_lane_count(m, sm_type_at_use(m, use));
    sm_expression expression = sm_draw_expression(p, lanes, false);
    SM_TRY(p, cancel_twin_expressions, .use = sm_describe_use(m, use.user, use.index),
           .n_steps = expression.count, .steps = expression.steps, .varying = varying,
           .fresh_ids = sm_fresh_range(p, ids_needed(expression, lanes)));
}

SM_DEFINE_KIND(cancel_twin_expressions,
               .summary = "Makes an operand depend on an integer expression agreeing with a twin "
                          "whose constants are hidden",
               SM_FRESH_RANGE);
