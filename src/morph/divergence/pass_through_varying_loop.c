/* A loop of n trips, where n differs between invocations, changes the value in a way that is undone
 * after it. The counter is the same in all invocations that are still in the loop, and differs
 * only once they have left, which is what a back end must not forget. */
#include "analysis/cfg.h"
#include "morph/blocks.h"
#include "morph/control/loop_depth.h"
#include "morph/divergence/varying.h"

typedef Sm__PassThroughVaryingLoop entry;

#define WORK(name) SM__PASS_THROUGH_VARYING_LOOP__WORK__##name
#define TEST(name) SM__PASS_THROUGH_VARYING_LOOP__TEST__##name

enum {
    MOST_TRIPS = 8,
    DEEPEST_PROPOSED = 3,
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE + 44,
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_NEED(t->most_trips >= 2 && t->most_trips <= MOST_TRIPS &&
                (uint32_t)t->work <= WORK(FILL_ARRAY) && (uint32_t)t->test <= TEST(IN_BODY),
            "the trips are not from 2 to 8, or the shape is unknown");
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    SM_NEED(sm_is_int32_type(m, sm_type_of(m, t->use->id_of_interest)), "the value is no word");
    SM_INAPPLICABLE_FOR(sm_why_not_diverge(s, t->varying, sm_point_for_use(m, use)));
    return SM_ALL_FINE;
}

typedef struct {
    sm_flow_builder f;
    const entry *t;
    sm_id type, value, last, trips, array; /* `last` is the counter in the last trip */
    sm_id counter, carried;                /* the header's phis */
    sm_inst *latch, *merge;
} loop;

/* The phi is made last, so sm_emit_binary could not look up its type. */
static sm_id add_to_carried(loop *l, sm_id addend)
{
    return sm_emit(&l->f.b, SpvOpIAdd, l->type, SM_OPERANDS(l->carried, addend));
}

static sm_id element(loop *l, sm_id index)
{
    return sm_emit_chain(&l->f.b, l->type, SM_OPERANDS(l->array, index));
}

/* Only trips whose counter has the parity of the last one count. */
static sm_id work_in_some_trips(loop *l, const sm_inst *body)
{
    sm_flow_builder *f = &l->f;
    sm_builder *b = &f->b;
    sm_id difference = sm_emit_binary(b, SpvOpBitwiseXor, l->counter, l->last);
    sm_id parity = sm_emit_with_number(b, SpvOpBitwiseAnd, difference, 1);
    sm_id skips = sm_emit_comparison(b, SpvOpINotEqual, parity, sm_declare_number(b, l->type, 0));
    sm_id arm = sm_take_id(b), join = sm_take_id(b);
    sm_emit_selection_merge(f, join);
    sm_emit_fork(f, skips, join, arm);
    sm_begin_block(f, sm_before(l->latch), arm);
    sm_id sum = add_to_carried(l, sm_declare_number(b, l->type, 1));
    sm_emit_jump(f, join);
    sm_begin_block(f, sm_before(l->latch), join);
    return sm_emit(b, SpvOpPhi, l->type, SM_OPERANDS(l->carried, body->id, sum, arm));
}

/* Gives what is carried to the next trip. */
static sm_id emit_work(loop *l, const sm_inst *body)
{
    sm_builder *b = &l->f.b;
    switch (l->t->work) {
    case WORK(ADD_CONSTANT):
        return add_to_carried(l, sm_declare_number(b, l->type, l->t->varying->salt));
    case WORK(ADD_COUNTER):
        return add_to_carried(l, l->counter);
    case WORK(KEEP_COUNTER):
        return sm_emit_binary(b, SpvOpIAdd, l->value,
                              sm_emit_with_number(b, SpvOpIMul, l->counter, 3));
    case WORK(SKIP_TRIPS):
        return work_in_some_trips(l, body);
    default:
        sm_emit_store(b, element(l, l->counter), l->carried);
        return add_to_carried(l, sm_declare_number(b, l->type, 1));
    }
}

static sm_id undo_work(loop *l, sm_id outcome)
{
    sm_builder *b = &l->f.b;
    sm_id added;
    switch (l->t->work) {
    case WORK(ADD_CONSTANT):
        added = sm_emit_with_number(b, SpvOpIMul, l->trips, l->t->varying->salt);
        break;
    case WORK(ADD_COUNTER):
        added = sm_emit_binary(b, SpvOpIMul, l->trips, l->last);
        added = sm_emit_with_number(b, SpvOpShiftRightLogical, added, 1);
        break;
    case WORK(KEEP_COUNTER):
        added = sm_emit_with_number(b, SpvOpIMul, l->last, 3);
        break;
    case WORK(SKIP_TRIPS):
        outcome = sm_emit_with_number(b, SpvOpISub, outcome, 1);
        added = sm_emit_with_number(b, SpvOpShiftRightLogical, l->last, 1);
        break;
    default:
        outcome = sm_emit_load(b, element(l, l->last));
        added = l->last;
    }
    return sm_emit_binary(b, SpvOpISub, outcome, added);
}

/* Gives what the last trip has left. */
static sm_id emit_loop(loop *l, const sm_inst *before)
{
    sm_flow_builder *f = &l->f;
    sm_builder *b = &f->b;
    const sm_inst *header = sm_begin_new_block(f, sm_before(l->merge));
    sm_retarget(b->m, sm_terminator(b->m, before), l->merge->id, header->id);
    l->latch = sm_begin_new_block(f, sm_before(l->merge));
    sm_id exit = l->merge->id, latch = l->latch->id;
    sm_counter counter = sm_emit_counter(b, l->type, header, before->id, latch);
    l->counter = counter.now;
    l->carried = sm_take_id(b);
    if (l->t->test == TEST(AT_BOTTOM))
        sm_emit_fork(f, sm_emit_comparison(b, SpvOpULessThan, counter.next, l->trips), header->id,
                     exit);
    else
        sm_emit_jump(f, header->id);

    const sm_inst *body = sm_begin_new_block(f, sm_before(l->latch));
    sm_id outcome = emit_work(l, body);
    if (l->t->test == TEST(IN_BODY))
        sm_emit_fork(f, sm_emit_comparison(b, SpvOpIEqual, l->counter, l->last), exit, latch);
    else
        sm_emit_jump(f, latch);

    b->place = sm_end_of(header);
    sm_insert(b->m, b->place, SpvOpPhi, l->type, l->carried,
              SM_OPERANDS(l->value, before->id, outcome, latch));
    SpvOp less = sm_is_signed_type(b->m, l->type) ? SpvOpSLessThan : SpvOpULessThan;
    sm_id stays =
        l->t->test == TEST(AT_TOP) ? sm_emit_comparison(b, less, l->counter, l->trips) : 0;
    sm_emit_loop_merge(f, exit, latch);
    if (stays)
        sm_emit_fork(f, stays, body->id, exit);
    else
        sm_emit_jump(f, body->id);
    return stays ? l->carried : outcome;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_inst *point = sm_point_for_use(m, use), *before = sm_at(m, point->parent);
    loop l = {sm_start_flow_before(s, t->fresh_ids, point), t, .value = t->use->id_of_interest};
    sm_builder *b = &l.f.b;
    l.type = sm_type_of(m, l.value);
    sm_id choice = sm_emit_choice(b, t->varying, sm_emit_varying(b, t->varying), t->most_trips);
    l.last = sm_emit_bitcast(b, l.type, choice);
    l.trips = sm_emit_with_number(b, SpvOpIAdd, l.last, 1);
    if (t->work == WORK(FILL_ARRAY)) {
        sm_id length = sm_declare_word(b, t->most_trips);
        sm_id array = sm_declare_once(b, SpvOpTypeArray, 0, SM_OPERANDS(l.type, length));
        l.array = sm_new_local_variable(b, sm_function_of(m, before), array, 0);
    }
    l.merge = sm_split_before(s, b, point);
    sm_id outcome = emit_loop(&l, before);
    b->place = sm_before(point);
    sm_set_arg(m, use.user, use.index, undo_work(&l, outcome));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_word, 0);
    const sm_inst *point = use.user ? sm_point_for_use(m, use) : NULL;
    if (!point ||
        sm_loop_depth(p->state, sm_at(m, point->parent), DEEPEST_PROPOSED) == DEEPEST_PROPOSED)
        return;
    entry t = {.use = sm_describe_use(m, use.user, use.index),
               .varying = sm_draw_varying(p, point)};
    t.most_trips = sm_between(p, 2, sm_chance(p, 70) ? 4 : MOST_TRIPS);
    t.work = sm_below(p, WORK(FILL_ARRAY) + 1);
    t.test = sm_below(p, TEST(IN_BODY) + 1);
    t.fresh_ids = sm_fresh_range(p, IDS);
    sm_try(p, SM_KIND_pass_through_varying_loop, &t.base);
}

SM_DEFINE_KIND(
    pass_through_varying_loop,
    .summary = "Carries an integer through a loop whose trips differ between invocations",
    SM_FRESH_RANGE, .staple = true, .suits_wgsl = true,
    .next = {SM_KIND_replace_boolean_with_varying_condition});
