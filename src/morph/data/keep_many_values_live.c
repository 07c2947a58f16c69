/* A chain of words is made early, by steps that can be undone. At the use it is walked backwards
 * from a hidden copy of its last link, and each link is compared: so all must last until then. */
#include "analysis/flow.h"
#include "morph/control/loop_depth.h"
#include "morph/data/expression.h"
#include "morph/data/operand.h"
#include "morph/divergence/varying.h"

typedef Sm__KeepManyValuesLive entry;

enum {
    MOST_VALUES = 128,
    MOST_STEPS_BACK = 6,
    FACTOR = 0x2545f491,
    PATTERN = 0x5bd1e995,
};

static uint32_t ids_needed(uint32_t count)
{
    return SM_IDS_OF_HIDDEN_ZERO + SM_IDS_OF_WRITER + SM_IDS_OF_CANCELLING + 8 + 4 * count;
}

static bool comes_first(sm_module *m, const sm_inst *early, const sm_inst *late)
{
    return early->parent == late->parent
               ? early->order <= late->order
               : sm_dominates(m, sm_block_of(m, early), sm_block_of(m, late));
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute_lanes(s, use));
    SM_NEED(t->count && t->count <= MOST_VALUES, "there are no values, or too many");
    SM_NEED_IDS(t, ids_needed(t->count));
    const sm_inst *early = sm_resolve(m, t->derive_before);
    SM_NEED(early && sm_can_insert_before(m, early) &&
                comes_first(m, early, sm_point_for_use(m, use)),
            "the values would not be available at the use");
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, early));
    return SM_ALL_FINE;
}

static sm_id step(sm_builder *b, uint32_t link, sm_id from, sm_id factor, sm_id pattern)
{
    return link % 2 ? sm_emit_binary(b, SpvOpIMul, from, factor)
                    : sm_emit_binary(b, SpvOpBitwiseXor, from, pattern);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_resolve(m, t->derive_before));
    sm_id links[MOST_VALUES + 1] = {sm_emit_varying(&b, t->varying)};
    sm_id word = sm_type_of(m, links[0]);
    sm_id factor = sm_declare_number(&b, word, FACTOR);
    sm_id inverse = sm_declare_number(&b, word, sm_inverse_of_odd(FACTOR));
    sm_id pattern = sm_declare_number(&b, word, PATTERN);
    for (uint32_t i = 1; i <= t->count; i++)
        links[i] = step(&b, i, links[i - 1], factor, pattern);

    const sm_inst *point = sm_point_for_use(m, use);
    b.place = sm_before(point);
    b.line = point->line;
    sm_id errors = sm_emit_zero(s, &b, t->varying, links[0]);
    sm_id walked = sm_emit(&b, SpvOpIAdd, word, SM_OPERANDS(links[t->count], errors));
    for (uint32_t i = t->count; i; i--) {
        walked = step(&b, i, walked, inverse, pattern);
        sm_id error = sm_emit(&b, SpvOpISub, word, SM_OPERANDS(walked, links[i - 1]));
        errors = sm_emit(&b, SpvOpBitwiseOr, word, SM_OPERANDS(errors, error));
    }
    sm_id value = t->use->id_of_interest;
    sm_formula_writer w = {.b = &b, .lanes = sm_lane_count(m, sm_type_of(m, value))};
    errors = sm_emit_splat(&b, errors, sm_writer_word_type(&w));
    sm_id none = sm_declare_number(&b, sm_writer_word_type(&w), 0);
    sm_set_arg(m, use.user, use.index, sm_write_cancelling(&w, value, errors, none));
}

static const sm_inst *pick_earlier_point(sm_proposer *p, const sm_inst *late)
{
    sm_module *m = p->module;
    const sm_inst *block = sm_block_of(m, late);
    for (uint32_t i = sm_between(p, 1, MOST_STEPS_BACK); i && sm_immediate_dominator(m, block); i--)
        block = sm_immediate_dominator(m, block);
    return block->self == late->parent ? sm_body_start(m, block) : sm_block_tail(m, block);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_lanewise, 0);
    if (!use.user)
        return;
    const sm_inst *late = sm_point_for_use(m, use), *early = pick_earlier_point(p, late);
    Sm__Varying *varying = sm_draw_varying(p, early);
    if (!varying || sm_loop_depth(p->state, sm_block_of(m, late), 2) >= 2 ||
        sm_loop_depth(p->state, sm_block_of(m, early), 2) >= 2)
        return;
    uint32_t count = sm_between(p, 12, sm_chance(p, 85) ? 36 : 80);
    SM_TRY(p, keep_many_values_live, .use = sm_describe_use(m, use.user, use.index),
           .derive_before = sm_describe(m, early), .varying = varying, .count = count,
           .fresh_ids = sm_fresh_range(p, ids_needed(count)));
}

SM_DEFINE_KIND(keep_many_values_live,
               .summary = "Derives dozens of values early, and needs them all at a later use",
               SM_FRESH_RANGE);
