#include "analysis/flow.h"
#include "facts/reliance.h"
#include "ir/decorations.h"
#include "morph/data/carrier.h"
#include "morph/data/operand.h"

typedef Sm__ReplacePhiWithVariable entry;

/* By debug information, which the load would come after. */
static bool is_used_among_phis(const sm_module *m, const sm_inst *phi)
{
    sm_for_uses(use, m, phi->id)
        if (use.user->op != SpvOpPhi && use.user->parent == phi->parent &&
            sm_is_in_prologue(m, use.user))
            return true;
    return false;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *phi = sm_def_as(m, t->phi_id, SpvOpPhi);
    SM_NEED_IDS(t, SM_IDS_OF_CARRIER);
    SM_NEED(phi && sm_is_reachable(m, sm_block_of(m, phi)), "it is no phi that can be reached");
    SM_NEED(sm_can_be_carried(m, phi, 0), "the phi's type is large, decorated or not plain");
    SM_NEED(!sm_needs_its_decorations(m, phi->id), "the phi is decorated");
    SM_NEED(!is_used_among_phis(m, phi), "debug information among the phis uses it");
    SM_NEED(!sm_feeds_marked_use(m, phi->id), "the phi feeds a guard or a limit");
    for (uint32_t i = 0; i < phi->arg_count; i += 2)
        SM_NEED(!sm_is_marked(m, phi, i), "an operand is marked as a guard or a limit");
    SM_INAPPLICABLE_FOR(sm_why_not_keep_in_class(s, t->storage_class, phi));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *phi = sm_def(m, t->phi_id);
    sm_builder b = sm_start_building(s, t->fresh_ids, phi);
    sm_id variable = sm_new_carrier(&b, t->storage_class, phi->type, 0);
    for (uint32_t i = 0; i < phi->arg_count; i += 2) {
        /* In a block that cannot be reached, the operand may not be defined yet. */
        const sm_inst *parent = sm_def(m, sm_arg(m, phi, i + 1));
        if (!sm_is_reachable(m, parent))
            continue;
        sm_builder at_tail = sm_build_before(m, sm_block_tail(m, parent));
        sm_emit_store(&at_tail, variable, sm_arg(m, phi, i));
    }
    sm_move(m, phi, sm_before(sm_body_start(m, sm_block_of(m, phi))));
    sm_rewrite(m, phi, SpvOpLoad, SM_OPERANDS(variable));
}

static void propose(sm_proposer *p)
{
    const sm_inst *phi = SM_PICK_OP(p, SpvOpPhi);
    if (phi)
        SM_TRY(p, replace_phi_with_variable, .phi_id = phi->id,
               .storage_class = sm_draw_storage_class(p, phi),
               .fresh_ids = sm_fresh_range(p, SM_IDS_OF_CARRIER));
}

SM_DEFINE_KIND(replace_phi_with_variable,
               .summary = "Replaces a phi with a variable that each predecessor stores to",
               SM_FRESH_RANGE, .suits_wgsl = true);
