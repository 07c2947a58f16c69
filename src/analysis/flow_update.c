/* Brings a function's flow up to date. Most edits change a short stretch of it, with one way in and
 * one way on, and then only that stretch is looked at. Whatever shows that a change reaches further
 * widens the stretch, or has the whole function computed afresh. */
#include <assert.h>

#include "analysis/dominators.h"
#include "analysis/flow.h"
#include "ir/touch.h"

typedef struct {
    sm_module *m;
    sm_stretch stretch;
    bool is_whole, has_failed;
} update;

static bool is_in_stretch(const sm_module *m, const sm_inst *block)
{
    return sm_block_entry(m, block)->number != SM_OUTSIDE_STRETCH;
}

/* By the intervals as they stand: at first, those from before the edits. `above` may be NULL. */
static bool dominated(const sm_module *m, const sm_inst *above, const sm_inst *below)
{
    uint64_t enter = sm_block_entry(m, below)->enter;
    return above && sm_block_entry(m, above)->enter <= enter &&
           enter <= sm_block_entry(m, above)->leave;
}

/* Constructs */

static bool is_named_from_outside(const sm_module *m, const sm_inst *block)
{
    sm_for_uses(use, m, block->id)
        if (sm_is_merge(use.user->op) && use.user->parent != block->self &&
            !is_in_stretch(m, sm_at(m, use.user->parent)))
            return true;
    return false;
}

/* By a header above the top, which no edit has touched. An unreachable header may name the block
 * too, and yet place nothing. */
static bool is_placed_from_above(const sm_module *m, const sm_inst *block, const sm_inst *top)
{
    sm_handle construct = sm_block_entry(m, block)->construct;
    sm_for_uses(use, m, block->id) {
        const sm_inst *header = sm_at(m, use.user->parent);
        if (sm_is_merge(use.user->op) && header != top && dominated(m, header, top))
            return construct == (use.index ? use.user->self : sm_block_entry(m, header)->construct);
    }
    return false;
}

static void place(update *u, sm_inst *block, sm_handle construct)
{
    sm_module *m = u->m;
    const sm_inst *top = u->stretch.top, *bottom = u->stretch.bottom;
    sm_block_info *info = sm_block_entry(m, block);
    if (is_in_stretch(m, block) || (!u->is_whole && info->enter && !dominated(m, top, block)))
        return;
    if (block == bottom)
        u->has_failed |= info->construct != construct && !is_placed_from_above(m, block, top);
    else if (!u->is_whole &&
             (dominated(m, bottom, block) || (block != top && is_named_from_outside(m, block))))
        u->has_failed = true;
    else
        info->construct = construct;
    info->number = SM_IN_STRETCH;
    sm_list_push(&m->scratch, &u->stretch.blocks, block);
}

/* A header places its merge block and continue target before the walk goes inside, so breaks and
 * continues only ever meet blocks that are placed already. */
static void gather_stretch(update *u)
{
    sm_module *m = u->m;
    place(u, u->stretch.top, sm_block_entry(m, u->stretch.top)->construct);
    for (uint32_t i = 0; i < u->stretch.blocks.count && !u->has_failed; i++) {
        const sm_inst *block = u->stretch.blocks.items[i];
        if (block == u->stretch.bottom)
            continue;
        const sm_inst *merge = sm_merge_of(m, block);
        sm_handle around = sm_block_entry(m, block)->construct;
        if (merge)
            place(u, sm_merge_block(m, merge), around);
        if (merge && merge->op == SpvOpLoopMerge)
            place(u, sm_continue_target(m, merge), merge->self);
        sm_for_successors(edge, m, block)
            place(u, edge.block, merge ? merge->self : around);
    }
}

/* So it is in any valid module. Once the intervals are current. */
static bool headers_dominate_constructs(const sm_module *m, const sm_stretch *stretch)
{
    for (uint32_t i = 0; i < stretch->blocks.count; i++) {
        const sm_inst *block = stretch->blocks.items[i];
        const sm_block_info *info = sm_block_entry(m, block);
        if (info->enter && info->construct &&
            !dominated(m, sm_at(m, sm_at(m, info->construct)->parent), block))
            return false;
    }
    return true;
}

static void release(const sm_module *m, const sm_stretch *stretch)
{
    for (uint32_t i = 0; i < stretch->blocks.count; i++)
        sm_block_entry(m, stretch->blocks.items[i])->number = SM_OUTSIDE_STRETCH;
}

/* The whole function */

void sm_compute_flow_without(sm_module *m, const sm_inst *function, const sm_inst *cut)
{
    sm_function_info *info = &m->functions.items[function->info];
    sm_inst *entry = sm_entry_block(m, function);
    assert(entry);
    info->touched = info->unreachable_blocks = 0;
    info->flow_known = true;
    sm_for_blocks(block, m, function) {
        *sm_block_entry(m, block) = (sm_block_info){0};
        info->unreachable_blocks++;
    }
    update u = {m, {.top = entry, .cut = cut}, .is_whole = true};
    *sm_block_entry(m, entry) = (sm_block_info){.enter = 1, .leave = INT64_MAX};
    gather_stretch(&u);
    sm_find_dominators(m, &u.stretch);
    for (uint32_t i = 0; i < u.stretch.blocks.count; i++)
        info->unreachable_blocks -= sm_block_entry(m, u.stretch.blocks.items[i])->enter != 0;
    info->is_well_nested = headers_dominate_constructs(m, &u.stretch);
    release(m, &u.stretch);
}

/* A stretch */

/* The last block that dominated all the touched ones, or NULL. No block above the first of them was
 * touched, so the way up can be trusted. */
static sm_inst *find_top(const sm_module *m, const sm_inst *function)
{
    sm_inst *top = NULL;
    uint64_t highest = 0;
    sm_for_touched(block, m, function) {
        uint64_t enter = sm_block_entry(m, block)->enter;
        highest = SM_MAX(highest, enter);
        if (enter && (!top || enter < sm_block_entry(m, top)->enter))
            top = block;
    }
    while (top && (sm_is_removed(top) || sm_block_entry(m, top)->leave < highest)) {
        const sm_inst *terminator = sm_maybe_at(m, sm_block_entry(m, top)->dominator);
        top = terminator ? sm_at(m, terminator->parent) : NULL;
    }
    return top;
}

static uint32_t last_touched_order(const sm_module *m, const sm_inst *function)
{
    uint32_t order = 0;
    sm_for_touched(block, m, function)
        order = SM_MAX(order, sm_is_removed(block) ? 0 : block->order);
    return order;
}

/* The first block that follows `top` in its construct, and likely all that was touched; or NULL. */
static sm_inst *find_bottom(const sm_module *m, const sm_inst *top, uint32_t least_order)
{
    for (const sm_inst *block = top;;) {
        const sm_inst *merge = sm_merge_of(m, block);
        sm_inst *next = merge ? sm_merge_block(m, merge) : sm_sole_successor(m, block);
        if (!next || next->order <= block->order)
            return NULL;
        const sm_block_info *info = sm_block_entry(m, next);
        if (info->enter && !dominated(m, top, next))
            return NULL;
        if (info->enter && info->touch != SM_TOUCHED_SOURCE && next->order >= least_order)
            return next;
        block = next;
    }
}

static bool holds_all_touched(const sm_module *m, const sm_inst *function)
{
    sm_for_touched(block, m, function)
        if (!sm_is_removed(block) && !is_in_stretch(m, block))
            return false;
    return true;
}

static bool has_other_way_in(const sm_module *m, const sm_stretch *stretch)
{
    for (uint32_t i = 1; i < stretch->blocks.count; i++) {
        const sm_inst *block = stretch->blocks.items[i];
        sm_for_predecessors(edge, m, block)
            if (dominated(m, stretch->bottom, edge.block)
                    ? block != stretch->bottom
                    : !is_in_stretch(m, edge.block) && sm_block_entry(m, edge.block)->enter)
                return true;
    }
    return false;
}

static bool branches_out(const sm_module *m, const sm_inst *block)
{
    sm_for_successors(edge, m, block)
        if (!is_in_stretch(m, edge.block))
            return true;
    return false;
}

/* False if a way out of the stretch has opened or closed: that concerns dominators beyond it. */
static bool update_dominators(sm_module *m, const sm_stretch *stretch, sm_function_info *function)
{
    bool *was_reachable = sm_arena_new(&m->scratch, bool, stretch->blocks.count);
    for (uint32_t i = 0; i < stretch->blocks.count; i++)
        was_reachable[i] = sm_block_entry(m, stretch->blocks.items[i])->enter;
    if (!sm_find_dominators(m, stretch))
        return false;
    for (uint32_t i = 0; i < stretch->blocks.count; i++) {
        sm_block_info *info = sm_block_entry(m, stretch->blocks.items[i]);
        bool is_reachable = info->number != SM_IN_STRETCH;
        if (is_reachable == was_reachable[i])
            continue;
        if (branches_out(m, stretch->blocks.items[i]))
            return false;
        function->unreachable_blocks += is_reachable ? -1u : 1;
        if (!is_reachable)
            info->enter = info->leave = info->spare = info->dominator = 0;
    }
    return true;
}

/* Tries from the top of what was touched, and then from each header around that. */
static bool find_stretch(sm_module *m, const sm_inst *function, sm_stretch *stretch)
{
    uint32_t least_order = last_touched_order(m, function);
    for (sm_inst *top = find_top(m, function); top;) {
        const sm_inst *around = sm_maybe_at(m, sm_block_entry(m, top)->construct);
        update u = {m, {.top = top, .bottom = find_bottom(m, top, least_order)}, .is_whole = false};
        if (u.stretch.bottom || !around) {
            gather_stretch(&u);
            *stretch = u.stretch;
            if (!u.has_failed && holds_all_touched(m, function) && !has_other_way_in(m, stretch))
                return true;
            release(m, stretch);
        }
        top = around ? sm_at(m, around->parent) : NULL;
    }
    return false;
}

void sm_update_flow(sm_module *m, const sm_inst *function)
{
    sm_function_info *info = &m->functions.items[function->info];
    sm_stretch stretch;
    bool has_same_entry = sm_block_entry(m, sm_entry_block(m, function))->enter == 1;
    if (info->is_well_nested && has_same_entry && find_stretch(m, function, &stretch) &&
        update_dominators(m, &stretch, info) && headers_dominate_constructs(m, &stretch)) {
        release(m, &stretch);
        sm_vouch_for_flow(m, function);
    } else {
        sm_compute_flow_without(m, function, NULL);
    }
}
