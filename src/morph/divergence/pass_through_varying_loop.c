/* A loop of n trips, where n differs between invocations, changes the value in a way that is undone
 * after it. The counter is the same in all invocations that are still in the loop, and differs
 * only once they have left, which is what a back end must not forget. */
#include "analysis/cfg.h"
#include "morph/control/loop_depth.h"
#include "morph/divergence/detour.h"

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
    sm_builder b;
    const entry *t;
    sm_id type, value, last, trips, array; /* `last` is the counter in the last trip */
    sm_inst *counter, *carried;            /* the header's phis */
    sm_inst *merge;
} loop;

static sm_id both(loop *l, SpvOp op, sm_id left, sm_id right)
{
    return sm_emit(&l->b, op, l->type, SM_OPERANDS(left, right));
}

static sm_id with(loop *l, SpvOp op, sm_id left, uint32_t number)
{
    return both(l, op, left, sm_declare_number(&l->b, l->type, number));
}

static sm_id compare(loop *l, SpvOp op, sm_id left, sm_id right)
{
    return sm_emit(&l->b, op, sm_declare_bool_type(&l->b), SM_OPERANDS(left, right));
}

static sm_id element(loop *l, sm_id index)
{
    return sm_emit_chain(&l->b, l->type, SM_OPERANDS(l->array, index));
}

/* Only trips whose counter has the parity of the last one count. */
static sm_id work_in_some_trips(loop *l, const sm_inst *body)
{
    sm_builder *b = &l->b;
    sm_id parity = with(l, SpvOpBitwiseAnd, both(l, SpvOpBitwiseXor, l->counter->id, l->last), 1);
    sm_id skips = compare(l, SpvOpINotEqual, parity, sm_declare_number(b, l->type, 0));
    const sm_inst *arm = sm_start_block(b, l->merge);
    sm_id sum = with(l, SpvOpIAdd, l->carried->id, 1);
    const sm_inst *join = sm_start_block(b, l->merge);
    sm_insert(b->m, sm_end_of(body), SpvOpSelectionMerge, 0, 0, SM_OPERANDS(join->id, 0));
    sm_insert(b->m, sm_end_of(body), SpvOpBranchConditional, 0, 0,
              SM_OPERANDS(skips, join->id, arm->id));
    sm_insert(b->m, sm_end_of(arm), SpvOpBranch, 0, 0, SM_OPERANDS(join->id));
    return sm_emit(b, SpvOpPhi, l->type, SM_OPERANDS(l->carried->id, body->id, sum, arm->id));
}

/* Gives what is carried to the next trip. */
static sm_id emit_work(loop *l, const sm_inst *body)
{
    sm_id carried = l->carried->id, counter = l->counter->id;
    switch (l->t->work) {
    case WORK(ADD_CONSTANT):
        return with(l, SpvOpIAdd, carried, l->t->varying->salt);
    case WORK(ADD_COUNTER):
        return both(l, SpvOpIAdd, carried, counter);
    case WORK(KEEP_COUNTER):
        return both(l, SpvOpIAdd, l->value, with(l, SpvOpIMul, counter, 3));
    case WORK(SKIP_TRIPS):
        return work_in_some_trips(l, body);
    default: {
        sm_id pointer = element(l, counter);
        sm_emit(&l->b, SpvOpStore, 0, SM_OPERANDS(pointer, carried));
        return with(l, SpvOpIAdd, carried, 1);
    }
    }
}

static sm_id undo_work(loop *l, sm_id outcome)
{
    switch (l->t->work) {
    case WORK(ADD_CONSTANT):
        return both(l, SpvOpISub, outcome, with(l, SpvOpIMul, l->trips, l->t->varying->salt));
    case WORK(ADD_COUNTER):
        return both(l, SpvOpISub, outcome,
                    with(l, SpvOpShiftRightLogical, both(l, SpvOpIMul, l->trips, l->last), 1));
    case WORK(KEEP_COUNTER):
        return both(l, SpvOpISub, outcome, with(l, SpvOpIMul, l->last, 3));
    case WORK(SKIP_TRIPS):
        outcome = with(l, SpvOpISub, outcome, 1);
        return both(l, SpvOpISub, outcome, with(l, SpvOpShiftRightLogical, l->last, 1));
    default:
        return both(l, SpvOpISub, sm_emit_load(&l->b, element(l, l->last)), l->last);
    }
}

/* Gives what the last trip has left. */
static sm_id emit_loop(loop *l, sm_inst *before)
{
    sm_builder *b = &l->b;
    sm_module *m = b->m;
    sm_id zero = sm_declare_number(b, l->type, 0), exit = l->merge->id, latch = sm_take_id(b);
    const sm_inst *header = sm_start_block(b, l->merge);
    sm_set_arg(m, sm_terminator(m, before), 0, header->id);
    l->counter =
        sm_def(m, sm_emit(b, SpvOpPhi, l->type, SM_OPERANDS(zero, before->id, zero, latch)));
    l->carried =
        sm_def(m, sm_emit(b, SpvOpPhi, l->type, SM_OPERANDS(l->value, before->id, zero, latch)));
    SpvOp less = sm_is_signed_type(m, l->type) ? SpvOpSLessThan : SpvOpULessThan;
    sm_id stays = l->t->test == TEST(AT_TOP) ? compare(l, less, l->counter->id, l->trips) : 0;
    sm_emit(b, SpvOpLoopMerge, 0, SM_OPERANDS(exit, latch, SpvLoopControlMaskNone));

    const sm_inst *body = sm_start_block(b, l->merge);
    sm_insert(m, sm_end_of(header), stays ? SpvOpBranchConditional : SpvOpBranch, 0, 0,
              stays ? SM_OPERANDS(stays, body->id, exit) : SM_OPERANDS(body->id));
    sm_id outcome = emit_work(l, body);
    if (l->t->test == TEST(IN_BODY))
        sm_emit(b, SpvOpBranchConditional, 0,
                SM_OPERANDS(compare(l, SpvOpIEqual, l->counter->id, l->last), exit, latch));
    else
        sm_emit(b, SpvOpBranch, 0, SM_OPERANDS(latch));

    b->place = sm_end_of(sm_insert(m, sm_before(l->merge), SpvOpLabel, 0, latch, SM_NO_OPERANDS));
    sm_id next = with(l, SpvOpIAdd, l->counter->id, 1);
    if (l->t->test == TEST(AT_BOTTOM))
        sm_emit(b, SpvOpBranchConditional, 0,
                SM_OPERANDS(compare(l, SpvOpULessThan, next, l->trips), header->id, exit));
    else
        sm_emit(b, SpvOpBranch, 0, SM_OPERANDS(header->id));
    sm_set_arg(m, l->counter, 2, next);
    sm_set_arg(m, l->carried, 2, outcome);
    return stays ? l->carried->id : outcome;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_inst *point = sm_point_for_use(m, use), *before = sm_at(m, point->parent);
    loop l = {sm_start_building(s, t->fresh_ids, point), t, .value = t->use->id_of_interest};
    sm_builder *b = &l.b;
    l.type = sm_type_of(m, l.value);
    sm_id choice = sm_emit_choice(b, t->varying, sm_emit_varying(b, t->varying), t->most_trips);
    l.last = sm_emit_bitcast(b, l.type, choice);
    l.trips = with(&l, SpvOpIAdd, l.last, 1);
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
