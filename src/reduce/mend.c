#include "reduce/mend.h"

#include "analysis/flow.h"
#include "ir/types.h"
#include "reduce/cut.h"
#include "reduce/stand_ins.h"

static sm_map structured_blocks(sm_module *m, const sm_inst *function)
{
    sm_map found = {.arena = &m->scratch};
    sm_inst_list pending = {0};
    sm_list_push(&m->scratch, &pending, sm_entry_block(m, function));
    while (pending.count) {
        const sm_inst *block = pending.items[--pending.count];
        if (!sm_map_add(&found, block->self))
            continue;
        sm_inst_list next = sm_structural_successors(m, block);
        for (uint32_t i = 0; i < next.count; i++)
            sm_list_push(&m->scratch, &pending, next.items[i]);
    }
    return found;
}

bool sm_is_orphan(sm_module *m, const sm_inst *block)
{
    if (sm_is_reachable(m, block) || sm_enclosing_construct(m, block))
        return false;
    sm_map structured = structured_blocks(m, sm_at(m, block->parent));
    return !sm_map_get(&structured, block->self);
}

sm_flow_change sm_begin_flow_change(sm_module *m, const sm_inst *block)
{
    sm_flow_change change = {sm_at(m, block->parent), {.arena = &m->scratch}, .switches = {0}};
    sm_map structured = structured_blocks(m, change.function);
    sm_for_blocks(other, m, change.function) {
        if (!sm_map_get(&structured, other->self))
            sm_map_add(&change.orphans, other->self);
        else if (sm_terminator(m, other)->op == SpvOpSwitch && sm_is_reachable(m, other))
            sm_list_push(&m->scratch, &change.switches, other);
    }
    return change;
}

static void end_block(sm_module *m, const sm_inst *block, uint32_t op, sm_operands operands)
{
    sm_inst *merge = sm_merge_of(m, block);
    if (merge)
        sm_remove(m, merge);
    sm_rewrite(m, sm_terminator(m, block), op, operands);
}

void sm_end_with_branch(sm_module *m, const sm_inst *block, sm_id target)
{
    end_block(m, block, SpvOpBranch, SM_OPERANDS(target));
}

void sm_end_with_return(sm_subject *s, const sm_inst *block)
{
    sm_module *m = &s->module;
    sm_id type = sm_at(m, block->parent)->type;
    if (sm_is_plain_type(m, type))
        end_block(m, block, SpvOpReturnValue, SM_OPERANDS(sm_zero_of(m, type)));
    else
        end_block(m, block, sm_op_of(m, type) == SpvOpTypeVoid ? SpvOpReturn : SpvOpUnreachable,
                  SM_NO_OPERANDS);
}

void sm_redirect(sm_module *m, const sm_inst *block, sm_id old, sm_id target)
{
    sm_inst *exit = sm_terminator(m, block);
    for (uint32_t i = 0; i < exit->arg_count; i++)
        if (sm_arg_is_id(m, exit, i) && sm_arg(m, exit, i) == old)
            sm_set_arg(m, exit, i, target);
}

bool sm_can_drop_edge(sm_module *m, const sm_inst *block, sm_id target)
{
    const sm_inst *loop = sm_loop_merge_of(m, block);
    if (loop && sm_continue_target(m, loop) == block)
        return sm_merge_block(m, loop)->id == target;
    loop = sm_enclosing_loop(m, block);
    return !loop || sm_at(m, loop->parent)->id != target;
}

bool sm_has_no_breaks(sm_module *m, const sm_inst *selection_merge)
{
    sm_for_predecessors(edge, m, sm_merge_block(m, selection_merge))
        if (edge.block->self != selection_merge->parent &&
            (edge.branch->op != SpvOpBranch ||
             sm_enclosing_construct(m, edge.block) != selection_merge))
            return false;
    return true;
}

void sm_remove_block(sm_subject *s, sm_inst *block)
{
    sm_module *m = &s->module;
    for (sm_use use; (use = sm_use_at(m, sm_id_entry(m, block->id).first_use)).user;) {
        if (use.user->op == SpvOpPhi)
            sm_remove_operands(m, use.user, use.index - 1, 2);
        else if (sm_is_merge(use.user->op) || sm_is_branch(use.user->op))
            end_block(m, sm_at(m, use.user->parent), SpvOpUnreachable, SM_NO_OPERANDS);
        else
            sm_cut(s, use.user);
    }
    end_block(m, block, SpvOpUnreachable, SM_NO_OPERANDS);
    while (block->first != block->last)
        sm_cut(s, sm_prev(m, sm_terminator(m, block)));
    sm_erase(m, block);
}

static void put_after_dominators(sm_module *m, const sm_inst *function)
{
    /* Moving a block discards the analysis, but changes no dominator. */
    sm_map dominators = {.arena = &m->scratch};
    sm_for_blocks(block, m, function) {
        const sm_inst *above = sm_immediate_dominator(m, block);
        sm_map_put(&dominators, block->self, above ? above->self : 0);
    }
    for (sm_inst *block = sm_entry_block(m, function), *next; block; block = next) {
        const sm_inst *above = sm_maybe_at(m, sm_map_get(&dominators, block->self));
        next = sm_next_block(m, block);
        if (above && above->order > block->order)
            sm_move(m, block, sm_after(above));
    }
}

/* False if no phi can be made that fits. */
static bool mend_phi(sm_subject *s, sm_inst *phi, sm_inst_list parents)
{
    sm_module *m = &s->module;
    sm_id_list pairs = {0};
    bool is_right = phi->arg_count == 2 * parents.count;
    for (uint32_t i = 0; i < parents.count; i++) {
        sm_id value = sm_arg(m, phi, sm_phi_operand_for(m, phi, parents.items[i]));
        if (!value || (sm_is_reachable(m, parents.items[i]) &&
                       !sm_reaches(m, value, sm_terminator(m, parents.items[i])))) {
            if (!sm_is_plain_type(m, phi->type))
                return false;
            value = sm_constant_for(s, phi);
            is_right = false;
        }
        sm_list_push(&m->scratch, &pairs, value);
        sm_list_push(&m->scratch, &pairs, parents.items[i]->id);
    }
    if (!is_right)
        sm_rewrite(m, phi, SpvOpPhi, (sm_operands){pairs.items, pairs.count});
    return parents.count;
}

/* Likewise. */
static bool mend_operands(sm_subject *s, sm_inst *inst)
{
    sm_module *m = &s->module;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sm_inst *value = sm_arg_is_id(m, inst, i) ? sm_def(m, sm_arg(m, inst, i)) : NULL;
        if (!value || value->op == SpvOpLabel || sm_reaches(m, value->id, inst))
            continue;
        if (!sm_is_plain_type(m, value->type))
            return false;
        sm_substitute_at(m, (sm_use){inst, i, 0}, sm_constant_for(s, value));
    }
    return true;
}

/* Validators up to 2023 refuse a case that leaves its loop, if the switch cannot be reached. */
static void skip_unreachable_switches(sm_module *m, sm_inst_list blocks)
{
    for (uint32_t i = 0; i < blocks.count; i++) {
        const sm_inst *block = blocks.items[i];
        if (!sm_is_removed(block) && sm_terminator(m, block)->op == SpvOpSwitch &&
            sm_merge_of(m, block) && !sm_is_reachable(m, block))
            sm_end_with_branch(m, block, sm_arg(m, sm_merge_of(m, block), 0));
    }
}

void sm_finish_flow_change(sm_subject *s, sm_flow_change change)
{
    sm_module *m = &s->module;
    skip_unreachable_switches(m, change.switches);
    sm_map structured = structured_blocks(m, change.function);
    sm_inst_list lost = {0}, unfit = {0};
    sm_for_blocks(block, m, change.function)
        if (!sm_map_get(&structured, block->self) && !sm_map_get(&change.orphans, block->self))
            sm_list_push(&m->scratch, &lost, block);
    while (lost.count)
        sm_remove_block(s, lost.items[--lost.count]);

    put_after_dominators(m, change.function);
    sm_for_blocks(block, m, change.function)
        sm_for_children(inst, m, block)
            if (inst->op == SpvOpPhi ? !mend_phi(s, inst, sm_distinct_predecessors(m, block))
                                     : !mend_operands(s, inst))
                sm_list_push(&m->scratch, &unfit, inst);
    while (unfit.count)
        sm_cut(s, unfit.items[--unfit.count]);
}
