/* Each case adds its number, and perhaps falls through. What an invocation has gathered is then
 * looked up in a constant, and taken away again. */
#include "analysis/cfg.h"
#include "morph/blocks.h"
#include "morph/divergence/varying.h"

typedef Sm__PassThroughVaryingSwitch entry;

enum {
    MOST_CASES = 5,
    BITS_PER_TOTAL = 4,
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE + 4 * MOST_CASES + 12,
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_NEED(t->case_count >= 1 && t->case_count <= MOST_CASES, "there must be 1 to 5 cases");
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    SM_NEED(sm_is_int32_type(m, sm_type_of(m, t->use->id_of_interest)), "the value is no word");
    SM_INAPPLICABLE_FOR(sm_why_not_diverge(s, t->varying, sm_point_for_use(m, use)));
    return SM_ALL_FINE;
}

static bool falls_through(const entry *t, uint32_t number)
{
    return number + 1 < t->case_count && (t->fall_through_mask >> number & 1);
}

/* The default adds nothing. */
static uint32_t table_of_totals(const entry *t)
{
    uint32_t table = 0;
    for (uint32_t i = t->case_count, total = 0; i--;) {
        total = i + 1 + (falls_through(t, i) ? total : 0);
        table |= total << (BITS_PER_TOTAL * i);
    }
    return table;
}

static sm_id add_cases(sm_flow_builder *f, const entry *t, sm_inst *header, sm_inst *merge,
                       sm_id selector)
{
    sm_builder *b = &f->b;
    sm_module *m = b->m;
    sm_id value = t->use->id_of_interest, type = sm_type_of(m, value), sum = 0;
    uint32_t targets[2 + 2 * MOST_CASES] = {selector, merge->id};
    uint32_t ways_in[2 + 2 * MOST_CASES] = {value, header->id}, way_count = 2;
    const sm_inst *previous = NULL;
    for (uint32_t i = 0; i < t->case_count; i++) {
        const sm_inst *block = sm_begin_new_block(f, sm_before(merge));
        targets[2 + 2 * i] = i;
        targets[3 + 2 * i] = block->id;
        if (previous)
            sm_set_arg(m, sm_terminator(m, previous), 0, block->id);
        sum = previous
                  ? sm_emit(b, SpvOpPhi, type, SM_OPERANDS(value, header->id, sum, previous->id))
                  : value;
        sum = sm_emit_with_number(b, SpvOpIAdd, sum, i + 1);
        sm_emit_jump(f, merge->id);
        previous = falls_through(t, i) ? block : NULL;
        if (!previous) {
            ways_in[way_count++] = sum;
            ways_in[way_count++] = block->id;
        }
    }
    sm_inst *branch = sm_terminator(m, header);
    sm_insert(m, sm_before(branch), SpvOpSelectionMerge, 0, 0, SM_OPERANDS(merge->id, 0));
    sm_rewrite(m, branch, SpvOpSwitch, (sm_operands){targets, 2 + 2 * t->case_count});
    b->place = sm_start_of(merge);
    return sm_emit(b, SpvOpPhi, type, (sm_operands){ways_in, way_count});
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_inst *point = sm_point_for_use(m, use), *header = sm_at(m, point->parent);
    sm_flow_builder f = sm_start_flow_before(s, t->fresh_ids, point);
    sm_builder *b = &f.b;
    sm_id selector =
        sm_emit_choice(b, t->varying, sm_emit_varying(b, t->varying), t->case_count + 1);
    sm_id sum = add_cases(&f, t, header, sm_split_before(s, b, point), selector);

    sm_id word = sm_type_of(m, selector), type = sm_type_of(m, sum);
    sm_id width = sm_declare_number(b, word, BITS_PER_TOTAL);
    sm_id start = sm_emit(b, SpvOpIMul, word, SM_OPERANDS(selector, width));
    sm_id total =
        sm_emit(b, SpvOpBitFieldUExtract, word,
                SM_OPERANDS(sm_declare_number(b, word, table_of_totals(t)), start, width));
    total = sm_emit_bitcast(b, type, total);
    sm_set_arg(m, use.user, use.index, sm_emit(b, SpvOpISub, type, SM_OPERANDS(sum, total)));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_word, 0);
    Sm__Varying *varying = use.user ? sm_draw_varying(p, sm_point_for_use(m, use)) : NULL;
    uint32_t count = sm_between(p, 1, MOST_CASES), mask = sm_below(p, 1u << (count - 1));
    if (varying)
        SM_TRY(p, pass_through_varying_switch, .use = sm_describe_use(m, use.user, use.index),
               .varying = varying, .case_count = count, .fall_through_mask = mask,
               .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(
    pass_through_varying_switch,
    .summary = "Carries an integer through a switch whose case differs between invocations",
    SM_FRESH_RANGE);
