#include "analysis/values.h"
#include "facts/marks.h"
#include "morph/define.h"
#include "morph/hazards.h"

typedef Sm__ReplaceOpphiIdFromDeadPredecessor entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *phi = sm_def_as(m, t->opphi_id, SpvOpPhi);
    const sm_inst *parent = sm_def_as(m, t->pred_label_id, SpvOpLabel);
    sm_trust dead = sm_claim_on(&s->facts, SM_DEAD, t->pred_label_id);
    SM_NEED(phi, "there is no such phi");
    uint32_t index = parent ? sm_phi_operand_for(m, phi, parent) : 0;
    SM_NEED(parent && dead && index < phi->arg_count, "the label is no dead predecessor");
    SM_NEED(sm_type_of(m, t->replacement_id) == phi->type &&
                sm_is_available_before(m, t->replacement_id, sm_terminator(m, parent)),
            "the replacement has another type, or is not available there");

    SM_UNSOUND_IF(dead != SM_TRUSTED, "it relies on an untrusted fact");
    SM_UNSOUND_IF(sm_is_marked(m, phi, index), "the use is marked as a guard or a limit");
    SM_UNSOUND_FOR(sm_why_not_phi_of(m, phi->type));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *phi = sm_def(m, t->opphi_id);
    sm_set_arg(m, phi, sm_phi_operand_for(m, phi, sm_def(m, t->pred_label_id)), t->replacement_id);
}

/* One of the first few phis that name the block as a parent. */
static sm_use pick_phi_after(sm_proposer *p, const sm_inst *block)
{
    enum {
        MOST_USES = 8
    };
    sm_use chosen = {0};
    uint32_t looked_at = 0, candidates = 0;
    sm_for_uses(use, p->module, block->id) {
        if (use.user->op == SpvOpPhi && sm_below(p, ++candidates) == 0)
            chosen = use;
        if (++looked_at == MOST_USES)
            break;
    }
    return chosen;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *parent = NULL;
    sm_use use = {0};
    for (int tries = 0; tries < 6 && !use.user && (parent = sm_pick_claimed(p, SM_DEAD)); tries++)
        use = pick_phi_after(p, parent);
    if (!use.user || parent->op != SpvOpLabel)
        return;
    sm_id replacement = sm_supply_value(p, sm_terminator(m, parent), use.user->type);
    if (replacement != sm_arg(m, use.user, use.index - 1))
        SM_TRY(p, replace_opphi_id_from_dead_predecessor, .opphi_id = use.user->id,
               .pred_label_id = parent->id, .replacement_id = replacement);
}

/* Its sites exist only when several other kinds are in the swarm, so it seldom stays out itself. */
SM_DEFINE_KIND(replace_opphi_id_from_dead_predecessor,
               .summary = "Changes the value that a phi takes from a dead block",
               .next = {SM_KIND_replace_irrelevant_id}, .staple = true);
