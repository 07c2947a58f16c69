#include "analysis/calls.h"
#include "morph/declare/rules.h"
#include "morph/define.h"

typedef Sm__AddConstantComposite entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_is_composite_type(m, t->type_id) && !sm_is_block_type(m, t->type_id),
            "the type is not a composite, or is a block");
    SM_NEED(t->n_constituent_id == sm_element_count(m, t->type_id) &&
                t->n_constituent_id <= SM_MAX_ARGS,
            "there is not one constituent for each element");
    for (uint32_t i = 0; i < t->n_constituent_id; i++)
        SM_NEED(sm_type_of(m, t->constituent_id[i]) == sm_element_type(m, t->type_id, i),
                "a constituent has the wrong type");

    SM_UNSOUND_IF(!sm_is_plain_type(m, t->type_id), "the type cannot have constants");
    for (uint32_t i = 0; i < t->n_constituent_id; i++) {
        uint32_t op = sm_op_of(m, t->constituent_id[i]);
        SM_UNSOUND_IF(op < SpvOpConstantTrue || op > SpvOpConstantNull,
                      "a constituent is not an ordinary constant");
        SM_UNSOUND_IF(sm_is_stage_bound_constant(m, t->constituent_id[i]),
                      "a stage may not use a constituent");
    }
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpConstantComposite, t->type_id, t->fresh_id, SM_LIST_OF(t, constituent_id));
    sm_claim_if(s, t->is_irrelevant, SM_IRRELEVANT, t->fresh_id);
}

static sm_id pick_constant(sm_proposer *p, sm_id type)
{
    for (int tries = 0; tries < 8; tries++) {
        const sm_inst *value = sm_pick(p, sm_site_of_values(p->module, type));
        if (value && value->type == type && sm_is_plain_constant(p->module, value->id))
            return value->id;
    }
    return sm_supply_zero(p, type, SM_RELEVANT_CONSTANT);
}

static void propose(sm_proposer *p)
{
    const sm_inst *type = sm_pick(p, SM_SITE_COMPOSITE_TYPE);
    if (!type)
        return;
    uint32_t count = sm_element_count(p->module, type->id);
    sm_id *parts = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = pick_constant(p, sm_element_type(p->module, type->id, i));
    sm_supply_composite(p, type->id, (sm_operands){parts, count}, SM_RELEVANT_CONSTANT);
}

SM_DEFINE_KIND(add_constant_composite,
               .summary = "Declares a vector, matrix, array or struct constant",
               .fresh = {SM_FRESH(fresh_id)}, .next = {SM_KIND_composite_extract});
