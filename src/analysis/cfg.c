#include "analysis/cfg.h"

sm_inst *sm_sole_successor(const sm_module *m, const sm_inst *block)
{
    const sm_inst *exit = sm_terminator(m, block);
    return exit->op == SpvOpBranch ? sm_def_as(m, sm_arg(m, exit, 0), SpvOpLabel) : NULL;
}

sm_inst *sm_sole_predecessor(const sm_module *m, const sm_inst *block)
{
    sm_edge edge = sm_predecessors(m, block);
    sm_inst *first = sm_next_predecessor(m, &edge) ? edge.block : NULL;
    return sm_next_predecessor(m, &edge) ? NULL : first;
}

uint32_t sm_incoming_edge_count(const sm_module *m, const sm_inst *block)
{
    uint32_t count = 0;
    sm_for_predecessors(edge, m, block)
        count++;
    return count;
}

sm_inst *sm_loop_merge_of(const sm_module *m, const sm_inst *block)
{
    sm_inst *merge = sm_merge_of(m, block);
    return merge && merge->op == SpvOpLoopMerge ? merge : NULL;
}

static bool is_named_by_merge(const sm_module *m, const sm_inst *block, uint32_t index)
{
    sm_for_uses(use, m, block->id)
        if (sm_is_merge(use.user->op) && use.index == index)
            return true;
    return false;
}

bool sm_is_merge_block(const sm_module *m, const sm_inst *block)
{
    return is_named_by_merge(m, block, 0);
}

bool sm_is_continue_target(const sm_module *m, const sm_inst *block)
{
    return is_named_by_merge(m, block, 1);
}

sm_inst *sm_block_tail(const sm_module *m, const sm_inst *block)
{
    sm_inst *merge = sm_merge_of(m, block);
    return merge ? merge : sm_terminator(m, block);
}

sm_inst *sm_body_start(const sm_module *m, const sm_inst *block)
{
    sm_inst *inst = sm_at(m, block->first);
    while (sm_is_in_prologue(m, inst))
        inst = sm_at(m, inst->next);
    return inst;
}

uint32_t sm_phi_operand_for(const sm_module *m, const sm_inst *phi, const sm_inst *parent)
{
    for (uint32_t i = 0; i + 1 < phi->arg_count; i += 2)
        if (sm_arg(m, phi, i + 1) == parent->id)
            return i;
    return phi->arg_count;
}

sm_inst *sm_point_of_use(const sm_module *m, sm_inst *user, uint32_t index)
{
    const sm_inst *block = NULL;
    if (user->op == SpvOpPhi)
        block = sm_def_as(m, sm_arg(m, user, index | 1), SpvOpLabel);
    else if (sm_is_branch(user->op))
        block = sm_block_of(m, user);
    return block ? sm_block_tail(m, block) : user;
}

sm_inst_list sm_structural_successors(sm_module *m, const sm_inst *block)
{
    sm_inst_list targets = {0};
    const sm_inst *merge = sm_merge_of(m, block);
    uint32_t named = !merge ? 0 : merge->op == SpvOpLoopMerge ? 2 : 1;
    for (uint32_t i = 0; i < named; i++) {
        sm_inst *target = sm_def_as(m, sm_arg(m, merge, i), SpvOpLabel);
        if (target)
            sm_list_push(&m->scratch, &targets, target);
    }
    sm_for_successors(edge, m, block)
        sm_list_push(&m->scratch, &targets, edge.block);
    return targets;
}

/* Parameters come before blocks among a function's children, so one key orders both. */
typedef struct {
    uint64_t key;
    sm_inst *inst;
} placed;

static int compare_places(const void *a, const void *b)
{
    uint64_t left = ((const placed *)a)->key, right = ((const placed *)b)->key;
    return (left > right) - (left < right);
}

void sm_sort_in_layout_order(sm_module *m, sm_inst_list *list)
{
    placed *places = sm_arena_new(&m->scratch, placed, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        sm_inst *inst = list->items[i];
        const sm_inst *block = sm_block_of(m, inst);
        places[i] = (placed){(uint64_t)(block ? block : inst)->order << 32 | inst->order, inst};
    }
    qsort(places, list->count, sizeof *places, compare_places);
    for (uint32_t i = 0; i < list->count; i++)
        list->items[i] = places[i].inst;
}

sm_inst_list sm_distinct_predecessors(sm_module *m, const sm_inst *block)
{
    sm_inst_list sources = {0};
    sm_for_predecessors(edge, m, block)
        sm_list_push(&m->scratch, &sources, edge.block);
    sm_sort_in_layout_order(m, &sources);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sources.count; i++)
        if (!kept || sources.items[kept - 1] != sources.items[i])
            sources.items[kept++] = sources.items[i];
    sources.count = kept;
    return sources;
}

sm_inst *sm_block_named_by(const sm_module *m, sm_id id)
{
    sm_inst *definition = sm_def(m, id);
    return !definition || definition->op == SpvOpLabel ? definition : sm_block_of(m, definition);
}
