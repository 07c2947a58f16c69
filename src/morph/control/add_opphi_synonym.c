#include "analysis/flow.h"
#include "analysis/values.h"
#include "ir/features.h"
#include "morph/control/propagate.h"
#include "morph/define.h"
#include "morph/hazards.h"

typedef Sm__AddOpphiSynonym entry;

static bool is_allowed_type(const sm_module *m, sm_id type)
{
    uint32_t storage_class = sm_storage_class(m, type);
    if (storage_class == SpvStorageClassWorkgroup || storage_class == SpvStorageClassStorageBuffer)
        return sm_has_capability(m, SpvCapabilityVariablePointers);
    return sm_is_scalar_type(m, type) || sm_is_composite_type(m, type);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def_as(m, t->block_id, SpvOpLabel);
    SM_NEED(block && !sm_claim_on(&s->facts, SM_DEAD, block->id), "the block is missing or dead");
    sm_inst_list sources = sm_distinct_predecessors(m, block);
    SM_NEED(sources.count, "the block has no predecessor");
    SM_NEED(t->n_pred_to_id <= SM_MAX_ARGS / 2, "a phi cannot list that many pairs");
    for (size_t i = 0; i < t->n_pred_to_id; i++)
        SM_NEED(sm_def(m, t->pred_to_id[i]->first) && sm_type_of(m, t->pred_to_id[i]->second),
                "a pair names an undefined id, or no value");
    sm_map values = sm_map_of_pairs(m, t->pred_to_id, t->n_pred_to_id);
    SM_NEED(values.count == t->n_pred_to_id, "a block is listed twice");

    sm_id first = sm_map_get(&values, sources.items[0]->id), type = sm_type_of(m, first);
    bool trusted = true;
    for (uint32_t i = 0; i < sources.count; i++) {
        sm_id value = sm_map_get(&values, sources.items[i]->id);
        SM_NEED(value, "a predecessor has no value");
        sm_trust same =
            value == first ? SM_TRUSTED : sm_synonymy(&s->facts, sm_whole(first), sm_whole(value));
        SM_NEED(same && sm_type_of(m, value) == type, "the values are not synonyms of one type");
        SM_NEED(sm_is_available_before(m, value, sm_terminator(m, sources.items[i])),
                "a value is not available in its predecessor");
        trusted &= same == SM_TRUSTED;
    }
    SM_NEED(is_allowed_type(m, type), "a phi cannot have that type");

    SM_UNSOUND_IF(t->n_pred_to_id > sources.count, "a listed block is no predecessor");
    SM_UNSOUND_IF(!trusted, "it relies on an untrusted fact");
    SM_UNSOUND_FOR(sm_why_not_phi_of(m, type));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_id first = t->pred_to_id[0]->second, type = sm_type_of(m, first);
    bool exact = !sm_has_trait(m, type, SM_TRAIT_RELAXED);
    sm_id_list pairs = {0};
    for (size_t i = 0; i < t->n_pred_to_id; i++) {
        sm_id value = t->pred_to_id[i]->second;
        exact &= sm_is_synonym_worthy(&s->facts, m, value) && !sm_is_undef(m, value);
        sm_list_push(&m->scratch, &pairs, value);
        sm_list_push(&m->scratch, &pairs, t->pred_to_id[i]->first);
    }
    sm_insert(m, sm_start_of(sm_def(m, t->block_id)), SpvOpPhi, type, t->fresh_id,
              (sm_operands){pairs.items, pairs.count});
    sm_add_synonym(&s->facts, m, sm_whole(t->fresh_id), sm_whole(first), sm_trust_if(exact));
}

static bool is_plain_value(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return value->op != SpvOpUndef && sm_is_plain_type(m, value->type);
}

/* Available before `point`, and if possible with synonyms, so that the phi's values can differ. */
static const sm_inst *pick_value(sm_proposer *p, const sm_inst *point)
{
    const sm_inst *value = NULL;
    for (int tries = 0; tries < 3; tries++) {
        sm_site site = sm_chance(p, 60) ? SM_SITE_SCALAR : SM_SITE_COMPOSITE;
        value = sm_pick_available(p, point, site, is_plain_value, 0);
        if (value && sm_class_of_id(sm_trusted_synonyms(p->facts), value->id))
            break;
    }
    return value && sm_is_synonym_worthy(p->facts, p->module, value->id) ? value : NULL;
}

/* The value itself, or one near it in its class. */
static sm_id pick_synonym(sm_proposer *p, const sm_inst *value, const sm_inst *point)
{
    enum {
        MEMBERS_LOOKED_AT = 8
    };
    const sm_synonyms *synonyms = sm_trusted_synonyms(p->facts);
    sm_datum start = sm_known_datum(synonyms, sm_whole(value->id)), datum = start;
    sm_id chosen = value->id;
    for (uint32_t steps = 0, candidates = 1; start && steps < MEMBERS_LOOKED_AT; steps++) {
        datum = synonyms->data.items[datum].next_member;
        if (datum == start)
            break;
        const sm_datum_info *member = &synonyms->data.items[datum];
        if (!member->whole && member->type == value->type &&
            sm_is_available_before(p->module, member->root, point) &&
            sm_below(p, ++candidates) == 0)
            chosen = member->root;
    }
    return chosen;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    if (!block || sm_claim_on(p->facts, SM_DEAD, block->id))
        return;
    uint32_t edges = sm_incoming_edge_count(m, block);
    if (edges > SM_MOST_PROPOSED_EDGES || (edges == 1 && sm_chance(p, 70)))
        return;
    const sm_inst *dominator = sm_immediate_dominator(m, block);
    const sm_inst *value = dominator ? pick_value(p, sm_terminator(m, dominator)) : NULL;
    if (!value)
        return;
    sm_inst_list sources = sm_distinct_predecessors(m, block);
    sm_pairs pairs = {0};
    for (uint32_t i = 0; i < sources.count; i++)
        sm_add_pair(m, &pairs, sources.items[i]->id,
                    pick_synonym(p, value, sm_terminator(m, sources.items[i])));
    SM_TRY(p, add_opphi_synonym, .block_id = block->id, .fresh_id = sm_fresh(p),
           .n_pred_to_id = pairs.count, .pred_to_id = pairs.items);
}

SM_DEFINE_KIND(add_opphi_synonym, .summary = "Adds a phi whose values are all known to be equal",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym,
                        SM_KIND_replace_opphi_id_from_dead_predecessor});
