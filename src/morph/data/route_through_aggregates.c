/* Any moves will do, so long as what comes back to the operand is the value. The check follows
 * which innermost parts hold it. */
#include "morph/data/carrier.h"
#include "morph/data/moves.h"
#include "morph/data/operand.h"
#include "morph/divergence/varying.h"

typedef Sm__RouteThroughAggregates entry;

enum {
    MOST_MOVES = 16,
    MOST_DRAWN_HOPS = 4,
};

/* For each holder, a bit for each innermost part. */
typedef struct {
    uint64_t of[SM_A_DECOY + 1];
} holdings;

static uint32_t span_at(sm_nesting nesting, uint32_t depth)
{
    return sm_part_count(nesting, (uint32_t)nesting.depth) / sm_part_count(nesting, depth);
}

static bool has_part(sm_nesting nesting, uint32_t holder, uint32_t depth, uint32_t part)
{
    if (holder == SM_THE_OPERAND)
        return depth == nesting.depth && !part;
    return holder <= SM_A_DECOY && depth <= nesting.depth && part < sm_part_count(nesting, depth);
}

static const char *why_not_moves(const entry *t)
{
    sm_nesting nesting = SM_NESTING_OF(t);
    holdings held = {.of[SM_THE_OPERAND] = 1};
    for (size_t i = 0; i < t->n_moves; i++) {
        const Sm__PartMove *move = t->moves[i];
        if (move->to_holder == SM_A_DECOY ||
            !has_part(nesting, move->from_holder, move->depth, move->from_part) ||
            !has_part(nesting, move->to_holder, move->depth, move->to_part))
            return "a move names no part";
        uint32_t span = span_at(nesting, move->depth), shift = move->to_part * span;
        uint64_t all = UINT64_MAX >> (64 - span);
        uint64_t moved = held.of[move->from_holder] >> move->from_part * span & all;
        held.of[move->to_holder] = (held.of[move->to_holder] & ~(all << shift)) | moved << shift;
    }
    return held.of[SM_THE_OPERAND] ? NULL : "the value does not come back";
}

static uint32_t ids_needed(const entry *t)
{
    uint32_t ids = SM_IDS_OF_HOLDERS + (uint32_t)t->n_levels * SM_IDS_OF_LEVEL +
                   (t->varying ? SM_IDS_OF_HIDDEN_ZERO : 0);
    for (size_t i = 0; i < t->n_moves; i++)
        ids += sm_ids_of_move(t->moves[i]);
    return ids;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_INAPPLICABLE_FOR(sm_why_not_carry_operand(s, use));
    SM_INAPPLICABLE_FOR(
        sm_why_not_nest(m, SM_NESTING_OF(t), sm_type_of(m, t->use->id_of_interest)));
    SM_NEED(t->n_moves && t->n_moves <= MOST_MOVES, "there are no moves, or too many");
    SM_INAPPLICABLE_FOR(why_not_moves(t));
    SM_NEED_IDS(t, ids_needed(t));
    const sm_inst *point = sm_point_for_use(m, use);
    SM_INAPPLICABLE_FOR(sm_why_not_keep_in_class(s, t->storage_class, point));
    SM_INAPPLICABLE_FOR(t->varying ? sm_why_not_vary(s, t->varying, point) : NULL);
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_id value = t->use->id_of_interest;
    sm_mover mover = {.b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use)),
                      .nesting = SM_NESTING_OF(t),
                      .storage_class = t->storage_class,
                      .starts_undefined = t->starts_undefined,
                      .holders[SM_THE_OPERAND] = value};
    mover.types = sm_declare_nest(&mover.b, mover.nesting, sm_type_of(m, value));
    if (t->varying)
        mover.zero = sm_emit_hidden_zero(s, &mover.b, t->varying);
    for (size_t i = 0; i < t->n_moves; i++)
        sm_emit_move(&mover, t->moves[i]);
    sm_set_arg(m, use.user, use.index, mover.holders[SM_THE_OPERAND]);
}

/* A holder, and an innermost part of it. */
typedef struct {
    uint32_t holder, leaf;
} spot;

static void add_move(sm_proposer *p, entry *t, uint32_t depth, spot from, spot to)
{
    uint32_t span = span_at(SM_NESTING_OF(t), depth), style = sm_below(p, 1 << SM_STYLE_BITS);
    style &= sm_below(p, 1 << SM_STYLE_BITS) | SM_HIDE_INDICES;
    Sm__PartMove *move = t->moves[t->n_moves++] =
        sm_arena_new(&p->module->scratch, Sm__PartMove, 1);
    *move = (Sm__PartMove){.base.descriptor = &sm__part_move__descriptor,
                           .depth = depth,
                           .from_holder = from.holder,
                           .from_part = from.leaf / span,
                           .to_holder = to.holder,
                           .to_part = to.leaf / span,
                           .style = style};
}

static spot draw_spot(sm_proposer *p, const entry *t)
{
    uint32_t holder = sm_below(p, SM_THE_OPERAND);
    return (spot){holder, sm_below(p, span_at(SM_NESTING_OF(t), 0))};
}

/* Overwrites a part around `target`, unless that would lose the value. */
static void add_spoiling(sm_proposer *p, entry *t, spot target, spot value)
{
    uint32_t depth = sm_between(p, 0, (uint32_t)t->n_levels);
    for (; depth <= t->n_levels; depth++) {
        uint32_t span = span_at(SM_NESTING_OF(t), depth);
        if (target.holder != value.holder || target.leaf / span != value.leaf / span) {
            add_move(p, t, depth, sm_chance(p, 70) ? (spot){SM_A_DECOY, 0} : draw_spot(p, t),
                     target);
            return;
        }
    }
}

/* The value hops from holder to holder. Where it has been, and what is beside it, get spoilt. */
static void draw_moves(sm_proposer *p, entry *t)
{
    uint32_t innermost = (uint32_t)t->n_levels;
    const spot operand = {SM_THE_OPERAND, 0};
    spot at = draw_spot(p, t);
    add_move(p, t, innermost, operand, at);
    for (uint32_t hops = sm_between(p, 1, MOST_DRAWN_HOPS); hops; hops--) {
        if (sm_chance(p, 50))
            add_spoiling(p, t, (spot){at.holder, draw_spot(p, t).leaf}, at);
        uint32_t depth = sm_chance(p, 35) ? 0 : sm_between(p, 0, innermost);
        uint32_t span = span_at(SM_NESTING_OF(t), depth);
        spot left = at;
        at = draw_spot(p, t);
        at.leaf += left.leaf % span - at.leaf % span;
        add_move(p, t, depth, left, at);
        if (sm_chance(p, 40))
            add_spoiling(p, t, left, at);
    }
    add_move(p, t, innermost, at, operand);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_can_be_carried, 0);
    if (!use.user)
        return;
    sm_id type = sm_type_at_use(m, use);
    sm_nesting nesting = sm_draw_nesting(p, type, SM_MOST_LEVELS, true);
    entry t = {.use = sm_describe_use(m, use.user, use.index),
               .n_levels = nesting.depth,
               .levels = nesting.levels,
               .moves = sm_arena_new(&m->scratch, Sm__PartMove *, MOST_MOVES),
               .storage_class = sm_draw_storage_class(p, use.user)};
    t.starts_undefined = !p->for_wgsl && sm_chance(p, 70);
    if (!p->for_wgsl && sm_chance(p, 25))
        t.varying = sm_draw_varying(p, sm_point_for_use(m, use));
    draw_moves(p, &t);
    t.fresh_ids = sm_fresh_range(p, ids_needed(&t));
    sm_try(p, SM_KIND_route_through_aggregates, &t.base);
}

SM_DEFINE_KIND(route_through_aggregates,
               .summary = "Moves an operand about among nested composites and variables, while "
                          "the parts around it are overwritten",
               SM_FRESH_RANGE, .suits_wgsl = true);
