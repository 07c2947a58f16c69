#include "morph/loops/span.h"

typedef Sm__WrapInNestedExits entry;

typedef enum {
    LOOP,
    LOOP_LEFT_FROM_SELECTION,
    SWITCH,
    SWITCH_THAT_LEAVES_LOOP,
    SELECTION,
    SELECTION_THAT_LEAVES_LOOP,
    LAYER_KINDS,
} layer_kind;

enum {
    MOST_LAYERS = 6,
    IDS = SM_IDS_OF_SPAN + SM_IDS_OF_HIDDEN_ZERO + 2 * SM_IDS_OF_TRUTH + 6,
    IDS_OF_LAYER = 6,
};

typedef struct {
    layer_kind kind;
    sm_id header, merge;
    sm_id loop_merge, loop_continue; /* of the innermost loop, which may be this layer */
} layer;

static bool is_loop(uint32_t kind)
{
    return kind == LOOP || kind == LOOP_LEFT_FROM_SELECTION;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(t->n_layer && t->n_layer <= MOST_LAYERS && is_loop(t->layer[0]),
            "there must be 1 to 6 layers, and the first a loop");
    for (size_t i = 0; i < t->n_layer; i++)
        SM_NEED(t->layer[i] < LAYER_KINDS, "there is no such layer");
    sm_inst *first = sm_resolve(m, t->first);
    sm_part span;
    SM_INAPPLICABLE_FOR(sm_find_span(m, first, sm_resolve(m, t->end), &span));
    SM_INAPPLICABLE_FOR(sm_why_not_steer(s, &span, t->varying, first));
    SM_NEED_IDS(t, IDS + IDS_OF_LAYER * t->n_layer);
    return SM_ALL_FINE;
}

/* The way not taken goes round a loop, so that the code still dominates all that follows it. */
static void enter_layer(sm_flow_builder *f, const layer *l, sm_place place, sm_id inside,
                        sm_id flag, sm_id zero)
{
    sm_begin_block(f, place, l->header);
    if (is_loop(l->kind)) {
        sm_emit_loop_merge(f, l->merge, l->loop_continue);
        sm_emit_jump(f, inside);
    } else if (l->kind == SWITCH || l->kind == SWITCH_THAT_LEAVES_LOOP) {
        sm_emit_selection_merge(f, l->merge);
        sm_emit(&f->b, SpvOpSwitch, 0, SM_OPERANDS(zero, inside));
    } else {
        sm_id is_done = sm_emit_load(&f->b, flag), dead = sm_take_id(&f->b);
        sm_emit_selection_merge(f, l->merge);
        sm_emit_guard(f, is_done, dead, inside);
        sm_begin_dead_block(f, place, dead);
        sm_emit_jump(f, l->loop_continue);
    }
}

/* Ends the open block, where the flag is set. */
static void leave_layer(sm_flow_builder *f, const layer *l, sm_place place, sm_id flag)
{
    if (l->kind == SELECTION || l->kind == SELECTION_THAT_LEAVES_LOOP) {
        sm_emit_jump(f, l->kind == SELECTION ? l->merge : l->loop_merge);
        return;
    }
    sm_id is_done = sm_emit_load(&f->b, flag);
    if (l->kind == LOOP || l->kind == SWITCH_THAT_LEAVES_LOOP) {
        sm_emit_guard(f, is_done, l->loop_merge, l->kind == LOOP ? l->loop_continue : l->merge);
        return;
    }
    sm_id dead = sm_take_id(&f->b), exit = l->kind == SWITCH ? l->merge : sm_take_id(&f->b);
    if (l->kind != SWITCH)
        sm_emit_selection_merge(f, dead);
    sm_emit_guard(f, is_done, exit, dead);
    if (l->kind != SWITCH) {
        sm_begin_block(f, place, exit);
        sm_emit_jump(f, l->merge);
    }
    sm_begin_dead_block(f, place, dead);
    sm_emit_jump(f, l->loop_continue);
}

static void name_layers(sm_builder *b, const entry *t, sm_id after, layer *layers)
{
    layer next = {0};
    for (size_t i = 0; i < t->n_layer; i++) {
        next.kind = (layer_kind)t->layer[i];
        next.header = sm_take_id(b);
        next.merge = i ? sm_take_id(b) : after;
        if (is_loop(next.kind)) {
            next.loop_merge = next.merge;
            next.loop_continue = sm_take_id(b);
        }
        layers[i] = next;
    }
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_resolve(m, t->first), *end = sm_resolve(m, t->end);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, sm_at(m, first->parent));
    sm_builder *b = &f.b;
    sm_span_blocks at = sm_cut_out_span(&f, first, end);
    layer layers[MOST_LAYERS] = {0};
    name_layers(b, t, at.after->id, layers);

    sm_id no = sm_declare_truth(b, false), yes = sm_declare_truth(b, true);
    sm_id flag = sm_new_local_variable(b, sm_function_of(m, first), sm_type_of(m, no), 0);
    sm_reopen_block(&f, at.before);
    sm_id zero = sm_emit_hidden_zero(s, &f.b, t->varying);
    if (t->varying)
        yes = sm_emit_comparison(b, SpvOpIEqual, zero, sm_declare_word(b, 0));
    sm_emit_store(b, flag, no);
    sm_emit_jump(&f, layers[0].header);
    for (size_t i = 0; i < t->n_layer; i++)
        enter_layer(&f, &layers[i], sm_before(at.first),
                    i + 1 < t->n_layer ? layers[i + 1].header : at.first->id, flag, zero);

    sm_reopen_block(&f, at.last);
    sm_emit_store(b, flag, yes);
    for (size_t i = t->n_layer; i--;) {
        leave_layer(&f, &layers[i], sm_before(at.after), flag);
        if (is_loop(layers[i].kind)) {
            sm_begin_dead_block(&f, sm_before(at.after), layers[i].loop_continue);
            sm_emit_jump(&f, layers[i].header);
        }
        if (i)
            sm_begin_block(&f, sm_before(at.after), layers[i].merge);
    }
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_inst *first = sm_pick_span_start(p), *end = first ? sm_pick_span_end(p, first, 4) : NULL;
    sm_part span;
    if (sm_find_span(m, first, end, &span))
        return;
    uint32_t count = sm_between(p, 2, 4), *layers = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++)
        layers[i] = sm_below(p, i ? LAYER_KINDS : SWITCH);
    Sm__Varying *varying = sm_draw_steering(p, &span, first);
    SM_TRY(p, wrap_in_nested_exits, .first = sm_describe(m, first), .end = sm_describe(m, end),
           .n_layer = count, .layer = layers, .varying = varying,
           .fresh_ids = sm_fresh_range(p, IDS + IDS_OF_LAYER * count));
}

SM_DEFINE_KIND(wrap_in_nested_exits,
               .summary = "Puts code deep in loops, switches and selections, which it leaves by a "
                          "flag and breaks",
               SM_FRESH_RANGE,
               .next = {SM_KIND_store, SM_KIND_replace_branch_from_dead_block_with_exit,
                        SM_KIND_add_switch_case, SM_KIND_add_dead_break});
