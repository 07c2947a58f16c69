#include "morph/loops/loop_copy.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/neutral_edit.h"
#include "ir/decorations.h"

enum {
    /* Copies of copies would otherwise grow a module exponentially. */
    MOST_PROPOSED_INSTS = 160,
    SAMPLES = 3,
};

static bool has_only_plain_notes(const sm_module *m, sm_id id)
{
    sm_for_notes(note, m, id)
        if (note.user->op != SpvOpDecorate && note.user->op != SpvOpName)
            return false;
    return true;
}

/* Only unreachable code can use what is laid out later than the header, and yet outside. */
static bool uses_later_outsider(const sm_module *m, const sm_loop *loop, const sm_inst *inst)
{
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sm_inst *used = sm_arg_is_id(m, inst, i) ? sm_def(m, sm_arg(m, inst, i)) : NULL;
        const sm_inst *home = used ? sm_block_of(m, used) : NULL;
        if (home && home->order > loop->header->order && !sm_part_holds(&loop->part, home))
            return true;
    }
    return false;
}

static const char *why_not_copy(sm_module *m, const sm_loop *loop)
{
    const sm_part *part = &loop->part;
    for (uint32_t i = 0; i < part->blocks.count; i++) {
        const sm_inst *block = part->blocks.items[i];
        if (block != loop->header && !sm_is_named_only_from(m, block, part, NULL))
            return "the loop has another way in";
    }
    if (!sm_is_named_only_from(m, loop->merge, part, NULL))
        return "the merge block has another role, or another way in";
    if (!sm_has_simple_phis(m, loop->header) || !sm_has_simple_phis(m, loop->merge))
        return "a phi is marked, or is of no plain type";
    bool is_in_order = part->blocks.items[0] == loop->header;
    for (uint32_t i = 0; i < part->insts.count; i++) {
        const sm_inst *inst = part->insts.items[i];
        if (sm_effects_of(m, inst) & SM_EFFECT_UNMODELLED || !has_only_plain_notes(m, inst->id))
            return "the loop holds an instruction that cannot be copied";
        is_in_order &= !uses_later_outsider(m, loop, inst);
    }
    for (uint32_t i = 0; i < loop->outputs.count; i++) {
        sm_for_uses(use, m, loop->outputs.items[i]->id) {
            const sm_inst *block = sm_block_of(m, use.user);
            is_in_order &= block && (use.user->op == SpvOpPhi || sm_part_holds(part, block) ||
                                     block->order >= loop->merge->order);
        }
    }
    return is_in_order ? NULL : "unreachable code would come before what it uses";
}

const char *sm_find_loop(sm_module *m, sm_id header, sm_loop *loop)
{
    *loop = (sm_loop){.part = sm_empty_part(m), .header = sm_def_as(m, header, SpvOpLabel)};
    const sm_inst *merge = loop->header ? sm_loop_merge_of(m, loop->header) : NULL;
    if (!merge)
        return "the block is no loop header";
    loop->merge = sm_merge_block(m, merge);
    loop->continue_target = sm_continue_target(m, merge);
    loop->latch = sm_back_edge_block(m, merge);
    if (!loop->latch || !sm_is_reachable(m, loop->merge))
        return "the back edge or the merge block is unreachable";
    sm_for_predecessors(edge, m, loop->header)
        if (edge.block != loop->latch)
            loop->preheader = edge.block;
    const sm_inst *back_edge = sm_terminator(m, loop->latch);
    if (sm_incoming_edge_count(m, loop->header) != 2 || back_edge->op == SpvOpSwitch ||
        (loop->continue_target == loop->header && loop->latch != loop->header))
        return "the header does not have one way in and one plain back edge";
    const char *reason = sm_gather_blocks(m, &loop->part, (sm_inst_list){&loop->header, 1, 1},
                                          SM_OPERANDS(loop->merge->id));
    if (reason)
        return reason;
    sm_sort_in_layout_order(m, &loop->part.blocks);
    loop->outputs = sm_part_outputs(m, &loop->part);
    if ((reason = why_not_copy(m, loop)) ||
        (reason = sm_why_not_carry(m, loop->outputs, loop->merge)))
        return reason;
    return sm_why_not_restructure(m, &loop->part, loop->header);
}

const char *sm_why_continue_is_needed(sm_module *m, const sm_loop *loop)
{
    if (loop->continue_target == loop->header)
        return NULL;
    const char *reason = "the body has a continue";
    const sm_inst *source = sm_sole_predecessor(m, loop->continue_target);
    if (!source || sm_is_merge_block(m, loop->continue_target))
        return reason;
    if (source != loop->header && (sm_merge_of(m, source) || sm_enclosing_construct(m, source) !=
                                                                 sm_merge_of(m, loop->header)))
        return reason;
    sm_for_successors(edge, m, source)
        if (edge.block != loop->continue_target && edge.block != loop->merge)
            return reason;
    return NULL;
}

bool sm_pick_loop(sm_proposer *p, sm_loop *loop)
{
    sm_module *m = p->module;
    for (int tries = 1; tries <= SAMPLES; tries++) {
        const sm_inst *merge = SM_PICK_OP(p, SpvOpLoopMerge);
        if (merge && (tries == SAMPLES || sm_is_original(m, merge)))
            return !sm_find_loop(m, sm_at(m, merge->parent)->id, loop) &&
                   loop->part.insts.count <= MOST_PROPOSED_INSTS;
    }
    return false;
}

uint32_t sm_ids_of_closing(sm_module *m, const sm_loop *loop)
{
    return 2 * loop->outputs.count + sm_phis_of(m, loop->merge).count + 1;
}

uint32_t sm_ids_of_copying(const sm_loop *loop)
{
    uint32_t count = loop->part.blocks.count;
    for (uint32_t i = 0; i < loop->part.insts.count; i++)
        count += loop->part.insts.items[i]->id != 0;
    return count;
}

void sm_close_loop(sm_flow_builder *f, const sm_loop *loop)
{
    sm_module *m = f->b.m;
    sm_inst_list sources = sm_distinct_predecessors(m, loop->merge);
    for (uint32_t i = 0; i < loop->outputs.count; i++) {
        const sm_inst *value = loop->outputs.items[i];
        sm_id id = sm_take_id(&f->b);
        sm_replace_outside(m, &loop->part, value->id, id);
        sm_inst *phi = sm_add_phi(m, loop->merge, value->type, id, SM_NO_OPERANDS);
        for (uint32_t j = 0; j < sources.count; j++)
            sm_append_args(m, phi, SM_OPERANDS(value->id, sources.items[j]->id));
    }
    sm_inst *merge = sm_merge_of(m, loop->header);
    const uint32_t mere_hints = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask;
    sm_set_merge_control(m, merge, SM_OPERANDS(sm_arg(m, merge, 2) & mere_hints));
}

sm_inst *sm_add_inner_merge(sm_flow_builder *f, const sm_loop *loop)
{
    sm_module *m = f->b.m;
    const sm_inst *last = loop->part.blocks.items[loop->part.blocks.count - 1];
    sm_inst *inner = sm_begin_new_block(f, sm_after(last));
    sm_for_uses(use, m, loop->merge->id)
        if (sm_is_branch_or_merge(use.user->op))
            sm_set_arg(m, use.user, use.index, inner->id);
    sm_for_phis(phi, m, loop->merge) {
        const sm_inst *copy = sm_insert_copy(m, sm_end_of(inner), phi, sm_take_id(&f->b));
        sm_rewrite(m, phi, SpvOpPhi, SM_OPERANDS(copy->id, inner->id));
    }
    sm_emit_jump(f, loop->merge->id);
    return inner;
}

void sm_divert_entrance(sm_module *m, const sm_loop *loop, sm_id label)
{
    sm_for_uses(use, m, loop->header->id)
        if (sm_is_branch_or_merge(use.user->op) && !sm_part_holds(&loop->part, use.user))
            sm_set_arg(m, use.user, use.index, label);
}

sm_inst *sm_copy_with_facts(sm_state *s, sm_place place, const sm_inst *original,
                            const sm_map *renames)
{
    sm_module *m = &s->module;
    sm_inst *copy = sm_insert_renamed_copy(m, place, original, renames);
    if (!copy->id)
        return copy;
    sm_for_notes(note, m, original->id)
        if (note.user->op == SpvOpDecorate)
            sm_insert_renamed_copy(m, sm_after(note.user), note.user, renames);
    const sm_claim claims[] = {SM_DEAD, SM_IRRELEVANT, SM_POINTEE_IRRELEVANT};
    for (size_t i = 0; i < SM_COUNT_OF(claims); i++)
        sm_add_claim(&s->facts, m, claims[i], copy->id,
                     sm_claim_on(&s->facts, claims[i], original->id));
    return copy;
}

sm_map sm_copy_loop(sm_flow_builder *f, const sm_loop *loop)
{
    sm_module *m = f->b.m;
    const sm_part *part = &loop->part;
    sm_map renames = {.arena = &m->scratch};
    sm_map_reserve(&renames, part->insts.count);
    for (uint32_t i = 0; i < part->blocks.count; i++) {
        sm_map_put(&renames, part->blocks.items[i]->id, sm_take_id(&f->b));
        sm_for_children(inst, m, part->blocks.items[i])
            if (inst->id)
                sm_map_put(&renames, inst->id, sm_take_id(&f->b));
    }
    sm_divert_entrance(m, loop, sm_renamed(&renames, loop->header->id));
    for (uint32_t i = 0; i < part->blocks.count; i++) {
        const sm_inst *block = part->blocks.items[i];
        const sm_inst *copy = sm_copy_with_facts(f->s, sm_before(loop->header), block, &renames);
        sm_for_children(inst, m, block)
            sm_copy_with_facts(f->s, sm_end_of(copy), inst, &renames);
    }
    return renames;
}

void sm_divert_copy_exits(sm_module *m, const sm_loop *loop, const sm_inst *inner, sm_id label)
{
    sm_for_uses(use, m, inner->id)
        if (use.user->op != SpvOpPhi && !sm_part_holds(&loop->part, use.user))
            sm_set_arg(m, use.user, use.index, label);
}

void sm_add_renamed_pairs(sm_module *m, const sm_inst *to, const sm_inst *from,
                          const sm_map *renames)
{
    sm_inst_list sources = sm_phis_of(m, from), phis = sm_phis_of(m, to);
    for (uint32_t i = 0; i < phis.count; i++) {
        const sm_inst *source = sources.items[i];
        for (uint32_t j = 0, count = source->arg_count; j < count; j += 2)
            sm_append_args(m, phis.items[i],
                           SM_OPERANDS(sm_renamed(renames, sm_arg(m, source, j)),
                                       sm_renamed(renames, sm_arg(m, source, j + 1))));
    }
}

void sm_set_phi_pair(sm_module *m, sm_inst *phi, const sm_inst *old, sm_id value, sm_id parent)
{
    uint32_t index = sm_phi_operand_for(m, phi, old);
    sm_set_arg(m, phi, index, value);
    sm_set_arg(m, phi, index + 1, parent);
}

void sm_enter_from_copy(sm_module *m, const sm_loop *loop, const sm_map *renames)
{
    const sm_inst *latch = sm_copy_of(m, renames, loop->latch);
    sm_retarget(m, sm_terminator(m, latch), sm_renamed(renames, loop->header->id),
                loop->header->id);
    sm_for_phis(phi, m, loop->header)
        sm_set_phi_pair(m, phi, loop->preheader,
                        sm_renamed(renames, sm_phi_value(m, phi, loop->latch)), latch->id);
}
