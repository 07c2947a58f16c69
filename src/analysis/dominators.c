#include "analysis/dominators.h"

enum {
    ON_THE_WAY = SM_IN_STRETCH - 1
};

typedef struct {
    sm_inst *block;
    uint32_t dominator, subtree_size;
    bool is_above_bottom;
    uint64_t next_enter;
} node;

static sm_edge ways_on(const sm_module *m, const sm_stretch *stretch, const sm_inst *block)
{
    sm_edge edge = sm_successors(m, block);
    if (block == stretch->cut || block == stretch->bottom)
        edge.next = edge.branch->arg_count;
    return edge;
}

/* Fills `nodes` from 1 with the reachable blocks in post-order, and numbers them so. */
static uint32_t number_in_post_order(sm_module *m, const sm_stretch *stretch, node *nodes)
{
    sm_edge *stack = sm_arena_new(&m->scratch, sm_edge, stretch->blocks.count);
    uint32_t depth = 0, count = 0;
    sm_block_entry(m, stretch->top)->number = ON_THE_WAY;
    stack[depth++] = ways_on(m, stretch, stretch->top);
    while (depth) {
        sm_edge *edge = &stack[depth - 1];
        if (!sm_next_successor(m, edge)) {
            nodes[++count].block = sm_at(m, edge->branch->parent);
            sm_block_entry(m, nodes[count].block)->number = count;
            depth--;
        } else if (sm_block_entry(m, edge->block)->number == SM_IN_STRETCH) {
            sm_block_entry(m, edge->block)->number = ON_THE_WAY;
            stack[depth++] = ways_on(m, stretch, edge->block);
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
static void link_nodes(const sm_module *m, const sm_stretch *stretch, node *nodes, uint32_t count)
{
    for (uint32_t from = count; from > 0; from--) {
        for (sm_edge edge = ways_on(m, stretch, nodes[from].block); sm_next_successor(m, &edge);) {
            uint32_t to = sm_block_entry(m, edge.block)->number;
            if (to == SM_OUTSIDE_STRETCH || to >= from)
                continue;
            uint32_t known = nodes[to].dominator;
            nodes[to].dominator = known ? common_dominator(nodes, known, from) : from;
        }
    }
}

/* The blocks share evenly the numbers from the top's up to the bottom's. Those that dominate the
 * bottom come last among their siblings, so that their intervals can take in the bottom's. */
static bool assign_intervals(const sm_module *m, const sm_stretch *stretch, node *nodes,
                             uint32_t count)
{
    sm_block_info *top = sm_block_entry(m, stretch->top);
    uint64_t end = stretch->bottom ? sm_block_entry(m, stretch->bottom)->enter : top->leave + 1;
    uint64_t share = (end - top->enter) / count;
    for (uint32_t i = 1; i < count; i++) {
        nodes[i].is_above_bottom |= nodes[i].block == stretch->bottom;
        nodes[i].subtree_size += nodes[i].block != stretch->bottom;
        nodes[nodes[i].dominator].subtree_size += nodes[i].subtree_size;
        nodes[nodes[i].dominator].is_above_bottom |= nodes[i].is_above_bottom;
    }
    top->spare = share;
    nodes[count].next_enter = top->enter + share;
    for (uint32_t i = count - 1; i > 0; i--) {
        node *above = &nodes[nodes[i].dominator];
        sm_block_info *info = sm_block_entry(m, nodes[i].block);
        info->dominator = above->block->last;
        if (nodes[i].block == stretch->bottom)
            continue;
        uint64_t size = nodes[i].subtree_size * share;
        info->enter = nodes[i].is_above_bottom ? end - size : above->next_enter;
        info->leave = nodes[i].is_above_bottom ? top->leave : (above->next_enter += size) - 1;
        info->spare = share;
        nodes[i].next_enter = info->enter + share;
    }
    return share && (!stretch->bottom || nodes[count].is_above_bottom);
}

bool sm_find_dominators(sm_module *m, const sm_stretch *stretch)
{
    node *nodes = sm_arena_new(&m->scratch, node, stretch->blocks.count + 1);
    uint32_t count = number_in_post_order(m, stretch, nodes);
    link_nodes(m, stretch, nodes, count);
    return assign_intervals(m, stretch, nodes, count);
}
