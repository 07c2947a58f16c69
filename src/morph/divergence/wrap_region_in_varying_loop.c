/* for (i = 0; ; i++) if (i == turn) { region; break; }
 * Invocations run the region in different trips. If the loop runs on instead of breaking, phis
 * carry the region's results through the remaining trips. */
#include <assert.h>

#include "analysis/flow_edit.h"
#include "morph/blocks.h"
#include "morph/control/duplication.h"
#include "morph/control/loop_depth.h"
#include "morph/divergence/varying.h"

typedef Sm__WrapRegionInVaryingLoop entry;

enum {
    MOST_TRIPS = 4,
    DEEPEST_PROPOSED = 3,
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE + 16,
    IDS_PER_RESULT = 3,
};

static const char *read_region(sm_module *m, const entry *t, sm_duplication *d)
{
    return sm_find_duplication(m, sm_def_as(m, t->entry_block_id, SpvOpLabel),
                               sm_def_as(m, t->exit_block_id, SpvOpLabel), d);
}

static uint32_t ids_for(sm_module *m, const sm_duplication *d, bool runs_on)
{
    return IDS + (runs_on ? IDS_PER_RESULT * sm_region_outputs(m, &d->region).count : 0);
}

/* The region must be one that invocations could as well run in two copies. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_duplication d = {0};
    SM_INAPPLICABLE_FOR(read_region(m, t, &d));
    SM_NEED_IDS(t, ids_for(m, &d, t->runs_on));
    SM_NEED(t->most_trips >= 2 && t->most_trips <= MOST_TRIPS, "the trips are not from 2 to 4");
    SM_NEED(!sm_merge_of(m, d.region.exit), "the exit is a header");
    SM_NEED(!sm_claim_on(&s->facts, SM_DEAD, t->entry_block_id), "the region is dead");
    SM_INAPPLICABLE_FOR(sm_why_not_duplicate(m, &d));
    SM_NEED(!sm_copies_must_not_diverge(s, &d), "invocations have to run the region together");
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, sm_terminator(m, d.predecessor)));
    return SM_ALL_FINE;
}

typedef struct {
    sm_inst *before, *header, *test, *join, *latch;
} blocks;

static void carry_result(sm_builder *b, const sm_region *region, const blocks *at,
                         const sm_inst *result)
{
    sm_module *m = b->m;
    sm_id null = sm_declare_null(b, result->type);
    sm_id joined = sm_take_id(b);
    sm_for_uses(use, m, result->id) {
        const sm_inst *block = sm_block_of(m, use.user);
        if (block && !sm_region_holds(region, block))
            sm_set_arg(m, use.user, use.index, joined);
    }
    sm_id carried = sm_take_id(b);
    sm_add_phi(m, at->header, result->type, carried,
               SM_OPERANDS(null, at->before->id, joined, at->latch->id));
    sm_add_phi(m, at->join, result->type, joined,
               SM_OPERANDS(result->id, region->exit->id, carried, at->test->id));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_duplication d = {0};
    const char *objection = read_region(m, t, &d);
    assert(!objection);
    sm_inst_list outputs = sm_region_outputs(m, &d.region);
    sm_inst *first = d.region.entry, *last = d.region.exit;
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, first);
    sm_builder *b = &f.b;
    const sm_inst *merge = sm_split_before(s, b, sm_terminator(m, last));
    blocks at = {.before = sm_begin_new_block(&f, sm_before(first))};
    sm_retarget(m, sm_terminator(m, d.predecessor), first->id, at.before->id);
    sm_id turn = sm_emit_choice(b, t->varying, sm_emit_varying(b, t->varying), t->most_trips);
    sm_id word = sm_type_of(m, turn), header = sm_take_id(b), test = sm_take_id(b);
    sm_id latch = sm_take_id(b);
    sm_emit_jump(&f, header);

    at.header = sm_begin_block(&f, sm_before(first), header);
    sm_emit_loop_merge(&f, merge->id, latch);
    sm_emit_jump(&f, test);
    at.join = sm_begin_new_block(&f, sm_before(merge));
    sm_emit_jump(&f, latch);

    at.latch = sm_begin_block(&f, sm_before(merge), latch);
    sm_counter trips = sm_emit_counter(b, word, at.header, at.before->id, latch);
    if (t->runs_on) {
        sm_id limit = sm_declare_number(b, word, t->most_trips);
        sm_emit_fork(&f, sm_emit_comparison(b, SpvOpULessThan, trips.next, limit), header,
                     merge->id);
        sm_retarget(m, sm_terminator(m, last), merge->id, at.join->id);
    } else {
        sm_emit_jump(&f, header);
    }

    at.test = sm_begin_block(&f, sm_before(first), test);
    sm_id is_turn = sm_emit_comparison(b, SpvOpIEqual, trips.now, turn);
    sm_emit_selection_merge(&f, at.join->id);
    sm_emit_fork(&f, is_turn, first->id, at.join->id);
    sm_rename_phi_parent(m, first, d.predecessor->id, test);
    for (uint32_t i = 0; t->runs_on && i < outputs.count; i++)
        carry_result(b, &d.region, &at, outputs.items[i]);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_duplication d = {0};
    if (!sm_supply_duplicable_region(p, &d) ||
        sm_loop_depth(p->state, d.region.entry, DEEPEST_PROPOSED) == DEEPEST_PROPOSED)
        return;
    entry t = {.entry_block_id = d.region.entry->id, .exit_block_id = d.region.exit->id};
    t.varying = sm_draw_varying(p, sm_terminator(m, d.predecessor));
    t.most_trips = sm_between(p, 2, MOST_TRIPS);
    t.runs_on = sm_chance(p, 40);
    t.fresh_ids = sm_fresh_range(p, ids_for(m, &d, t.runs_on));
    sm_try(p, SM_KIND_wrap_region_in_varying_loop, &t.base);
}

SM_DEFINE_KIND(
    wrap_region_in_varying_loop,
    .summary = "Puts a region in a loop, in which each invocation runs it in a trip of its own",
    SM_FRESH_RANGE, .suits_wgsl = true);
