#include "analysis/flow_edit.h"

#include "analysis/flow.h"
#include "base/map.h"

static sm_function_info *function_info(const sm_module *m, const sm_inst *block)
{
    return &m->functions.items[sm_at(m, block->parent)->info];
}

/* Whether the analysis is current, and `block` can spare interval numbers for a new child. */
static bool can_patch_below(const sm_module *m, const sm_inst *block)
{
    return function_info(m, block)->flow_known && m->blocks.items[block->info].spare > 1;
}

/* The child's interval starts within the parent's spare numbers. If it is to dominate all that the
 * parent did, it ends where the parent's does. */
static void add_child(sm_module *m, const sm_inst *parent, const sm_inst *child, bool takes_over)
{
    sm_block_info *above = &m->blocks.items[parent->info];
    above->spare /= 2;
    m->blocks.items[child->info] = (sm_block_info){
        .enter = above->enter + above->spare,
        .leave = takes_over ? above->leave : above->enter + 2 * above->spare - 1,
        .spare = above->spare,
        .dominator = parent->last,
        .construct = takes_over ? above->construct : sm_terminator(m, parent)->prev,
    };
    function_info(m, parent)->flow_known = true;
}

void sm_rename_phi_parent(sm_module *m, const sm_inst *block, sm_id old, sm_id replacement)
{
    sm_for_phis(phi, m, block)
        for (uint32_t i = 1; i < phi->arg_count; i += 2)
            if (sm_arg(m, phi, i) == old)
                sm_set_arg(m, phi, i, replacement);
}

/* The analysis names dominators and constructs by terminator and merge instruction. Those move to
 * the new block, so the blocks below need no update. */
sm_inst *sm_split_block(sm_module *m, sm_inst *first, sm_id label)
{
    sm_inst *block = sm_at(m, first->parent);
    bool patch = can_patch_below(m, block);
    sm_inst *rest = sm_insert(m, sm_after(block), SpvOpLabel, 0, label, SM_NO_OPERANDS);
    for (sm_inst *inst = first, *next; inst; inst = next) {
        next = sm_next(m, inst);
        sm_move(m, inst, sm_end_of(rest));
    }
    sm_insert(m, sm_end_of(block), SpvOpBranch, 0, 0, SM_OPERANDS(label));

    sm_for_successors(edge, m, rest)
        sm_rename_phi_parent(m, edge.block, block->id, label);
    sm_for_phis(phi, m, rest)
        sm_set_arg(m, phi, 1, block->id);
    if (patch)
        add_child(m, block, rest, true);
    return rest;
}

void sm_merge_into_predecessor(sm_module *m, sm_inst *block)
{
    sm_inst *above = sm_sole_predecessor(m, block);
    sm_inst *merge = sm_merge_of(m, above);
    bool patch = function_info(m, block)->flow_known && !merge && !sm_is_merge_block(m, block) &&
                 !sm_is_continue_target(m, block);

    sm_remove(m, sm_terminator(m, above));
    sm_for_children_safe(inst, m, block) {
        if (inst->op == SpvOpPhi) {
            sm_replace_mentions(m, inst->id, sm_arg(m, inst, 0));
            sm_remove(m, inst);
        } else {
            sm_move(m, inst, sm_end_of(above));
        }
    }
    if (merge && sm_arg(m, merge, 0) == block->id) {
        sm_remove(m, merge);
    } else if (merge) {
        sm_inst *terminator = sm_terminator(m, above);
        sm_move(m, merge, sm_before(terminator));
        if (terminator->line || terminator->markers)
            sm_take_line(m, merge, terminator);
    }
    sm_replace_mentions(m, block->id, above->id);
    sm_remove(m, block);
    function_info(m, above)->flow_known = patch;
}

void sm_swap_with_next_block(sm_module *m, sm_inst *block)
{
    bool known = function_info(m, block)->flow_known;
    sm_move(m, sm_next_block(m, block), sm_before(block));
    function_info(m, block)->flow_known = known;
}

/* Unlike sm_rewrite, this keeps the marks of the pairs that stay. */
static void remove_phi_pair(sm_module *m, sm_inst *phi, uint32_t index)
{
    sm_id_list kept = {0};
    uint32_t old_slots = phi->args;
    for (uint32_t i = 0; i < phi->arg_count; i++)
        if (i / 2 != index / 2)
            sm_list_push(&m->scratch, &kept, sm_arg(m, phi, i));
    sm_rewrite(m, phi, SpvOpPhi, (sm_operands){kept.items, kept.count});
    for (uint32_t i = 0; i < kept.count; i++)
        m->slots.items[phi->args + i].marked =
            m->slots.items[old_slots + i + (i < index ? 0 : 2)].marked;
}

/* Leaves the header's phi with one pair for the preheader and one for the back edge. */
static void part_phi(sm_module *m, sm_inst *phi, const sm_inst *preheader, const sm_inst *back_edge,
                     sm_id id)
{
    uint32_t back = sm_phi_operand_for(m, phi, back_edge);
    bool marked = back < phi->arg_count && m->slots.items[phi->args + back].marked;
    sm_inst *outer = sm_insert_copy(m, sm_before(sm_terminator(m, preheader)), phi, id);
    sm_take_line(m, outer, NULL);
    remove_phi_pair(m, outer, back);
    sm_rewrite(m, phi, SpvOpPhi,
               SM_OPERANDS(id, preheader->id, sm_arg(m, phi, back), back_edge->id));
    m->slots.items[phi->args + 2].marked = marked;
}

void sm_add_preheader(sm_module *m, sm_inst *header, sm_id label, const sm_id *phi_ids)
{
    const sm_inst *back_edge = sm_back_edge_block(m, sm_merge_of(m, header));
    SM_LIST(sm_use) from_outside = {0};
    sm_for_uses(use, m, header->id)
        if ((sm_is_branch(use.user->op) || sm_is_merge(use.user->op)) &&
            !sm_dominates(m, header, sm_at(m, use.user->parent)))
            sm_list_push(&m->scratch, &from_outside, use);
    for (uint32_t i = 0; i < from_outside.count; i++)
        sm_set_arg(m, from_outside.items[i].user, from_outside.items[i].index, label);

    sm_inst *preheader = sm_insert(m, sm_before(header), SpvOpLabel, 0, label, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(preheader), SpvOpBranch, 0, 0, SM_OPERANDS(header->id));
    sm_for_phis(phi, m, header) {
        if (phi->arg_count > 4)
            part_phi(m, phi, preheader, back_edge, *phi_ids++);
        else
            sm_set_arg(m, phi, back_edge && sm_arg(m, phi, 1) == back_edge->id ? 3 : 1, label);
    }
}

static void branch_on_guard(sm_module *m, const sm_inst *block, sm_guard guard, sm_id other)
{
    sm_inst *branch = sm_terminator(m, block);
    sm_id old = sm_arg(m, branch, 0);
    sm_rewrite(m, branch, SpvOpBranchConditional,
               guard.stay_value ? SM_OPERANDS(guard.guard, old, other)
                                : SM_OPERANDS(guard.guard, other, old));
    sm_take_line(m, branch, NULL);
}

sm_inst *sm_add_detour(sm_module *m, sm_inst *block, sm_guard guard, sm_id label)
{
    bool patch = can_patch_below(m, block);
    const sm_inst *target = sm_sole_successor(m, block);
    sm_inst *detour = sm_insert(m, sm_after(block), SpvOpLabel, 0, label, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(detour), SpvOpBranch, 0, 0, SM_OPERANDS(target->id));
    branch_on_guard(m, block, guard, label);
    sm_insert(m, sm_before(sm_terminator(m, block)), SpvOpSelectionMerge, 0, 0,
              SM_OPERANDS(target->id, SpvSelectionControlMaskNone));
    sm_for_phis(phi, m, target)
        sm_append_args(m, phi, SM_OPERANDS(sm_arg(m, phi, 0), label));
    if (patch)
        add_child(m, block, detour, false);
    return detour;
}

/* An edge changes no dominator if its source lies below its target's immediate dominator. */
static bool edge_changes_dominators(sm_module *m, const sm_inst *from, const sm_inst *to)
{
    const sm_inst *dominator = sm_immediate_dominator(m, to);
    return sm_is_reachable(m, from) && !(dominator && sm_dominates(m, dominator, from));
}

void sm_add_side_exit(sm_module *m, sm_inst *block, sm_guard guard, sm_inst *target,
                      const sm_id *phi_values)
{
    bool patch = !edge_changes_dominators(m, block, target);
    if (sm_sole_successor(m, block) != target) {
        sm_for_phis(phi, m, target) {
            sm_id value = *phi_values++;
            sm_append_args(m, phi, SM_OPERANDS(value, block->id));
        }
    }
    branch_on_guard(m, block, guard, target->id);
    function_info(m, block)->flow_known = patch;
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
static sm_map reach_below(sm_module *m, sm_inst *start, const sm_inst *top)
{
    sm_map reached = {.arena = &m->scratch};
    sm_inst_list pending = {0};
    sm_map_add(&reached, start->self);
    sm_list_push(&m->scratch, &pending, start);
    while (pending.count) {
        const sm_inst *block = pending.items[--pending.count];
        sm_for_successors(edge, m, block)
            if (edge.block != top && sm_dominates(m, top, edge.block) &&
                sm_map_add(&reached, edge.block->self))
                sm_list_push(&m->scratch, &pending, edge.block);
    }
    return reached;
}

/* Whether a result of `block` is used below `target`, or in a block of `also`. */
static bool is_used_from(sm_module *m, const sm_inst *block, const sm_inst *target,
                         const sm_map *also)
{
    sm_for_children(inst, m, block) {
        sm_for_uses(use, m, inst->id) {
            const sm_inst *where = sm_block_of(m, sm_point_of_use(m, use.user, use.index));
            if (where && (sm_dominates(m, target, where) || sm_map_get(also, where->self)))
                return true;
        }
    }
    return false;
}

/* The edge lets control bypass exactly those dominators of `target` that do not dominate `block`,
 * so only their results need a look. */
bool sm_side_exit_keeps_dominance(sm_module *m, const sm_inst *block, sm_inst *target)
{
    bool changes = edge_changes_dominators(m, block, target);
    if (has_phi_value_from_unreachable_block(m, sm_at(m, block->parent)))
        return false;
    if (!changes)
        return true;

    sm_inst_list bypassed = {0};
    for (sm_inst *above = sm_immediate_dominator(m, target);
         above && !sm_dominates(m, above, block); above = sm_immediate_dominator(m, above)) {
        /* Most refusals are found here, before the search below. */
        if (is_used_from(m, above, target, &(sm_map){0}))
            return false;
        sm_list_push(&m->scratch, &bypassed, above);
    }
    if (!bypassed.count)
        return true;
    sm_map reached = reach_below(m, target, bypassed.items[bypassed.count - 1]);
    for (uint32_t i = 0; i < bypassed.count; i++)
        if (is_used_from(m, bypassed.items[i], target, &reached))
            return false;
    return true;
}
