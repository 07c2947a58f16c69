#include "morph/loops/span.h"

typedef Sm__WrapInOneTripLoop entry;

#define SHAPE(name) SM__WRAP_IN_ONE_TRIP_LOOP__SHAPE__##name

enum {
    SHAPE_COUNT = SHAPE(DEFAULT_ONLY_SWITCH) + 1,
    IDS = SM_IDS_OF_SPAN + SM_IDS_OF_HIDDEN_ZERO + SM_IDS_OF_COUNTER + 6,
};

/* Only a test at the top lets control pass the code by, as far as dominance goes. */
static sm_inst_list carried_values(sm_module *m, uint32_t shape, const sm_part *span)
{
    return shape == SHAPE(COUNTED_AT_TOP) ? sm_part_outputs(m, span) : (sm_inst_list){0};
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_resolve(m, t->first), *end = sm_resolve(m, t->end);
    sm_part span;
    SM_NEED((uint32_t)t->shape < SHAPE_COUNT, "there is no such shape");
    SM_INAPPLICABLE_FOR(sm_find_span(m, first, end, &span));
    SM_NEED(t->shape != SHAPE(SINGLE_BLOCK) || first->parent == end->parent,
            "the code is not within one block");
    SM_NEED(t->shape != SHAPE(IN_CONTINUE_CONSTRUCT) || !sm_part_has_dead_end(&span),
            "a continue construct cannot leave the function");
    sm_inst_list carried = carried_values(m, t->shape, &span);
    SM_INAPPLICABLE_FOR(sm_why_not_carry(m, carried, sm_at(m, end->parent)));
    SM_INAPPLICABLE_FOR(sm_why_not_steer(s, &span, t->varying, first));
    SM_NEED_IDS(t, IDS + 2 * carried.count);
    return SM_ALL_FINE;
}

static sm_id emit_false(sm_builder *b, const entry *t, sm_id zero)
{
    return t->varying ? sm_emit_comparison(b, SpvOpINotEqual, zero, sm_declare_word(b, 0))
                      : sm_declare_truth(b, false);
}

static void make_single_block(sm_flow_builder *f, const entry *t, sm_span_blocks at, sm_id zero)
{
    sm_emit_jump(f, at.first->id);
    sm_reopen_block(f, at.last);
    sm_id never = emit_false(&f->b, t, zero);
    sm_emit_loop_merge(f, at.after->id, at.first->id);
    sm_emit_guard(f, never, at.first->id, at.after->id);
}

static void make_switch(sm_flow_builder *f, sm_span_blocks at, sm_id zero)
{
    sm_emit_selection_merge(f, at.after->id);
    sm_emit(&f->b, SpvOpSwitch, 0, SM_OPERANDS(zero, at.first->id));
}

/* Gives the loop a header and a latch. Both are empty, and code goes to the latch. */
static sm_inst *add_header_and_latch(sm_flow_builder *f, sm_span_blocks at, sm_inst **latch)
{
    sm_id label = sm_take_id(&f->b);
    sm_emit_jump(f, label);
    sm_inst *header = sm_begin_block(f, sm_before(at.first), label);
    *latch = sm_begin_new_block(f, sm_before(at.after));
    return header;
}

static void make_tested_at_bottom(sm_flow_builder *f, const entry *t, sm_span_blocks at, sm_id zero)
{
    sm_builder *b = &f->b;
    sm_inst *latch, *header = add_header_and_latch(f, at, &latch);
    if (t->shape == SHAPE(BREAK_AT_END)) {
        sm_emit_jump(f, header->id);
    } else if (t->shape == SHAPE(COUNTED_AT_BOTTOM)) {
        sm_counter trips =
            sm_emit_counter(b, sm_type_of(b->m, zero), header, at.before->id, latch->id);
        sm_emit_fork(f, sm_emit_comparison(b, SpvOpULessThanEqual, trips.next, zero), header->id,
                     at.after->id);
    } else {
        sm_emit_guard(f, emit_false(b, t, zero), header->id, at.after->id);
    }
    if (t->shape != SHAPE(BREAK_AT_END))
        sm_set_arg(b->m, sm_terminator(b->m, at.last), 0, latch->id);
    b->place = sm_end_of(header);
    sm_emit_loop_merge(f, at.after->id,
                       t->shape == SHAPE(IN_CONTINUE_CONSTRUCT) ? at.first->id : latch->id);
    sm_emit_jump(f, at.first->id);
}

/* The phis for the carried values have the ids from `first_phi` on. */
static void make_tested_at_top(sm_flow_builder *f, sm_span_blocks at, sm_id zero,
                               sm_inst_list carried, sm_id first_phi)
{
    sm_builder *b = &f->b;
    sm_inst *latch, *header = add_header_and_latch(f, at, &latch);
    sm_counter trips = sm_emit_counter(b, sm_type_of(b->m, zero), header, at.before->id, latch->id);
    sm_emit_jump(f, header->id);
    sm_set_arg(b->m, sm_terminator(b->m, at.last), 0, latch->id);
    for (uint32_t i = 0; i < carried.count; i++) {
        const sm_inst *value = carried.items[i];
        sm_id null = sm_declare_null(b, value->type);
        sm_add_phi(b->m, header, value->type, first_phi + i,
                   SM_OPERANDS(null, at.before->id, value->id, latch->id));
    }
    b->place = sm_end_of(header);
    sm_id is_first = sm_emit_comparison(b, SpvOpULessThanEqual, trips.now, zero);
    sm_emit_loop_merge(f, at.after->id, latch->id);
    sm_emit_fork(f, is_first, at.first->id, at.after->id);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_resolve(m, t->first), *end = sm_resolve(m, t->end);
    sm_part span;
    sm_find_span(m, first, end, &span);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, sm_at(m, first->parent));
    sm_inst_list carried = carried_values(m, t->shape, &span);
    sm_id first_phi = f.b.next_id;
    for (uint32_t i = 0; i < carried.count; i++)
        sm_replace_outside(m, &span, carried.items[i]->id, sm_take_id(&f.b));
    sm_span_blocks at = sm_cut_out_span(&f, first, end);
    sm_reopen_block(&f, at.before);
    sm_id zero = sm_emit_hidden_zero(s, &f.b, t->varying);
    if (t->shape == SHAPE(SINGLE_BLOCK))
        make_single_block(&f, t, at, zero);
    else if (t->shape == SHAPE(DEFAULT_ONLY_SWITCH))
        make_switch(&f, at, zero);
    else if (t->shape == SHAPE(COUNTED_AT_TOP))
        make_tested_at_top(&f, at, zero, carried, first_phi);
    else
        make_tested_at_bottom(&f, t, at, zero);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    uint32_t shape = sm_below(p, SHAPE_COUNT);
    sm_inst *first = sm_pick_span_start(p);
    sm_inst *end = first ? sm_pick_span_end(p, first, shape == SHAPE(SINGLE_BLOCK) ? 0 : 4) : NULL;
    sm_part span;
    if (sm_find_span(m, first, end, &span))
        return;
    Sm__Varying *varying = shape == SHAPE(BREAK_AT_END) ? NULL : sm_draw_steering(p, &span, first);
    SM_TRY(p, wrap_in_one_trip_loop, .first = sm_describe(m, first), .end = sm_describe(m, end),
           .shape = shape, .varying = varying,
           .fresh_ids = sm_fresh_range(p, IDS + 2 * carried_values(m, shape, &span).count));
}

SM_DEFINE_KIND(wrap_in_one_trip_loop,
               .summary = "Puts code in a loop that runs once, or in a switch with only a default",
               SM_FRESH_RANGE,
               .next = {SM_KIND_add_dead_break, SM_KIND_add_dead_continue, SM_KIND_set_loop_control,
                        SM_KIND_add_switch_case, SM_KIND_merge_blocks});
