#include <assert.h>

#include "analysis/cfg.h"
#include "morph/control/flattening.h"
#include "morph/define.h"

typedef Sm__FlattenConditionalBranch entry;
typedef Sm__SideEffectWrapperInfo wrapper;

enum {
    /* The two labels that every wrapper needs, and all that one around a value does. */
    IDS_FOR_EFFECT = 2,
    IDS_FOR_VALUE = 5,
    MOST_PROPOSED_WRAPPERS = 16,
};

/* OpSelect takes a scalar condition for a vector, and other composites at all, only from 1.4. */
static bool has_general_select(const sm_module *m)
{
    return sm_minor_version(m) >= 4;
}

static bool can_select(const sm_module *m, sm_id type)
{
    return has_general_select(m) || sm_is_scalar_type(m, type) || sm_vector_lanes(m, type) ||
           sm_op_of(m, type) == SpvOpTypePointer;
}

static const char *why_not_selects(const sm_module *m, const entry *t, const sm_arms *arms)
{
    sm_for_phis(phi, m, arms->join) {
        uint32_t lanes = sm_vector_lanes(m, phi->type);
        if (!can_select(m, phi->type) || (sm_arms_differ(arms) && phi->arg_count < 4))
            return "a phi cannot become an OpSelect";
        bool has_selector = sm_selector_id(t, lanes);
        if (lanes && (has_selector ? !sm_selector_type(m, lanes) : !has_general_select(m)))
            return "a vector phi has no selector, or that has no type";
    }
    return NULL;
}

static uint32_t ids_to_wrap(const sm_module *m, const sm_inst *inst)
{
    return sm_yields_value(m, inst) ? IDS_FOR_VALUE : IDS_FOR_EFFECT;
}

static void list_wrapper_ids(sm_arena *arena, const wrapper *w, uint32_t count, sm_id_list *ids)
{
    const sm_id all[IDS_FOR_VALUE] = {w->merge_block_id, w->execute_block_id, w->actual_result_id,
                                      w->alternative_block_id, w->placeholder_result_id};
    for (uint32_t i = 0; i < count; i++)
        sm_list_push(arena, ids, all[i]);
}

static void list_inner_fresh_ids(sm_arena *arena, const ProtobufCMessage *message, sm_id_list *ids)
{
    const entry *t = (const entry *)message;
    for (size_t i = 0; i < t->n_side_effect_wrapper_info; i++)
        list_wrapper_ids(arena, t->side_effect_wrapper_info[i], IDS_FOR_VALUE, ids);
}

static sm_verdict check_wrappers(sm_state *s, const entry *t, const sm_arms *arms)
{
    sm_module *m = &s->module;
    sm_id_list fresh = {0};
    for (uint32_t lanes = 2; lanes <= SM_MOST_SELECTOR_LANES; lanes++)
        if (sm_selector_id(t, lanes))
            sm_list_push(&m->scratch, &fresh, sm_selector_id(t, lanes));
    sm_map index = sm_index_wrappers(m, t);
    /* A wrapper is checked even if its instruction turns out to need none. */
    for (size_t i = 0; i < t->n_side_effect_wrapper_info; i++) {
        const wrapper *w = t->side_effect_wrapper_info[i];
        const sm_inst *inst = sm_resolve(m, w->instruction);
        if (!inst || sm_wrapper_of(t, &index, inst) != w)
            continue;
        list_wrapper_ids(&m->scratch, w, ids_to_wrap(m, inst), &fresh);
        SM_NEED(!sm_yields_value(m, inst) || (sm_type_of(m, w->value_to_copy_id) == inst->type &&
                                              sm_is_available_before(m, w->value_to_copy_id, inst)),
                "a placeholder's value has another type, or is not available there");
    }
    uint32_t gaps = 0;
    for (uint32_t i = 0; i < arms->guarded.count; i++)
        if (!sm_wrapper_of(t, &index, arms->guarded.items[i]))
            gaps += ids_to_wrap(m, arms->guarded.items[i]);
    SM_NEED(sm_can_borrow_ids(s, gaps), "an instruction has no wrapper");
    return sm_check_fresh_ids(s, fresh);
}

/* A placeholder may be anything, even undefined: it reaches only operations that cannot trap, and
 * the side of an OpSelect that is not chosen. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_arms arms = {0};
    SM_INAPPLICABLE_FOR(sm_find_arms(s, sm_def_as(m, t->header_block_id, SpvOpLabel), &arms));
    SM_INAPPLICABLE_FOR(why_not_selects(m, t, &arms));
    SM_PASS_ON(check_wrappers(s, t, &arms));

    SM_UNSOUND_FOR(sm_why_not_flatten(s, &arms));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_arms arms = {0};
    const char *objection = sm_find_arms(s, sm_def(&s->module, t->header_block_id), &arms);
    assert(!objection);
    sm_flatten(s, t, &arms);
}

static wrapper *propose_wrapper(sm_proposer *p, const sm_inst *inst)
{
    wrapper *w = sm_arena_new(&p->module->scratch, wrapper, 1);
    w->base.descriptor = &sm__side_effect_wrapper_info__descriptor;
    w->instruction = sm_describe(p->module, inst);
    w->merge_block_id = sm_fresh(p);
    w->execute_block_id = sm_fresh(p);
    if (!sm_yields_value(p->module, inst))
        return w;
    w->actual_result_id = sm_fresh(p);
    w->alternative_block_id = sm_fresh(p);
    w->placeholder_result_id = sm_fresh(p);
    w->value_to_copy_id = sm_supply_value(p, inst, inst->type);
    return w;
}

/* Flattening a wrapper mostly gives the same wrapper again. */
static bool is_worth_flattening(sm_proposer *p, const sm_arms *arms)
{
    const sm_module *m = p->module;
    sm_for_phis(phi, m, arms->join)
        if (!can_select(m, phi->type))
            return false;
    bool like_wrapper =
        arms->guarded.count == 1 && !sm_is_original(m, sm_merge_of(m, arms->header));
    return arms->guarded.count <= MOST_PROPOSED_WRAPPERS && (!like_wrapper || sm_chance(p, 10));
}

/* Most selections in a variant guard dead blocks, and those are refused at little cost. */
static bool pick_arms(sm_proposer *p, sm_arms *arms)
{
    for (int tries = 0; tries < 3; tries++) {
        const sm_inst *merge = SM_PICK_OP(p, SpvOpSelectionMerge);
        *arms = (sm_arms){0};
        if (merge && !sm_find_arms(p->state, sm_at(p->module, merge->parent), arms))
            return true;
    }
    return false;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_arms arms;
    if (!pick_arms(p, &arms) || !is_worth_flattening(p, &arms) ||
        sm_why_not_flatten(p->state, &arms))
        return;
    sm_id selectors[SM_MOST_SELECTOR_LANES + 1] = {0};
    bool wants_selectors = !has_general_select(m) || sm_chance(p, 50);
    sm_for_phis(phi, m, arms.join) {
        uint32_t lanes = sm_vector_lanes(m, phi->type);
        if (wants_selectors && lanes && lanes <= SM_MOST_SELECTOR_LANES && !selectors[lanes] &&
            sm_supply_vector_type(p, sm_bool_type(m), lanes))
            selectors[lanes] = sm_fresh(p);
    }
    wrapper **wrappers = sm_arena_new(&m->scratch, wrapper *, arms.guarded.count);
    for (uint32_t i = 0; i < arms.guarded.count; i++)
        wrappers[i] = propose_wrapper(p, arms.guarded.items[i]);
    SM_TRY(p, flatten_conditional_branch, .header_block_id = arms.header->id,
           .true_branch_first = sm_chance(p, 50), .fresh_id_for_bvec2_selector = selectors[2],
           .fresh_id_for_bvec3_selector = selectors[3], .fresh_id_for_bvec4_selector = selectors[4],
           .n_side_effect_wrapper_info = arms.guarded.count, .side_effect_wrapper_info = wrappers);
}

SM_DEFINE_KIND(flatten_conditional_branch,
               .summary = "Runs both arms of a selection, and selects between their results",
               .fresh = {SM_ON_DEMAND(fresh_id_for_bvec2_selector),
                         SM_ON_DEMAND(fresh_id_for_bvec3_selector),
                         SM_ON_DEMAND(fresh_id_for_bvec4_selector)},
               .list_inner_fresh_ids = list_inner_fresh_ids,
               .next = {SM_KIND_replace_boolean_constant_with_constant_binary,
                        SM_KIND_replace_irrelevant_id, SM_KIND_outline_function,
                        SM_KIND_merge_blocks});
