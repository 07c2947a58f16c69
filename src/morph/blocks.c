#include "morph/blocks.h"

#include "analysis/flow_edit.h"
#include "facts/marks.h"

enum {
    MOST_PHI_OPERANDS = 1024
};

sm_flow_builder sm_start_flow(sm_state *s, const Sm__IdRange *ids, const sm_inst *block)
{
    return (sm_flow_builder){s, sm_start_building(s, ids, NULL),
                             sm_claim_on(&s->facts, SM_DEAD, block->id)};
}

sm_flow_builder sm_start_flow_before(sm_state *s, const Sm__IdRange *ids, const sm_inst *point)
{
    return (sm_flow_builder){s, sm_start_building(s, ids, point),
                             sm_deadness_at(&s->facts, &s->module, point)};
}

sm_inst *sm_begin_block(sm_flow_builder *f, sm_place place, sm_id label)
{
    sm_inst *block = sm_insert(f->b.m, place, SpvOpLabel, 0, label, SM_NO_OPERANDS);
    sm_add_claim(&f->s->facts, f->b.m, SM_DEAD, label, f->deadness);
    f->b.place = sm_end_of(block);
    return block;
}

sm_inst *sm_begin_new_block(sm_flow_builder *f, sm_place place)
{
    return sm_begin_block(f, place, sm_take_id(&f->b));
}

sm_inst *sm_begin_dead_block(sm_flow_builder *f, sm_place place, sm_id label)
{
    sm_inst *block = sm_begin_block(f, place, label);
    sm_add_claim(&f->s->facts, f->b.m, SM_DEAD, label, SM_TRUSTED);
    return block;
}

void sm_reopen_block(sm_flow_builder *f, const sm_inst *block)
{
    sm_remove(f->b.m, sm_terminator(f->b.m, block));
    f->b.place = sm_end_of(block);
}

void sm_emit_jump(sm_flow_builder *f, sm_id target)
{
    sm_emit(&f->b, SpvOpBranch, 0, SM_OPERANDS(target));
}

void sm_emit_fork(sm_flow_builder *f, sm_id condition, sm_id if_true, sm_id if_false)
{
    sm_emit(&f->b, SpvOpBranchConditional, 0, SM_OPERANDS(condition, if_true, if_false));
}

void sm_emit_guard(sm_flow_builder *f, sm_id condition, sm_id if_true, sm_id if_false)
{
    sm_emit_fork(f, condition, if_true, if_false);
    sm_mark_use(f->b.m, sm_terminator(f->b.m, sm_at(f->b.m, f->b.place.parent)), 0);
}

void sm_emit_loop_merge(sm_flow_builder *f, sm_id merge, sm_id continue_target)
{
    sm_emit(&f->b, SpvOpLoopMerge, 0, SM_OPERANDS(merge, continue_target, SpvLoopControlMaskNone));
}

void sm_emit_selection_merge(sm_flow_builder *f, sm_id merge)
{
    sm_emit(&f->b, SpvOpSelectionMerge, 0, SM_OPERANDS(merge, SpvSelectionControlMaskNone));
}

sm_diamond sm_add_diamond(sm_state *s, sm_builder *b, sm_inst *point, sm_id condition,
                          bool has_else)
{
    sm_module *m = b->m;
    sm_diamond d = {.header = sm_at(m, point->parent)};
    d.merge = sm_split_before(s, b, point);
    sm_id labels[2] = {sm_take_id(b)};
    labels[1] = has_else ? sm_take_id(b) : 0;
    sm_add_empty_arms(m, d.header, condition, labels);
    for (int side = 0; side < 2; side++)
        d.arms[side] = sm_def(m, labels[side]);
    return d;
}

sm_inst *sm_add_phi(sm_module *m, const sm_inst *block, sm_id type, sm_id id, sm_operands pairs)
{
    return sm_insert(m, sm_start_of(block), SpvOpPhi, type, id, pairs);
}

void sm_add_null_pairs(sm_flow_builder *f, const sm_inst *block, sm_id parent)
{
    sm_for_phis(phi, f->b.m, block)
        sm_append_args(f->b.m, phi, SM_OPERANDS(sm_declare_null(&f->b, phi->type), parent));
}

sm_inst_list sm_phis_of(sm_module *m, const sm_inst *block)
{
    sm_inst_list phis = {0};
    sm_for_phis(phi, m, block)
        sm_list_push(&m->scratch, &phis, phi);
    return phis;
}

bool sm_has_simple_phis(sm_module *m, const sm_inst *block)
{
    sm_for_phis(phi, m, block) {
        if (!sm_is_plain_type(m, phi->type) || phi->arg_count > MOST_PHI_OPERANDS)
            return false;
        for (uint32_t i = 0; i < phi->arg_count; i += 2)
            if (sm_is_marked(m, phi, i))
                return false;
    }
    return true;
}

void sm_retarget(sm_module *m, sm_inst *inst, sm_id old, sm_id replacement)
{
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i) && sm_arg(m, inst, i) == old)
            sm_set_arg(m, inst, i, replacement);
}

sm_counter sm_emit_counter(sm_builder *b, sm_id type, const sm_inst *header, sm_id preheader,
                           sm_id latch)
{
    sm_id zero = sm_declare_number(b, type, 0), one = sm_declare_number(b, type, 1);
    sm_counter counter = {.now = sm_take_id(b)};
    counter.next = sm_emit(b, SpvOpIAdd, type, SM_OPERANDS(counter.now, one));
    sm_add_phi(b->m, header, type, counter.now, SM_OPERANDS(zero, preheader, counter.next, latch));
    return counter;
}
