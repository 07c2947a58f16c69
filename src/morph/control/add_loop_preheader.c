#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "ir/features.h"
#include "morph/control/preheader.h"
#include "morph/define.h"

typedef Sm__AddLoopPreheader entry;

/* With two edges no phi needs parting, so the entry's ids for them are ignored. */
static uint32_t phi_ids_needed(const sm_module *m, const sm_inst *header)
{
    uint32_t count = 0;
    sm_for_phis(phi, m, header)
        count++;
    return sm_incoming_edge_count(m, header) > 2 ? count : 0;
}

static bool has_outer_role(const sm_module *m, const sm_inst *header)
{
    sm_for_uses(use, m, header->id)
        if (sm_is_merge(use.user->op) && use.user->parent != header->self)
            return true;
    return false;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *header = sm_def_as(m, t->loop_header_block, SpvOpLabel);
    SM_NEED(header && sm_loop_merge_of(m, header) && sm_incoming_edge_count(m, header) >= 2,
            "the block is not a loop header with two or more incoming edges");
    uint32_t needed = phi_ids_needed(m, header);
    SM_NEED(t->n_phi_id >= needed, "a phi has no fresh id");
    const sm_inst *back_edge = sm_back_edge_block(m, sm_loop_merge_of(m, header));
    sm_for_phis(phi, m, header)
        SM_NEED(phi->arg_count == 4 || (phi->arg_count > 4 && needed && back_edge),
                "a phi cannot be parted between the way in and the back edge");
    sm_id_list ids = {0};
    for (uint32_t i = 0; i <= needed; i++)
        sm_list_push(&m->scratch, &ids, i < needed ? t->phi_id[i] : t->fresh_id);
    SM_PASS_ON(sm_check_fresh_ids(s, ids));

    SM_UNSOUND_IF(!back_edge, "the back edge is unreachable, so it would be redirected too");
    SM_UNSOUND_IF(sm_reconverges_maximally(m) && !has_outer_role(m, header) &&
                      sm_distinct_predecessors(m, header).count > 2,
                  "the module does not allow paths to join at a block without a role");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_add_preheader(m, sm_def(m, t->loop_header_block), t->fresh_id, t->phi_id);
}

static sm_inst *existing_preheader(sm_module *m, const sm_inst *header)
{
    sm_inst *above = sm_immediate_dominator(m, header);
    return above && sm_sole_successor(m, above) == header && !sm_merge_of(m, above) &&
                   sm_incoming_edge_count(m, header) == 2
               ? above
               : NULL;
}

static sm_inst *try_preheader(sm_proposer *p, const sm_inst *header)
{
    uint32_t count = phi_ids_needed(p->module, header);
    sm_id label = sm_fresh(p), *phi_ids = sm_fresh_list(p, count);
    SM_TRY(p, add_loop_preheader, .loop_header_block = header->id, .fresh_id = label,
           .n_phi_id = count, .phi_id = phi_ids);
    return sm_def(p->module, label);
}

sm_inst *sm_supply_preheader(sm_proposer *p, const sm_inst *header)
{
    sm_inst *existing = existing_preheader(p->module, header);
    return existing ? existing : try_preheader(p, header);
}

static void propose(sm_proposer *p)
{
    const sm_inst *merge = SM_PICK_OP(p, SpvOpLoopMerge);
    const sm_inst *header = merge ? sm_at(p->module, merge->parent) : NULL;
    /* Front ends give nearly every loop a preheader, and a second one is only a split. */
    if (header && (!existing_preheader(p->module, header) || sm_chance(p, 10)))
        try_preheader(p, header);
}

SM_DEFINE_KIND(add_loop_preheader, .summary = "Routes every way into a loop through a new block",
               .fresh = {SM_FRESH(fresh_id), SM_ON_DEMAND_IN(SM_ID_LIST, phi_id)},
               .next = {SM_KIND_wrap_region_in_selection, SM_KIND_duplicate_region_with_selection,
                        SM_KIND_outline_function});
