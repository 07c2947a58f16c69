#include <assert.h>

#include "analysis/flow_edit.h"
#include "morph/blocks.h"
#include "morph/control/loop_depth.h"
#include "morph/divergence/varying.h"
#include "morph/hazards.h"

typedef Sm__PassThroughRotatingPhis entry;

enum {
    MOST_PHIS = 4,
    MOST_ROTATIONS = 16,
    MOST_LOOPS_AROUND = 3,
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE + SM_IDS_OF_COUNTER + 2 * MOST_PHIS + 11,
};

static const char *why_not_diverge(sm_state *s, const Sm__Varying *varying, const sm_inst *point)
{
    if (!varying)
        return NULL;
    return sm_may_notice_divergence(&s->module) ? "invocations have to stay together"
                                                : sm_why_not_vary(s, varying, point);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    const sm_inst *point = sm_point_for_use(m, use);
    SM_INAPPLICABLE_FOR(sm_why_not_split(m, point));
    SM_NEED(t->n_other_id && t->n_other_id < MOST_PHIS && t->rotations <= MOST_ROTATIONS,
            "there must be 1 to 3 other values, and at most 16 rotations");
    for (size_t i = 0; i < t->n_other_id; i++)
        SM_NEED(!t->other_id[i] ||
                    (sm_type_of(m, t->other_id[i]) == sm_type_of(m, t->use->id_of_interest) &&
                     sm_is_available_before(m, t->other_id[i], point)),
                "another value is of another type, or is not available");
    SM_INAPPLICABLE_FOR(why_not_diverge(s, t->varying, point));
    return SM_ALL_FINE;
}

static sm_id emit_rotations(sm_builder *b, const entry *t)
{
    sm_id rotations = sm_declare_word(b, t->rotations), word = sm_type_of(b->m, rotations);
    if (!t->varying)
        return rotations;
    sm_id rounds = sm_emit_choice(b, t->varying, sm_emit_varying(b, t->varying), 2);
    sm_id round = sm_declare_word(b, (uint32_t)t->n_other_id + 1);
    sm_id more = sm_emit(b, SpvOpIMul, word, SM_OPERANDS(rounds, round));
    return sm_emit(b, SpvOpIAdd, word, SM_OPERANDS(rotations, more));
}

/* Each phi takes over from the one before it. Copying them one by one, or ahead of the test, as a
 * compiler may when it leaves SSA form, loses the value. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_inst *point = sm_point_for_use(m, use);
    const sm_inst *before = sm_at(m, point->parent);
    sm_builder b = sm_start_building(s, t->fresh_ids, NULL);
    b.place = sm_before(point);
    sm_id rotations = emit_rotations(&b, t);
    sm_inst *after = sm_split_before(s, &b, point);
    sm_new_loop loop = {.header = sm_take_id(&b), .condition = rotations};
    loop.latch = t->is_single_block ? loop.header : sm_take_id(&b);
    const sm_inst *latch = sm_add_loop_before(m, after, loop), *header = sm_def(m, loop.header);
    sm_add_claim(&s->facts, m, SM_DEAD, loop.header, sm_deadness_at(&s->facts, m, point));
    sm_add_claim(&s->facts, m, SM_DEAD, loop.latch, sm_deadness_at(&s->facts, m, point));
    b.place = sm_before(sm_block_tail(m, latch));
    sm_counter done = sm_emit_counter(&b, sm_type_of(m, rotations), header, before->id, loop.latch);
    sm_set_arg(m, sm_terminator(m, latch), 0,
               sm_emit_comparison(&b, SpvOpULessThan, done.now, rotations));

    uint32_t count = (uint32_t)t->n_other_id + 1;
    assert(count >= 2 && count <= MOST_PHIS);
    sm_id type = sm_type_of(m, t->use->id_of_interest), phis[MOST_PHIS] = {0};
    for (uint32_t i = 0; i < count; i++)
        phis[i] = sm_take_id(&b);
    for (uint32_t i = 0; i < count; i++) {
        sm_id initial = i ? t->other_id[i - 1] : t->use->id_of_interest;
        initial = initial ? initial : sm_declare_null(&b, type);
        sm_insert(m, sm_before(sm_def(m, done.now)), SpvOpPhi, type, phis[i],
                  SM_OPERANDS(initial, before->id, phis[(i + count - 1) % count], loop.latch));
    }
    sm_set_arg(m, use.user, use.index, phis[t->rotations % count]);
}

static bool is_small_value(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return value->parent != SM_GLOBALS && sm_type_summary(m, value->type).leaves <= SM_MOST_LEAVES;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, is_small_value, 0);
    const sm_inst *point = use.user ? sm_point_for_use(m, use) : NULL;
    if (!point || sm_why_not_split(m, point) ||
        sm_loop_depth(p->state, sm_at(m, point->parent), MOST_LOOPS_AROUND) == MOST_LOOPS_AROUND)
        return;
    uint32_t count = sm_between(p, 1, MOST_PHIS - 1), *others = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++) {
        const sm_inst *other =
            sm_pick_of_type(p, point, sm_type_of(m, sm_arg(m, use.user, use.index)));
        others[i] = other && other->id != sm_arg(m, use.user, use.index) ? other->id : 0;
    }
    Sm__Varying *varying = !p->for_wgsl && sm_chance(p, 50) ? sm_draw_varying(p, point) : NULL;
    uint32_t rotations = sm_between(p, 1, 4);
    bool is_single_block = sm_chance(p, 50);
    SM_TRY(p, pass_through_rotating_phis, .use = sm_describe_use(m, use.user, use.index),
           .n_other_id = count, .other_id = others, .rotations = rotations,
           .is_single_block = is_single_block,
           .varying = why_not_diverge(p->state, varying, point) ? NULL : varying,
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(pass_through_rotating_phis,
               .summary = "Sends an operand round a loop whose phis swap or rotate their values",
               SM_FRESH_RANGE,
               .next = {SM_KIND_set_loop_control, SM_KIND_unroll_loop, SM_KIND_peel_loop},
               .suits_wgsl = true);
