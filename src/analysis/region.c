#include "analysis/region.h"

#include "analysis/exits.h"
#include "analysis/flow.h"

static const char *collect_blocks(sm_module *m, sm_region *region)
{
    sm_set_add(&region->members, region->entry);
    sm_list_push(&m->scratch, &region->blocks, region->entry);
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        const sm_inst *block = region->blocks.items[i];
        if (block == region->exit)
            continue;
        if (!sm_is_branch(sm_terminator(m, block)->op))
            return "the exit does not post-dominate the entry";
        sm_for_successors(edge, m, block) {
            if (!sm_dominates(m, region->entry, edge.block))
                return "a block other than the exit branches out of the region";
            if (sm_set_add(&region->members, edge.block))
                sm_list_push(&m->scratch, &region->blocks, edge.block);
        }
    }
    return NULL;
}

static bool cuts_construct_at(const sm_module *m, const sm_region *region, const sm_inst *block)
{
    const sm_inst *merge = block == region->exit ? NULL : sm_merge_of(m, block);
    if (merge &&
        (!sm_region_holds(region, sm_merge_block(m, merge)) ||
         (merge->op == SpvOpLoopMerge && !sm_region_holds(region, sm_continue_target(m, merge)))))
        return true;
    sm_for_uses(use, m, block->id)
        if (sm_is_merge(use.user->op) && !sm_region_holds(region, sm_at(m, use.user->parent)))
            return true;
    return false;
}

/* In a loop that can be left only by way of the exit, the exit also post-dominates blocks that
 * come after it. They belong to the region, and they branch out of it. */
static bool wraps_around_loop(sm_module *m, const sm_region *region)
{
    const sm_inst *loop = sm_enclosing_loop(m, region->entry);
    sm_inst *back_edge = loop ? sm_back_edge_block(m, loop) : NULL;
    if (!back_edge || !sm_post_dominates(m, region->exit, back_edge))
        return false;
    sm_for_blocks(block, m, sm_at(m, region->entry->parent))
        if (!sm_region_holds(region, block) && sm_dominates(m, region->entry, block) &&
            sm_post_dominates(m, region->exit, block))
            return true;
    return false;
}

const char *sm_find_region(sm_module *m, sm_inst *entry, sm_inst *exit, sm_region *region)
{
    *region = (sm_region){.entry = entry, .exit = exit, .members = sm_empty_set(m)};
    if (!sm_dominates(m, entry, exit))
        return "the entry does not dominate the exit";
    const char *reason = collect_blocks(m, region);
    if (reason)
        return reason;
    for (uint32_t i = 0; i < region->blocks.count; i++)
        if (cuts_construct_at(m, region, region->blocks.items[i]))
            return "the region cuts a construct in two";
    sm_for_successors(edge, m, exit)
        if (sm_region_holds(region, edge.block))
            return "the exit branches back into the region";
    if (wraps_around_loop(m, region))
        return "a block other than the exit branches out of the region";
    sm_sort_in_layout_order(m, &region->blocks);
    return NULL;
}

bool sm_region_defines(const sm_module *m, const sm_region *region, sm_id id)
{
    const sm_inst *block = sm_block_named_by(m, id);
    return block && sm_region_holds(region, block);
}

bool sm_region_is_entered_from_unreachable_block(sm_module *m, const sm_region *region)
{
    for (uint32_t i = 0; i < region->blocks.count; i++)
        sm_for_predecessors(edge, m, region->blocks.items[i])
            if (!sm_is_reachable(m, edge.block))
                return true;
    return false;
}

static bool is_input(const sm_module *m, const sm_region *region, const sm_inst *definition,
                     const sm_inst *user)
{
    if (definition->op == SpvOpFunctionParameter)
        return true;
    const sm_inst *home = sm_block_of(m, definition);
    return home && !sm_region_holds(region, home) && user->self != region->exit->last;
}

sm_inst_list sm_region_inputs(sm_module *m, const sm_region *region)
{
    sm_inst_list inputs = {0};
    sm_inst_set seen = sm_empty_set(m);
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        sm_for_children(user, m, region->blocks.items[i]) {
            for (uint32_t arg = 0; arg < user->arg_count; arg++) {
                sm_inst *used = sm_arg_is_id(m, user, arg) ? sm_def(m, sm_arg(m, user, arg)) : NULL;
                if (used && is_input(m, region, used, user) && sm_set_add(&seen, used))
                    sm_list_push(&m->scratch, &inputs, used);
            }
        }
    }
    sm_sort_in_layout_order(m, &inputs);
    return inputs;
}

static bool is_output(const sm_module *m, const sm_region *region, const sm_inst *inst)
{
    sm_for_uses(use, m, inst->id) {
        const sm_inst *block = sm_block_of(m, use.user);
        if (block && (!sm_region_holds(region, block) || use.user->self == region->exit->last))
            return true;
    }
    return false;
}

sm_inst_list sm_region_outputs(sm_module *m, const sm_region *region)
{
    sm_inst_list outputs = {0};
    for (uint32_t i = 0; i < region->blocks.count; i++)
        sm_for_children(inst, m, region->blocks.items[i])
            if (is_output(m, region, inst))
                sm_list_push(&m->scratch, &outputs, inst);
    return outputs;
}
