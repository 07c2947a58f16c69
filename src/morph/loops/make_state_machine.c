#include <assert.h>

#include "morph/loops/span.h"

typedef Sm__MakeStateMachine entry;

enum {
    MOST_STATES = 5,
    IDS = SM_IDS_OF_HIDDEN_ZERO + 14,
    IDS_OF_STATE = 3,
    IDS_OF_VALUE = 3,
};

typedef struct {
    uint32_t count, carried_count;
    sm_inst *cuts[MOST_STATES + 1];
    sm_part spans[MOST_STATES];
    sm_inst_list carried[MOST_STATES]; /* what later states, or the code after them, need */
} states;

/* `all` has its count and cuts. */
static const char *find_states(sm_module *m, states *all, bool breaks_from_switch)
{
    for (uint32_t i = 0; i < all->count; i++) {
        const char *reason = sm_find_span(m, all->cuts[i], all->cuts[i + 1], &all->spans[i]);
        if (reason)
            return reason;
        if (i + 1 == all->count && breaks_from_switch)
            break;
        all->carried[i] = sm_part_outputs(m, &all->spans[i]);
        all->carried_count += all->carried[i].count;
        if ((reason = sm_why_not_carry(m, all->carried[i], sm_at(m, all->cuts[i + 1]->parent))))
            return reason;
    }
    return NULL;
}

static const char *read_states(sm_module *m, const entry *t, states *all)
{
    *all = (states){.count = (uint32_t)t->n_cut - 1};
    for (size_t i = 0; i < t->n_cut; i++)
        all->cuts[i] = sm_resolve(m, t->cut[i]);
    return find_states(m, all, t->breaks_from_switch);
}

static uint32_t ids_needed(const states *all)
{
    return IDS + IDS_OF_STATE * all->count + IDS_OF_VALUE * all->carried_count;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    SM_NEED(t->n_cut > 2 && t->n_cut <= MOST_STATES + 1 && t->n_state == t->n_cut,
            "there must be 3 to 6 cuts, and as many numbers");
    for (size_t i = 0; i < t->n_state; i++)
        for (size_t j = 0; j < i; j++)
            SM_NEED(t->state[i] != t->state[j], "two states have one number");
    states all;
    SM_INAPPLICABLE_FOR(read_states(&s->module, t, &all));
    for (uint32_t i = 0; i < all.count; i++)
        SM_INAPPLICABLE_FOR(sm_why_not_steer(s, &all.spans[i], t->varying, all.cuts[0]));
    SM_NEED_IDS(t, ids_needed(&all));
    return SM_ALL_FINE;
}

typedef struct {
    sm_inst *before, *header, *latch, *after;
    sm_inst *join;                     /* where the states that go round meet */
    sm_inst *sources[MOST_STATES + 1]; /* its predecessors, by state */
    uint32_t source_count;
} machine;

/* Makes `id` a phi of the header. It goes round unchanged but from the sources that give a value.
 */
static void carry(sm_builder *b, const machine *at, sm_id id, sm_id initial, const sm_id *values)
{
    sm_module *m = b->m;
    sm_id type = sm_type_of(m, initial);
    sm_inst *next = sm_add_phi(m, at->join, type, sm_take_id(b), SM_NO_OPERANDS);
    for (uint32_t i = 0; i < at->source_count; i++)
        sm_append_args(m, next, SM_OPERANDS(values[i] ? values[i] : id, at->sources[i]->id));
    sm_add_phi(m, at->header, type, id,
               SM_OPERANDS(initial, at->before->id, next->id, at->latch->id));
}

/* Adds what follows the states, and leads them there. Returns the switch's merge block. */
static sm_inst *add_way_round(sm_flow_builder *f, const entry *t, uint32_t count, machine *at)
{
    sm_module *m = f->b.m;
    sm_inst *merge = sm_begin_new_block(f, sm_before(at->after));
    sm_id latch = sm_take_id(&f->b);
    sm_emit_jump(f, latch);
    at->latch = sm_begin_block(f, sm_before(at->after), latch);
    sm_emit_jump(f, at->header->id);
    at->join = t->continues_from_switch ? at->latch : merge;
    at->source_count = t->breaks_from_switch ? count - 1 : count;
    for (uint32_t i = 0; i < at->source_count; i++)
        sm_set_arg(m, sm_terminator(m, at->sources[i]), 0, at->join->id);
    if (t->continues_from_switch)
        at->sources[at->source_count++] = merge;
    return merge;
}

/* The last state is the default. */
static void add_dispatch(sm_flow_builder *f, const entry *t, const machine *at, sm_id state,
                         sm_inst_list starts, const sm_inst *merge)
{
    sm_builder *b = &f->b;
    uint32_t count = starts.count;
    sm_id label = sm_take_id(b), is_running = 0;
    b->place = sm_end_of(at->header);
    if (!t->breaks_from_switch)
        is_running =
            sm_emit_comparison(b, SpvOpINotEqual, state, sm_declare_word(b, t->state[count]));
    sm_emit_loop_merge(f, at->after->id, at->latch->id);
    if (is_running)
        sm_emit_fork(f, is_running, label, at->after->id);
    else
        sm_emit_jump(f, label);
    sm_begin_block(f, sm_after(at->header), label);
    sm_emit_selection_merge(f, merge->id);
    uint32_t words[2 * MOST_STATES] = {state, starts.items[count - 1]->id};
    for (uint32_t i = 1; i < count; i++) {
        words[(size_t)2 * i] = t->state[i - 1];
        words[(size_t)2 * i + 1] = starts.items[i - 1]->id;
    }
    sm_emit(b, SpvOpSwitch, 0, (sm_operands){words, 2 * count});
}

/* Each state runs once, and none dominates another, so facts about their results stay true. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    states all;
    read_states(m, t, &all);
    assert(all.count >= 2 && all.count <= MOST_STATES);
    machine at = {.before = sm_at(m, all.cuts[0]->parent)};
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, at.before);
    sm_builder *b = &f.b;
    sm_id next_phi = b->next_id;
    for (uint32_t i = 0; i < all.count; i++)
        for (uint32_t j = 0; j < all.carried[i].count; j++)
            sm_replace_outside(m, &all.spans[i], all.carried[i].items[j]->id, sm_take_id(b));
    sm_inst *starts[MOST_STATES + 1] = {sm_split_before(s, b, all.cuts[0])};
    for (uint32_t i = 0; i < all.count; i++) {
        at.sources[i] = sm_at(m, all.cuts[i + 1]->parent);
        at.after = starts[i + 1] = sm_split_before(s, b, all.cuts[i + 1]);
    }
    at.header = sm_begin_new_block(&f, sm_after(at.before));
    const sm_inst *merge = add_way_round(&f, t, all.count, &at);

    sm_reopen_block(&f, at.before);
    sm_id initial = sm_declare_word(b, t->state[0]), state = sm_take_id(b);
    if (t->varying)
        initial = sm_emit(b, SpvOpIAdd, sm_type_of(m, initial),
                          SM_OPERANDS(initial, sm_emit_hidden_zero(s, &f.b, t->varying)));
    sm_emit_jump(&f, at.header->id);
    sm_id successors[MOST_STATES + 1] = {0};
    for (uint32_t i = 0; i < all.count; i++)
        successors[i] = sm_declare_word(b, t->state[i + 1]);
    carry(b, &at, state, initial, successors);
    for (uint32_t i = 0; i < all.count; i++) {
        for (uint32_t j = 0; j < all.carried[i].count; j++) {
            sm_id values[MOST_STATES + 1] = {0};
            values[i] = all.carried[i].items[j]->id;
            carry(b, &at, next_phi++, sm_declare_null(b, sm_type_of(m, values[i])), values);
        }
    }
    add_dispatch(&f, t, &at, state, (sm_inst_list){.items = starts, .count = all.count}, merge);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    states all = {.cuts = {sm_pick_span_start(p)}};
    for (uint32_t wanted = sm_between(p, 2, MOST_STATES); all.cuts[0] && all.count < wanted;) {
        sm_inst *next = sm_pick_span_end(p, all.cuts[all.count], 1);
        if (!next)
            break;
        all.cuts[++all.count] = next;
    }
    bool breaks = sm_chance(p, 40) && !p->for_wgsl, continues = sm_chance(p, 30);
    if (all.count < 2 || find_states(m, &all, breaks))
        return;
    Sm__InstructionDescriptor **cuts =
        sm_arena_new(&m->scratch, Sm__InstructionDescriptor *, all.count + 1);
    for (uint32_t i = 0; i <= all.count; i++)
        cuts[i] = sm_describe(m, all.cuts[i]);
    uint32_t *numbers = sm_draw_permutation(p, all.count + 1);
    Sm__Varying *varying = sm_draw_steering(p, &all.spans[0], all.cuts[0]);
    SM_TRY(p, make_state_machine, .n_cut = all.count + 1, .cut = cuts, .n_state = all.count + 1,
           .state = numbers, .breaks_from_switch = breaks, .continues_from_switch = continues,
           .varying = varying, .fresh_ids = sm_fresh_range(p, ids_needed(&all)));
}

SM_DEFINE_KIND(make_state_machine,
               .summary = "Turns a run of code into the cases of a switch in a loop",
               SM_FRESH_RANGE,
               .next = {SM_KIND_add_switch_case, SM_KIND_replace_switch_with_ifs,
                        SM_KIND_set_loop_control, SM_KIND_split_loop},
               .suits_wgsl = true);
