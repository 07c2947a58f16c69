/* Any moves will do: each lane of the operand is then fetched from the last vector that has it. */
#include "morph/data/nest.h"
#include "morph/data/operand.h"

typedef Sm__RouteThroughShuffles entry;

enum {
    MOST_MOVES = 8,
    MOST_DRAWN_MOVES = 5,
    LANES = 4,
    GIVEN = 2,
    IDS_OF_MOVE = 6,
    IDS_BESIDES = 12,
};

#define UNDEFINED_LANE UINT32_MAX

typedef struct {
    sm_id id;
    uint32_t count;
    uint32_t holds[2 * LANES]; /* one more than a lane of the operand, or 0 */
} vector;

typedef struct {
    vector items[GIVEN + MOST_MOVES];
    uint32_t count;
} vectors;

/* A scalar is put in the second lane of two. */
static vectors given_vectors(uint32_t lanes)
{
    vector operand = lanes == 1 ? (vector){0, 2, {0, 1}} : (vector){0, lanes, {1, 2, 3, 4}};
    return (vectors){{{.count = operand.count}, operand}, GIVEN};
}

static bool is_insertion(uint32_t op)
{
    return op == SpvOpCompositeInsert || op == SpvOpVectorInsertDynamic;
}

/* Adds the move's result, if it is well formed. An insertion lists the lane that it takes from the
 * first vector and its place in the second. A construction joins the first vector to one lane of
 * the second, or to all if it lists none. */
static bool follow(vectors *all, const Sm__LaneMove *move)
{
    if (move->first >= all->count || move->second >= all->count || move->n_lanes > LANES)
        return false;
    const vector *first = &all->items[move->first], *second = &all->items[move->second];
    vector result = {0};
    if (is_insertion(move->opcode)) {
        if (move->n_lanes != 2 || move->lanes[0] >= first->count || move->lanes[1] >= second->count)
            return false;
        result = *second;
        result.holds[move->lanes[1]] = first->holds[move->lanes[0]];
    } else if (move->opcode == SpvOpCompositeConstruct) {
        if (move->n_lanes > 1 || (move->n_lanes && move->lanes[0] >= second->count))
            return false;
        result = *first;
        for (uint32_t i = 0; i < (move->n_lanes ? 1 : second->count); i++)
            result.holds[result.count++] = second->holds[move->n_lanes ? move->lanes[0] : i];
    } else if (move->opcode == SpvOpVectorShuffle) {
        for (; result.count < move->n_lanes; result.count++) {
            uint32_t lane = move->lanes[result.count];
            if (lane < first->count)
                result.holds[result.count] = first->holds[lane];
            else if (lane - first->count < second->count)
                result.holds[result.count] = second->holds[lane - first->count];
            else if (lane != UNDEFINED_LANE)
                return false;
        }
    }
    if (result.count < 2 || result.count > LANES)
        return false;
    all->items[all->count++] = result;
    return true;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_INAPPLICABLE_FOR(sm_why_not_reroute_lanes(s, sm_resolve_use(m, t->use)));
    SM_NEED(t->n_moves && t->n_moves <= MOST_MOVES, "there are no moves, or too many");
    SM_NEED(t->filler_opcode == SpvOpConstantComposite || t->filler_opcode == SpvOpConstantNull ||
                t->filler_opcode == SpvOpUndef,
            "that is no filler");
    vectors all = given_vectors(sm_lane_count(m, sm_type_of(m, t->use->id_of_interest)));
    for (size_t i = 0; i < t->n_moves; i++)
        SM_NEED(follow(&all, t->moves[i]), "a move makes no vector");
    SM_NEED_IDS(t, IDS_BESIDES + IDS_OF_MOVE * t->n_moves);
    return SM_ALL_FINE;
}

static sm_id emit_move(sm_builder *b, const vectors *all, const Sm__LaneMove *move, sm_id type)
{
    sm_id first = all->items[move->first].id, second = all->items[move->second].id;
    uint32_t operands[2 + LANES] = {first, second}, count = 2;
    if (move->opcode == SpvOpVectorShuffle) {
        for (size_t i = 0; i < move->n_lanes; i++)
            operands[count++] = move->lanes[i];
    } else if (move->opcode == SpvOpCompositeConstruct) {
        operands[1] = move->n_lanes ? sm_emit_extract(b, second, move->lanes[0]) : second;
    } else if (move->opcode == SpvOpCompositeInsert) {
        operands[0] = sm_emit_extract(b, first, move->lanes[0]);
        operands[count++] = move->lanes[1];
    } else {
        operands[0] = second;
        operands[1] = sm_emit_extract(b, first, move->lanes[0]);
        operands[count++] = sm_declare_word(b, move->lanes[1]);
    }
    return sm_emit(b, move->opcode, type, (sm_operands){operands, count});
}

static const vector *last_with(const vectors *all, uint32_t lane, uint32_t *place)
{
    for (const vector *v = &all->items[all->count - 1];; v--)
        for (*place = 0; *place < v->count; ++*place)
            if (v->holds[*place] == lane + 1)
                return v;
}

static sm_id gather(sm_builder *b, const vectors *all, sm_id type)
{
    uint32_t lanes = sm_lane_count(b->m, type), places[LANES] = {0}, shuffle[2 + LANES] = {0};
    sm_id sources[LANES] = {0};
    bool needs_more_than_two = false;
    for (uint32_t i = 0; i < lanes; i++) {
        sources[i] = last_with(all, i, &places[i])->id;
        bool is_second = sources[i] != sources[0];
        needs_more_than_two |= is_second && shuffle[1] && shuffle[1] != sources[i];
        shuffle[is_second] = sources[i];
        shuffle[2 + i] =
            places[i] + (is_second ? sm_lane_count(b->m, sm_type_of(b->m, sources[0])) : 0);
    }
    if (lanes > 1 && !needs_more_than_two) {
        shuffle[1] = shuffle[1] ? shuffle[1] : shuffle[0];
        return sm_emit(b, SpvOpVectorShuffle, type, (sm_operands){shuffle, 2 + lanes});
    }
    for (uint32_t i = 0; i < lanes; i++)
        sources[i] = sm_emit_extract(b, sources[i], places[i]);
    return lanes == 1 ? sources[0]
                      : sm_emit(b, SpvOpCompositeConstruct, type, (sm_operands){sources, lanes});
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest, type = sm_type_of(m, value);
    sm_id scalar = sm_component_type(m, type);
    vectors all = given_vectors(sm_lane_count(m, type));
    sm_id given = sm_declare_vector_type(&b, scalar, all.items[1].count);
    all.items[0].id = t->filler_opcode == SpvOpConstantComposite
                          ? sm_declare_decoy(&b, given)
                          : sm_declare_once(&b, t->filler_opcode, given, SM_NO_OPERANDS);
    all.items[1].id = type == given ? value
                                    : sm_emit(&b, SpvOpCompositeInsert, given,
                                              SM_OPERANDS(value, all.items[0].id, 1));
    for (size_t i = 0; i < t->n_moves; i++) {
        follow(&all, t->moves[i]);
        vector *made = &all.items[all.count - 1];
        sm_id made_type = sm_declare_vector_type(&b, scalar, made->count);
        made->id = emit_move(&b, &all, t->moves[i], made_type);
    }
    sm_set_arg(m, use.user, use.index, gather(&b, &all, type));
}

static Sm__LaneMove *draw_move(sm_proposer *p, const vectors *all)
{
    static const uint32_t opcodes[] = {SpvOpVectorShuffle,     SpvOpVectorShuffle,
                                       SpvOpVectorShuffle,     SpvOpCompositeInsert,
                                       SpvOpCompositeInsert,   SpvOpVectorInsertDynamic,
                                       SpvOpCompositeConstruct};
    uint32_t latest = all->count - 1, other = sm_below(p, all->count);
    bool latest_first = sm_chance(p, 50);
    Sm__LaneMove *move = sm_arena_new(&p->module->scratch, Sm__LaneMove, 1);
    *move = (Sm__LaneMove){.base.descriptor = &sm__lane_move__descriptor,
                           .opcode = sm_one_of(p, opcodes),
                           .first = latest_first ? latest : other,
                           .second = latest_first ? other : latest,
                           .lanes = sm_new_words(p, LANES)};
    uint32_t first = all->items[move->first].count, second = all->items[move->second].count;
    if (is_insertion(move->opcode)) {
        move->lanes[move->n_lanes++] = sm_below(p, first);
        move->lanes[move->n_lanes++] = sm_below(p, second);
    } else if (move->opcode == SpvOpCompositeConstruct && first < LANES) {
        if (first + second > LANES)
            move->lanes[move->n_lanes++] = sm_below(p, second);
    } else {
        move->opcode = SpvOpVectorShuffle;
        for (uint32_t count = sm_between(p, 2, LANES); count; count--)
            move->lanes[move->n_lanes++] =
                !p->for_wgsl && sm_chance(p, 4) ? UNDEFINED_LANE : sm_below(p, first + second);
    }
    return move;
}

static void propose(sm_proposer *p)
{
    static const uint32_t fillers[] = {SpvOpConstantComposite, SpvOpConstantNull, SpvOpUndef};
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_lanewise, 0);
    if (!use.user)
        return;
    vectors all = given_vectors(sm_lane_count(m, sm_type_at_use(m, use)));
    uint32_t count = sm_between(p, 2, MOST_DRAWN_MOVES);
    Sm__LaneMove **moves = sm_arena_new(&m->scratch, Sm__LaneMove *, count);
    for (uint32_t i = 0; i < count; i++) {
        moves[i] = draw_move(p, &all);
        follow(&all, moves[i]);
    }
    SM_TRY(p, route_through_shuffles, .use = sm_describe_use(m, use.user, use.index),
           .n_moves = count, .moves = moves,
           .filler_opcode = fillers[sm_below(p, p->for_wgsl ? 2 : 3)],
           .fresh_ids = sm_fresh_range(p, IDS_BESIDES + IDS_OF_MOVE * count));
}

SM_DEFINE_KIND(
    route_through_shuffles,
    .summary = "Scatters an operand's lanes by shuffles and insertions, and gathers them",
    SM_FRESH_RANGE, .suits_wgsl = true);
