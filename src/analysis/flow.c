#include "analysis/flow.h"

#include "ir/inst_set.h"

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
    sm_inst_set seen = sm_empty_set(m);
    sm_set_add(&seen, sm_at(m, loop_merge->parent));
    sm_set_add(&seen, sm_merge_block(m, loop_merge));
    sm_list_push(&m->scratch, &found, sm_continue_target(m, loop_merge));
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.items[i] == block)
            return true;
        sm_inst_list next = sm_structural_successors(m, found.items[i]);
        for (uint32_t j = 0; j < next.count; j++)
            if (sm_set_add(&seen, next.items[j]))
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
