#include "analysis/flow_edit.h"

#include "analysis/flow.h"
#include "ir/touch.h"

/* Whether the analysis is current, and `block` can spare interval numbers for two new children. */
static bool can_patch_below(const sm_module *m, const sm_inst *block)
{
    return sm_is_flow_known(m, block) && sm_block_entry(m, block)->spare > 3;
}

/* The child's interval starts within the parent's spare numbers. If it is to dominate all that the
 * parent did, it ends where the parent's does. */
static void add_child(sm_module *m, const sm_inst *parent, const sm_inst *child, bool takes_over)
{
    const sm_inst *function = sm_function_of(m, parent);
    sm_vouch_for_flow(m, function);
    sm_block_info *above = sm_block_entry(m, parent);
    above->spare /= 2;
    *sm_block_entry(m, child) = (sm_block_info){
        .enter = above->enter + above->spare,
        .leave = takes_over ? above->leave : above->enter + 2 * above->spare - 1,
        .spare = above->spare,
        .dominator = parent->last,
        .construct = takes_over ? above->construct : sm_terminator(m, parent)->prev,
    };
    m->functions.items[function->info].unreachable_blocks--;
}

void sm_rename_phi_parent(sm_module *m, const sm_inst *block, sm_id old, sm_id replacement)
{
    sm_for_phis(phi, m, block)
        for (uint32_t i = 1; i < phi->arg_count; i += 2)
            if (sm_arg(m, phi, i) == old)
                sm_set_arg(m, phi, i, replacement);
}

static bool uses_earlier_sampled_image(const sm_module *m, const sm_inst *user,
                                       const sm_inst *first)
{
    for (uint32_t i = 0; i < user->arg_count; i++) {
        const sm_inst *image =
            sm_arg_is_id(m, user, i) ? sm_def_as(m, sm_arg(m, user, i), SpvOpSampledImage) : NULL;
        if (image && image->parent == first->parent && image->order < first->order)
            return true;
    }
    return false;
}

bool sm_would_part_sampled_image(const sm_module *m, const sm_inst *first)
{
    for (const sm_inst *inst = first; inst; inst = sm_next(m, inst))
        if (uses_earlier_sampled_image(m, inst, first))
            return true;
    return false;
}

bool sm_would_move_out_of_entry_block(const sm_module *m, const sm_inst *first)
{
    for (const sm_inst *inst = first; inst; inst = sm_next(m, inst))
        if (inst->op == SpvOpVariable || sm_is_debug_function_definition(m, inst))
            return true;
    return false;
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
    bool patch = sm_is_flow_known(m, block) && !merge && !sm_is_merge_block(m, block) &&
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
    if (patch)
        sm_vouch_for_flow(m, sm_function_of(m, above));
}

void sm_swap_with_next_block(sm_module *m, sm_inst *block)
{
    bool known = sm_is_flow_known(m, block);
    sm_move(m, sm_next_block(m, block), sm_before(block));
    if (known)
        sm_vouch_for_flow(m, sm_function_of(m, block));
}

/* A block that only branches on. */
static sm_inst *add_passage(sm_module *m, sm_place place, sm_id label, const sm_inst *target)
{
    sm_inst *block = sm_insert(m, place, SpvOpLabel, 0, label, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(block), SpvOpBranch, 0, 0, SM_OPERANDS(target->id));
    return block;
}

/* An invalid module may lack the pair. */
static void remove_phi_pair(sm_module *m, sm_inst *phi, const sm_inst *parent)
{
    uint32_t index = sm_phi_operand_for(m, phi, parent);
    if (index < phi->arg_count)
        sm_remove_operands(m, phi, index, 2);
}

/* Leaves the header's phi with one pair for the preheader and one for the back edge. */
static void part_phi(sm_module *m, sm_inst *phi, const sm_inst *preheader, const sm_inst *back_edge,
                     sm_id id)
{
    uint32_t back = sm_phi_operand_for(m, phi, back_edge);
    bool marked = back < phi->arg_count && m->slots.items[phi->args + back].marked;
    sm_inst *outer = sm_insert_copy(m, sm_before(sm_terminator(m, preheader)), phi, id);
    sm_take_line(m, outer, NULL);
    remove_phi_pair(m, outer, back_edge);
    sm_rewrite(m, phi, SpvOpPhi,
               SM_OPERANDS(id, preheader->id, sm_arg(m, phi, back), back_edge->id));
    m->slots.items[phi->args + 2].marked = marked;
}

void sm_add_preheader(sm_module *m, sm_inst *header, sm_id label, const sm_id *phi_ids)
{
    const sm_inst *back_edge = sm_back_edge_block(m, sm_merge_of(m, header));
    SM_LIST(sm_use) from_outside = {0};
    sm_for_uses(use, m, header->id)
        if (sm_is_branch_or_merge(use.user->op) &&
            !sm_dominates(m, header, sm_at(m, use.user->parent)))
            sm_list_push(&m->scratch, &from_outside, use);
    for (uint32_t i = 0; i < from_outside.count; i++)
        sm_set_arg(m, from_outside.items[i].user, from_outside.items[i].index, label);

    const sm_inst *preheader = add_passage(m, sm_before(header), label, header);
    sm_for_phis(phi, m, header) {
        if (phi->arg_count > 4 && back_edge)
            part_phi(m, phi, preheader, back_edge, *phi_ids++);
        else
            sm_set_arg(m, phi, back_edge && sm_arg(m, phi, 1) == back_edge->id ? 3 : 1, label);
    }
}

sm_inst *sm_add_loop_before(sm_module *m, sm_inst *block, sm_new_loop loop)
{
    const sm_inst *above = sm_sole_predecessor(m, block);
    sm_for_uses(use, m, block->id)
        if (sm_is_branch(use.user->op))
            sm_set_arg(m, use.user, use.index, loop.header);

    sm_inst *header = sm_insert(m, sm_before(block), SpvOpLabel, 0, loop.header, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(header), SpvOpLoopMerge, 0, 0,
              SM_OPERANDS(block->id, loop.latch, SpvLoopControlMaskNone));
    sm_inst *latch = header;
    if (loop.latch != loop.header) {
        sm_insert(m, sm_end_of(header), SpvOpBranch, 0, 0, SM_OPERANDS(loop.latch));
        latch = sm_insert(m, sm_before(block), SpvOpLabel, 0, loop.latch, SM_NO_OPERANDS);
    }
    sm_insert(m, sm_end_of(latch), SpvOpBranchConditional, 0, 0,
              SM_OPERANDS(loop.condition, loop.header, block->id));
    sm_rename_phi_parent(m, block, above->id, loop.latch);
    return latch;
}

static void branch_on(sm_module *m, const sm_inst *block, sm_id condition, sm_id if_true,
                      sm_id if_false)
{
    sm_inst *branch = sm_terminator(m, block);
    sm_rewrite(m, branch, SpvOpBranchConditional, SM_OPERANDS(condition, if_true, if_false));
    sm_take_line(m, branch, NULL);
}

static void branch_on_guard(sm_module *m, const sm_inst *block, sm_guard guard, sm_id other)
{
    sm_id old = sm_arg(m, sm_terminator(m, block), 0);
    branch_on(m, block, guard.guard, guard.stay_value ? old : other,
              guard.stay_value ? other : old);
}

static void declare_selection(sm_module *m, const sm_inst *header, const sm_inst *merge_block)
{
    sm_insert(m, sm_before(sm_terminator(m, header)), SpvOpSelectionMerge, 0, 0,
              SM_OPERANDS(merge_block->id, SpvSelectionControlMaskNone));
}

void sm_wrap_in_selection(sm_module *m, sm_inst *block, sm_id condition, const sm_inst *merge_block)
{
    sm_id target = sm_arg(m, sm_terminator(m, block), 0);
    /* A new instruction, since that tells replace_irrelevant_id that any condition will do. */
    sm_remove(m, sm_terminator(m, block));
    sm_insert(m, sm_end_of(block), SpvOpBranchConditional, 0, 0,
              SM_OPERANDS(condition, target, target));
    declare_selection(m, block, merge_block);
}

void sm_add_empty_arms(sm_module *m, sm_inst *block, sm_id condition, const sm_id labels[2])
{
    bool patch = can_patch_below(m, block);
    const sm_inst *target = sm_sole_successor(m, block), *arms[2] = {0};
    for (int side = 0; side < 2; side++)
        if (labels[side])
            arms[side] = add_passage(m, sm_before(target), labels[side], target);
    branch_on(m, block, condition, arms[0] ? labels[0] : target->id,
              arms[1] ? labels[1] : target->id);
    declare_selection(m, block, target);
    for (int side = 0; patch && side < 2; side++)
        if (arms[side])
            add_child(m, block, arms[side], false);
}

sm_inst *sm_add_detour(sm_module *m, sm_inst *block, sm_guard guard, sm_id label)
{
    bool patch = can_patch_below(m, block);
    const sm_inst *target = sm_sole_successor(m, block);
    sm_inst *detour = add_passage(m, sm_after(block), label, target);
    branch_on_guard(m, block, guard, label);
    declare_selection(m, block, target);
    sm_for_phis(phi, m, target)
        sm_append_args(m, phi, SM_OPERANDS(sm_arg(m, phi, 0), label));
    if (patch)
        add_child(m, block, detour, false);
    return detour;
}

void sm_add_side_exit(sm_module *m, sm_inst *block, sm_guard guard, sm_inst *target,
                      const sm_id *phi_values)
{
    bool patch = !sm_new_edge_changes_dominators(m, block, target);
    if (sm_sole_successor(m, block) != target) {
        sm_for_phis(phi, m, target) {
            sm_id value = *phi_values++;
            sm_append_args(m, phi, SM_OPERANDS(value, block->id));
        }
    }
    branch_on_guard(m, block, guard, target->id);
    if (patch)
        sm_vouch_for_flow(m, sm_function_of(m, block));
}

void sm_replace_branch_with_exit(sm_module *m, sm_inst *block, uint32_t op, sm_operands operands)
{
    bool patch = sm_is_reachable(m, block) && !sm_cut_changes_dominators(m, block);
    const sm_inst *target = sm_sole_successor(m, block);
    sm_for_phis(phi, m, target)
        remove_phi_pair(m, phi, block);
    sm_rewrite(m, sm_terminator(m, block), op, operands);
    if (patch)
        sm_vouch_for_flow(m, sm_function_of(m, block));
}
