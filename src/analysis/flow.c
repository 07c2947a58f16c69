#include "analysis/flow.h"

#include "base/map.h"

/* Each block's share of the interval numbers. A split or a new leaf takes half of what is left of
 * it, and SM_MAX_BOUND shares fit in 64 bits. */
#define SHARE (UINT64_C(1) << 41)

enum {
    UNSEEN = 0,
    SEEN = INT32_MAX,
};

static sm_block_info *info_of(const sm_module *m, const sm_inst *block)
{
    return &m->blocks.items[block->info];
}

typedef struct {
    sm_inst *block;
    uint32_t dominator, subtree_size;
    uint64_t next_enter;
} node;

static sm_edge successors_unless_cut(const sm_module *m, const sm_inst *block, const sm_inst *cut)
{
    sm_edge edge = sm_successors(m, block);
    if (block == cut)
        edge.next = edge.branch->arg_count;
    return edge;
}

/* Fills `nodes` from 1 with the reachable blocks in post-order, and numbers them so. */
static uint32_t number_in_post_order(sm_module *m, sm_inst *entry, const sm_inst *cut, node *nodes,
                                     uint32_t capacity)
{
    sm_edge *stack = sm_arena_new(&m->scratch, sm_edge, capacity);
    uint32_t depth = 0, count = 0;
    info_of(m, entry)->number = SEEN;
    stack[depth++] = successors_unless_cut(m, entry, cut);
    while (depth) {
        sm_edge *top = &stack[depth - 1];
        if (!sm_next_successor(m, top)) {
            nodes[++count].block = sm_at(m, top->branch->parent);
            info_of(m, nodes[count].block)->number = count;
            depth--;
        } else if (info_of(m, top->block)->number == UNSEEN) {
            info_of(m, top->block)->number = SEEN;
            stack[depth++] = successors_unless_cut(m, top->block, cut);
        }
    }
    return count;
}

static uint32_t common_dominator(const node *nodes, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a < b)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    }
    return a;
}

/* Structured control flow is reducible, so one sweep that ignores back edges is exact. */
static void find_dominators(const sm_module *m, const sm_inst *cut, node *nodes, uint32_t count)
{
    for (uint32_t from = count; from > 0; from--) {
        if (nodes[from].block == cut)
            continue;
        sm_for_successors(edge, m, nodes[from].block) {
            uint32_t to = info_of(m, edge.block)->number;
            if (to >= from)
                continue;
            uint32_t known = nodes[to].dominator;
            nodes[to].dominator = known ? common_dominator(nodes, known, from) : from;
        }
    }
}

static void assign_intervals(const sm_module *m, node *nodes, uint32_t count)
{
    for (uint32_t i = 1; i <= count; i++)
        nodes[nodes[i].dominator].subtree_size += ++nodes[i].subtree_size;
    nodes[0].next_enter = 1;
    for (uint32_t i = count; i > 0; i--) {
        node *above = &nodes[nodes[i].dominator];
        sm_block_info *info = info_of(m, nodes[i].block);
        info->enter = above->next_enter;
        above->next_enter += nodes[i].subtree_size * SHARE;
        info->leave = above->next_enter - 1;
        info->spare = SHARE;
        info->dominator = above->block ? above->block->last : 0;
        nodes[i].next_enter = info->enter + SHARE;
    }
}

static void place_in_construct(sm_module *m, sm_inst *block, sm_handle construct,
                               sm_inst_list *pending)
{
    if (info_of(m, block)->number == SEEN)
        return;
    info_of(m, block)->number = SEEN;
    info_of(m, block)->construct = construct;
    sm_list_push(&m->scratch, pending, block);
}

/* A header places its merge block and continue target before the walk goes inside, so breaks and
 * continues only ever meet blocks that are placed already. */
static void find_constructs(sm_module *m, sm_inst *entry)
{
    sm_inst_list pending = {0};
    place_in_construct(m, entry, 0, &pending);
    while (pending.count) {
        const sm_inst *block = pending.items[--pending.count];
        const sm_inst *merge = sm_merge_of(m, block);
        sm_handle around = info_of(m, block)->construct;
        if (merge)
            place_in_construct(m, sm_merge_block(m, merge), around, &pending);
        if (merge && merge->op == SpvOpLoopMerge)
            place_in_construct(m, sm_continue_target(m, merge), merge->self, &pending);
        sm_for_successors(edge, m, block)
            place_in_construct(m, edge.block, merge ? merge->self : around, &pending);
    }
}

void sm_compute_flow_without(sm_module *m, const sm_inst *function, const sm_inst *cut)
{
    uint32_t block_count = 0;
    sm_for_blocks(block, m, function) {
        *info_of(m, block) = (sm_block_info){0};
        block_count++;
    }
    sm_inst *entry = sm_entry_block(m, function);
    node *nodes = sm_arena_new(&m->scratch, node, block_count + 1);
    uint32_t reachable = number_in_post_order(m, entry, cut, nodes, block_count);
    find_dominators(m, cut, nodes, reachable);
    assign_intervals(m, nodes, reachable);
    find_constructs(m, entry);

    m->functions.items[function->info].unreachable_blocks = block_count - reachable;
    m->functions.items[function->info].flow_known = true;
}

void sm_compute_flow(sm_module *m, const sm_inst *function)
{
    sm_compute_flow_without(m, function, NULL);
}

sm_inst *sm_enclosing_loop(sm_module *m, const sm_inst *block)
{
    sm_inst *merge = sm_enclosing_construct(m, block);
    while (merge && merge->op != SpvOpLoopMerge)
        merge = sm_enclosing_construct(m, sm_at(m, merge->parent));
    return merge;
}

bool sm_in_continue_construct(sm_module *m, const sm_inst *loop_merge, const sm_inst *block)
{
    if (sm_is_reachable(m, block))
        return sm_in_continue_part(m, loop_merge, block);
    sm_inst_list found = {0};
    sm_map seen = {.arena = &m->scratch};
    sm_map_add(&seen, loop_merge->parent);
    sm_map_add(&seen, sm_merge_block(m, loop_merge)->self);
    sm_list_push(&m->scratch, &found, sm_continue_target(m, loop_merge));
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.items[i] == block)
            return true;
        sm_inst_list next = sm_structural_successors(m, found.items[i]);
        for (uint32_t j = 0; j < next.count; j++)
            if (sm_map_add(&seen, next.items[j]->self))
                sm_list_push(&m->scratch, &found, next.items[j]);
    }
    return false;
}

bool sm_in_any_continue_construct(sm_module *m, const sm_inst *block)
{
    for (const sm_inst *loop = sm_enclosing_loop(m, block); loop;
         loop = sm_enclosing_loop(m, sm_at(m, loop->parent)))
        if (sm_in_continue_construct(m, loop, block))
            return true;
    return false;
}

sm_inst *sm_back_edge_block(sm_module *m, const sm_inst *loop_merge)
{
    const sm_inst *header = sm_at(m, loop_merge->parent);
    sm_for_predecessors(edge, m, header)
        if (sm_dominates(m, header, edge.block))
            return edge.block;
    return NULL;
}
