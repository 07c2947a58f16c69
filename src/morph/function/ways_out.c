#include "morph/function/ways_out.h"

#include "analysis/flow.h"
#include "base/map.h"
#include "facts/reliance.h"
#include "morph/hazards.h"

static int compare_ids(sm_id a, sm_id b)
{
    return (a > b) - (a < b);
}

static int compare_blocks(const void *a, const void *b)
{
    return compare_ids((*(sm_inst *const *)a)->id, (*(sm_inst *const *)b)->id);
}

static int compare_ways(const void *a, const void *b)
{
    const sm_way_out *left = a, *right = b;
    if (left->depth != right->depth)
        return left->depth > right->depth ? -1 : 1;
    return compare_ids(left->block->id, right->block->id);
}

void sm_sort_by_id(sm_inst_list *blocks)
{
    if (blocks->count > 1)
        qsort(blocks->items, blocks->count, sizeof(sm_inst *), compare_blocks);
}

sm_inst_list sm_reachable_exits(sm_module *m, const sm_inst *function, bool (*is_exit)(uint32_t))
{
    sm_inst_list exits = {0};
    sm_for_blocks(block, m, function)
        if (is_exit(sm_terminator(m, block)->op) && sm_is_reachable(m, block))
            sm_list_push(&m->scratch, &exits, block);
    return exits;
}

static uint32_t depth_of(sm_module *m, const sm_inst *block)
{
    uint32_t depth = 0;
    for (const sm_inst *merge; (merge = sm_enclosing_construct(m, block)); depth++)
        block = sm_at(m, merge->parent);
    return depth;
}

static bool dominates_all(sm_module *m, const sm_inst *above, sm_inst_list blocks)
{
    for (uint32_t i = 0; i < blocks.count; i++)
        if (!sm_dominates(m, above, blocks.items[i]))
            return false;
    return true;
}

/* `positions` leads from a merge block's id to 1 + its place in `ways`. Returns the merge block if
 * it is new there, since it is then a returner itself. */
static sm_inst *add_returner(sm_module *m, sm_ways_out *ways, sm_map *positions, sm_inst *returner)
{
    const sm_inst *loop = sm_enclosing_loop(m, returner);
    if (!loop) {
        sm_list_push(&m->scratch, &ways->outermost, returner);
        return NULL;
    }
    sm_inst *merge = sm_merge_block(m, loop);
    uint32_t position = ways->loops.count ? sm_map_get(positions, merge->id) : 0;
    bool is_new = !position;
    if (is_new) {
        sm_list_push(&m->scratch, &ways->loops,
                     (sm_way_out){.loop = loop, .block = merge, .depth = depth_of(m, merge)});
        position = ways->loops.count;
        sm_map_put(positions, merge->id, position);
    }
    sm_way_out *way = &ways->loops.items[position - 1];
    sm_list_push(&m->scratch, &way->returners, returner);
    return is_new ? merge : NULL;
}

sm_ways_out sm_find_ways_out(sm_module *m, sm_inst_list returning)
{
    sm_ways_out ways = {0};
    sm_map positions = {.arena = &m->scratch};
    for (uint32_t i = 0; i < returning.count; i++)
        for (sm_inst *returner = returning.items[i]; returner;)
            returner = add_returner(m, &ways, &positions, returner);

    sm_sort_by_id(&ways.outermost);
    if (ways.loops.count > 1)
        qsort(ways.loops.items, ways.loops.count, sizeof(sm_way_out), compare_ways);
    for (uint32_t i = 0; i < ways.loops.count; i++) {
        sm_way_out *way = &ways.loops.items[i];
        sm_sort_by_id(&way->returners);
        for (sm_inst *above = sm_immediate_dominator(m, way->block);
             above && !dominates_all(m, above, way->returners);
             above = sm_immediate_dominator(m, above))
            sm_list_push(&m->scratch, &way->bypassed, above);
    }
    return ways;
}

static const char *why_not_bypass_id(sm_module *m, const sm_way_out *way, sm_id id)
{
    if (sm_id_entry(m, id).first_note)
        return "an id that a return would go around has a name or decoration";
    sm_for_uses(use, m, id) {
        const sm_inst *block = sm_block_of(m, use.user);
        if (!block || !((block == way->block && use.user->op == SpvOpPhi) ||
                        block->self == way->loop->parent || sm_enclosing_loop(m, block)))
            return "an id that a return would go around is used outside all loops";
    }
    return NULL;
}

const char *sm_why_not_bypass(sm_module *m, const sm_way_out *way)
{
    const char *reason =
        sm_is_reachable(m, way->block) ? NULL : "a loop's merge block is unreachable";
    for (uint32_t i = 0; !reason && i < way->bypassed.count; i++) {
        reason = why_not_bypass_id(m, way, way->bypassed.items[i]->id);
        sm_for_children(inst, m, way->bypassed.items[i])
            if (!reason && inst->id)
                reason = why_not_bypass_id(m, way, inst->id);
    }
    return reason;
}

/* Its header included. */
static bool lies_in_loop(sm_module *m, const sm_inst *block, const sm_inst *loop)
{
    while (block->self != loop->parent) {
        const sm_inst *around = sm_enclosing_loop(m, block);
        if (!around)
            return false;
        block = sm_at(m, around->parent);
    }
    return true;
}

/* The new edges only leave the loop, so within it every definition still dominates its uses. */
static bool is_used_after_loop(sm_module *m, const sm_inst *block, const sm_inst *loop)
{
    sm_for_children(inst, m, block) {
        sm_for_uses(use, m, inst->id) {
            const sm_inst *where = sm_block_of(m, sm_point_of_use(m, use.user, use.index));
            if (where && sm_is_reachable(m, where) && !lies_in_loop(m, where, loop))
                return true;
        }
    }
    return false;
}

static bool is_dead(const sm_state *s, const sm_inst *block)
{
    return sm_claim_on(&s->facts, SM_DEAD, block->id) == SM_TRUSTED;
}

/* A returning invocation runs nothing new but the phis of these blocks, so no fact about anything
 * else can become false. */
const char *sm_why_not_leave_by(sm_state *s, const sm_way_out *way)
{
    sm_module *m = &s->module;
    for (uint32_t i = 0; i < way->bypassed.count; i++)
        if (is_used_after_loop(m, way->bypassed.items[i], way->loop))
            return "a definition would no longer dominate its use";
    for (uint32_t i = 0; i < way->returners.count; i++)
        if (is_dead(s, way->block) && !is_dead(s, way->returners.items[i]))
            return "a dead merge block may come to run";
    sm_for_phis(phi, m, way->block) {
        if (sm_has_synonyms_within(sm_trusted_synonyms(&s->facts), phi->id))
            return "a phi's synonyms would be false for an invocation that returns";
        const char *reason = sm_why_not_phi_of(m, phi->type);
        if (reason)
            return reason;
    }
    return NULL;
}
