#include "morph/control/flattening.h"

#include "analysis/cfg.h"
#include "analysis/flow_edit.h"
#include "facts/reliance.h"
#include "morph/descriptors.h"
#include "morph/step.h"

typedef Sm__FlattenConditionalBranch entry;
typedef Sm__SideEffectWrapperInfo wrapper;

uint32_t sm_vector_lanes(const sm_module *m, sm_id type)
{
    return sm_op_of(m, type) == SpvOpTypeVector ? sm_lane_count(m, type) : 0;
}

sm_id sm_selector_id(const entry *t, uint32_t lanes)
{
    return lanes == 2   ? t->fresh_id_for_bvec2_selector
           : lanes == 3 ? t->fresh_id_for_bvec3_selector
           : lanes == 4 ? t->fresh_id_for_bvec4_selector
                        : 0;
}

sm_id sm_selector_type(const sm_module *m, uint32_t lanes)
{
    return sm_vector_type(m, sm_bool_type(m), lanes);
}

sm_map sm_index_wrappers(sm_module *m, const entry *t)
{
    sm_map index = {.arena = &m->scratch};
    for (uint32_t i = (uint32_t)t->n_side_effect_wrapper_info; i > 0; i--) {
        const sm_inst *inst = sm_resolve(m, t->side_effect_wrapper_info[i - 1]->instruction);
        if (inst)
            sm_map_put(&index, inst->self, i);
    }
    return index;
}

const wrapper *sm_wrapper_of(const entry *t, const sm_map *index, const sm_inst *inst)
{
    uint32_t position = sm_map_get(index, inst->self);
    return position ? t->side_effect_wrapper_info[position - 1] : NULL;
}

/* For each new use of the condition. */
static void inherit_mark(sm_module *m, const sm_arms *arms, const sm_inst *user, uint32_t index)
{
    if (sm_is_marked(m, sm_terminator(m, arms->header), 0))
        sm_mark_use(m, user, index);
}

static const sm_inst *last_on_side(const sm_arms *arms, bool side)
{
    sm_inst_list blocks = arms->blocks[side];
    return blocks.count ? blocks.items[blocks.count - 1] : arms->header;
}

static void phi_to_select(sm_module *m, const sm_arms *arms, sm_inst *phi, sm_id selector)
{
    /* Which side is tested matters only to the unsound case of a third parent, which may be first.
     */
    bool tested = arms->blocks[false].count;
    uint32_t if_true = (sm_arg(m, phi, 1) == last_on_side(arms, tested)->id) == tested ? 0 : 2;
    uint32_t if_false = 2 - if_true;
    bool marked[] = {sm_is_marked(m, phi, if_true), sm_is_marked(m, phi, if_false)};
    sm_rewrite(m, phi, SpvOpSelect,
               SM_OPERANDS(selector, sm_arg(m, phi, if_true), sm_arg(m, phi, if_false)));
    inherit_mark(m, arms, phi, 0);
    for (uint32_t i = 0; i < SM_COUNT_OF(marked); i++)
        if (marked[i])
            sm_mark_use(m, phi, 1 + i);
}

static void phis_to_selects(sm_module *m, const entry *t, const sm_arms *arms)
{
    bool used[SM_MOST_SELECTOR_LANES + 1] = {0};
    sm_for_phis(phi, m, arms->join) {
        uint32_t lanes = sm_vector_lanes(m, phi->type);
        sm_id selector = sm_selector_id(t, lanes);
        if (selector)
            used[lanes] = true;
        phi_to_select(m, arms, phi, selector ? selector : arms->condition);
    }
    sm_id c = arms->condition;
    for (uint32_t lanes = 2; lanes <= SM_MOST_SELECTOR_LANES; lanes++) {
        if (!used[lanes])
            continue;
        const sm_inst *selector = sm_insert(m, sm_start_of(arms->join), SpvOpCompositeConstruct,
                                            sm_selector_type(m, lanes), sm_selector_id(t, lanes),
                                            (sm_operands){(sm_id[]){c, c, c, c}, lanes});
        for (uint32_t i = 0; i < lanes; i++)
            inherit_mark(m, arms, selector, i);
    }
}

static wrapper borrow_wrapper(sm_state *s, const sm_inst *inst)
{
    wrapper w = {0};
    w.merge_block_id = sm_borrow_id(s);
    w.execute_block_id = sm_borrow_id(s);
    if (!sm_yields_value(&s->module, inst))
        return w;
    w.actual_result_id = sm_borrow_id(s);
    w.alternative_block_id = sm_borrow_id(s);
    w.placeholder_result_id = sm_borrow_id(s);
    w.value_to_copy_id = sm_find_zero(&s->facts, &s->module, inst->type, true);
    if (!w.value_to_copy_id)
        w.value_to_copy_id = sm_find_zero(&s->facts, &s->module, inst->type, false);
    return w;
}

/* The instruction's id passes to a phi of its result and a placeholder. */
static void add_alternative(sm_state *s, sm_inst *inst, const wrapper *w, const sm_inst *merge)
{
    sm_module *m = &s->module;
    const sm_inst *block =
        sm_insert(m, sm_before(merge), SpvOpLabel, 0, w->alternative_block_id, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(block), w->value_to_copy_id ? SpvOpCopyObject : SpvOpUndef, inst->type,
              w->placeholder_result_id,
              (sm_operands){&w->value_to_copy_id, w->value_to_copy_id ? 1 : 0});
    sm_insert(m, sm_end_of(block), SpvOpBranch, 0, 0, SM_OPERANDS(merge->id));
    sm_add_claim(&s->facts, m, SM_IRRELEVANT, w->placeholder_result_id, SM_TRUSTED);

    sm_id id = inst->id;
    sm_set_result_id(m, inst, w->actual_result_id);
    const sm_inst *phi =
        sm_insert(m, sm_start_of(merge), SpvOpPhi, inst->type, id,
                  SM_OPERANDS(inst->id, w->execute_block_id, w->placeholder_result_id, block->id));
    if (sm_feeds_marked_use(m, id))
        sm_mark_use(m, phi, 0);
}

static void wrap(sm_state *s, const sm_arms *arms, bool side, sm_inst *inst, const wrapper *w,
                 sm_trust dead)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_at(m, inst->parent);
    const sm_inst *merge = sm_split_block(m, sm_next(m, inst), w->merge_block_id);
    sm_split_block(m, inst, w->execute_block_id);
    sm_id skip = merge->id;
    if (sm_yields_value(m, inst)) {
        add_alternative(s, inst, w, merge);
        skip = w->alternative_block_id;
    }
    sm_inst *branch = sm_terminator(m, block);
    sm_insert(m, sm_before(branch), SpvOpSelectionMerge, 0, 0,
              SM_OPERANDS(merge->id, SpvSelectionControlMaskNone));
    sm_rewrite(m, branch, SpvOpBranchConditional,
               side ? SM_OPERANDS(arms->condition, w->execute_block_id, skip)
                    : SM_OPERANDS(arms->condition, skip, w->execute_block_id));
    inherit_mark(m, arms, branch, 0);
    sm_add_claim(&s->facts, m, SM_DEAD, merge->id, dead);
    sm_add_claim(&s->facts, m, SM_DEAD, w->execute_block_id, dead);
    sm_add_claim(&s->facts, m, SM_DEAD, skip, dead);
}

/* Moves an arm to directly after the header, and wraps what must stay conditional. */
static void unfold_arm(sm_state *s, const entry *t, const sm_map *index, const sm_arms *arms,
                       bool side)
{
    sm_module *m = &s->module;
    sm_inst_list blocks = arms->blocks[side];
    for (uint32_t i = blocks.count; i > 0; i--)
        sm_move(m, blocks.items[i - 1], sm_after(arms->header));
    for (uint32_t i = 0; i < blocks.count; i++) {
        sm_trust dead = sm_claim_on(&s->facts, SM_DEAD, blocks.items[i]->id);
        sm_for_children_safe(inst, m, blocks.items[i]) {
            if (!sm_needs_guard(inst))
                continue;
            const wrapper *given = sm_wrapper_of(t, index, inst);
            wrapper w = given ? *given : borrow_wrapper(s, inst);
            wrap(s, arms, side, inst, &w, dead);
            /* spirv-fuzz passes deadness on to a block's first wrapper alone. */
            dead = SM_UNCLAIMED;
        }
    }
}

void sm_flatten(sm_state *s, const entry *t, const sm_arms *arms)
{
    sm_module *m = &s->module;
    sm_map index = sm_index_wrappers(m, t);
    bool leading = t->true_branch_first;
    sm_inst_list lead = arms->blocks[leading], trail = arms->blocks[!leading];
    const sm_inst *second = trail.count ? trail.items[0] : arms->join;
    sm_inst *lead_exit = sm_terminator(m, last_on_side(arms, leading));

    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < arms->blocks[side].count; i++)
            sm_for_children(inst, m, arms->blocks[side].items[i])
                sm_forget_range(&s->facts.ranges, inst->id);
    if (sm_arms_differ(arms))
        phis_to_selects(m, t, arms);
    unfold_arm(s, t, &index, arms, !leading);
    unfold_arm(s, t, &index, arms, leading);
    if (lead.count) {
        sm_set_arg(m, lead_exit, 0, second->id);
        sm_rename_phi_parent(m, second, arms->header->id, sm_at(m, lead_exit->parent)->id);
    }
    sm_remove(m, sm_merge_of(m, arms->header));
    sm_remove(m, sm_terminator(m, arms->header));
    sm_insert(m, sm_end_of(arms->header), SpvOpBranch, 0, 0,
              SM_OPERANDS(lead.count ? lead.items[0]->id : second->id));
}
