#include "analysis/edges.h"

#include "analysis/flow.h"
#include "ir/inst_set.h"
#include "ir/touch.h"

/* An edge changes no dominator if its source lies below its target's immediate dominator. */
bool sm_new_edge_changes_dominators(sm_module *m, const sm_inst *from, const sm_inst *to)
{
    const sm_inst *dominator = sm_immediate_dominator(m, to);
    return sm_is_reachable(m, from) && !(dominator && sm_dominates(m, dominator, from));
}

static bool takes_local_value_from(sm_module *m, const sm_inst *parent)
{
    sm_for_uses(use, m, parent->id) {
        if (use.user->op != SpvOpPhi || !sm_is_reachable(m, sm_at(m, use.user->parent)))
            continue;
        const sm_inst *value = sm_def(m, sm_arg(m, use.user, use.index - 1));
        if (value && sm_block_of(m, value))
            return true;
    }
    return false;
}

/* spirv-fuzz counts this as a broken dominance, though the edge has no part in it. */
static bool has_phi_value_from_unreachable_block(sm_module *m, const sm_inst *function)
{
    if (!m->functions.items[function->info].unreachable_blocks)
        return false;
    sm_for_blocks(block, m, function)
        if (!sm_is_reachable(m, block) && takes_local_value_from(m, block))
            return true;
    return false;
}

/* The blocks that `start` reaches without leaving those that `top` strictly dominates. */
static sm_inst_set reach_below(sm_module *m, sm_inst *start, const sm_inst *top)
{
    sm_inst_set reached = sm_empty_set(m);
    sm_inst_list pending = {0};
    sm_set_add(&reached, start);
    sm_list_push(&m->scratch, &pending, start);
    while (pending.count) {
        const sm_inst *block = pending.items[--pending.count];
        sm_for_successors(edge, m, block)
            if (edge.block != top && sm_dominates(m, top, edge.block) &&
                sm_set_add(&reached, edge.block))
                sm_list_push(&m->scratch, &pending, edge.block);
    }
    return reached;
}

/* Whether a result of `block` is used below `target`, or in a block of `also`. */
static bool is_used_from(sm_module *m, const sm_inst *block, const sm_inst *target,
                         const sm_inst_set *also)
{
    sm_for_children(inst, m, block) {
        sm_for_uses(use, m, inst->id) {
            const sm_inst *where = sm_block_of(m, sm_point_of_use(m, use.user, use.index));
            if (where && (sm_dominates(m, target, where) || sm_set_holds(also, where)))
                return true;
        }
    }
    return false;
}

/* The edge lets control bypass exactly those dominators of `target` that do not dominate `block`,
 * so only their results need a look. */
bool sm_side_exit_keeps_dominance(sm_module *m, const sm_inst *block, sm_inst *target)
{
    bool changes = sm_new_edge_changes_dominators(m, block, target);
    if (has_phi_value_from_unreachable_block(m, sm_at(m, block->parent)))
        return false;
    if (!changes)
        return true;

    sm_inst_list bypassed = {0};
    for (sm_inst *above = sm_immediate_dominator(m, target);
         above && !sm_dominates(m, above, block); above = sm_immediate_dominator(m, above)) {
        /* Most refusals are found here, before the search below. */
        if (is_used_from(m, above, target, &(sm_inst_set){0}))
            return false;
        sm_list_push(&m->scratch, &bypassed, above);
    }
    if (!bypassed.count)
        return true;
    sm_inst_set reached = reach_below(m, target, bypassed.items[bypassed.count - 1]);
    for (uint32_t i = 0; i < bypassed.count; i++)
        if (is_used_from(m, bypassed.items[i], target, &reached))
            return false;
    return true;
}

/* The immediate dominator of the block's target after the cut: what its other ways in share. */
static const sm_inst *dominator_after_cut(sm_module *m, const sm_inst *block)
{
    const sm_inst *target = sm_sole_successor(m, block), *shared = NULL;
    sm_for_predecessors(edge, m, target) {
        if (edge.block == block || !sm_is_reachable(m, edge.block) ||
            sm_dominates(m, target, edge.block))
            continue;
        if (!shared)
            shared = edge.block;
        while (shared && !sm_dominates(m, shared, edge.block))
            shared = sm_immediate_dominator(m, shared);
    }
    return shared;
}

bool sm_target_outlives_cut(sm_module *m, const sm_inst *block)
{
    return dominator_after_cut(m, block) != NULL;
}

/* No dominator changes unless the target's does. */
bool sm_cut_changes_dominators(sm_module *m, const sm_inst *block)
{
    return sm_is_reachable(m, block) &&
           dominator_after_cut(m, block) != sm_immediate_dominator(m, sm_sole_successor(m, block));
}

/* With the flow analysis as it is after the cut. A block that stays reachable only gains
 * dominators, so of its uses only those in phis could suffer. */
static sm_cut_harm harm_to(sm_module *m, const sm_inst *block)
{
    if (!sm_is_reachable(m, block))
        return takes_local_value_from(m, block) ? SM_CUT_BREAKS_DOMINANCE : SM_CUT_IS_HARMLESS;
    sm_for_successors(edge, m, block)
        if (edge.block->order < block->order && sm_dominates(m, block, edge.block))
            return SM_CUT_BREAKS_DOMINANCE;
    const sm_inst *dominator = sm_immediate_dominator(m, block);
    return dominator && dominator->order > block->order ? SM_CUT_MISPLACES_BLOCK
                                                        : SM_CUT_IS_HARMLESS;
}

sm_cut_harm sm_harm_of_cut(sm_module *m, const sm_inst *block)
{
    const sm_inst *function = sm_at(m, block->parent);
    if (!sm_cut_changes_dominators(m, block))
        return has_phi_value_from_unreachable_block(m, function) ? SM_CUT_BREAKS_DOMINANCE
                                                                 : SM_CUT_IS_HARMLESS;
    sm_compute_flow_without(m, function, block);
    sm_cut_harm worst = SM_CUT_IS_HARMLESS;
    sm_for_blocks(other, m, function) {
        sm_cut_harm harm = harm_to(m, other);
        worst = SM_MAX(worst, harm);
    }
    sm_forget_flow(m, function);
    return worst;
}
