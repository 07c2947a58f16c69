#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__ExpandVectorReduction entry;

/* The lanes that an OpAny or OpAll reduces; 0 for anything else. */
static uint32_t lanes_reduced(const sm_module *m, const sm_inst *inst)
{
    bool reduces = inst && (inst->op == SpvOpAny || inst->op == SpvOpAll);
    return reduces ? sm_lane_count(m, sm_type_of(m, sm_arg(m, inst, 0))) : 0;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    uint32_t lanes = lanes_reduced(&s->module, sm_def(&s->module, t->instruction_result_id));
    SM_NEED(lanes, "the id is not an OpAny or OpAll");
    SM_NEED(t->n_fresh_ids == 2 * lanes - 1, "the number of fresh ids does not suit the vector");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *reduction = sm_def(m, t->instruction_result_id);
    sm_id vector = sm_arg(m, reduction, 0), type = reduction->type;
    uint32_t lanes = lanes_reduced(m, reduction);
    uint32_t op = reduction->op == SpvOpAny ? SpvOpLogicalOr : SpvOpLogicalAnd;
    const sm_id *parts = t->fresh_ids, *results = t->fresh_ids + lanes;

    for (uint32_t i = 0; i < lanes; i++)
        sm_insert(m, sm_before(reduction), SpvOpCompositeExtract, type, parts[i],
                  SM_OPERANDS(vector, i));
    sm_insert(m, sm_before(reduction), op, type, results[0], SM_OPERANDS(parts[0], parts[1]));
    for (uint32_t i = 2; i < lanes; i++)
        sm_insert(m, sm_before(reduction), op, type, results[i - 1],
                  SM_OPERANDS(parts[i], results[i - 2]));

    if (sm_is_synonym_worthy(&s->facts, m, reduction->id))
        sm_add_synonym(&s->facts, m, sm_whole(results[lanes - 2]), sm_whole(reduction->id),
                       sm_trust_if(!sm_uses_may_disagree(s, vector)));
}

static void propose(sm_proposer *p)
{
    const sm_inst *reduction = SM_PICK_OP(p, SpvOpAny, SpvOpAll);
    uint32_t lanes = lanes_reduced(p->module, reduction);
    /* A second expansion of one instruction adds little. */
    if (!lanes || (sm_class_of_id(&p->facts->synonyms, reduction->id) && sm_chance(p, 80)))
        return;
    SM_TRY(p, expand_vector_reduction, .instruction_result_id = reduction->id,
           .n_fresh_ids = 2 * lanes - 1, .fresh_ids = sm_fresh_list(p, 2 * lanes - 1));
}

SM_DEFINE_KIND(expand_vector_reduction, .summary = "Computes an OpAny or OpAll again, lane by lane",
               .fresh = {SM_FRESH_IN(SM_ID_LIST, fresh_ids)},
               .next = {SM_KIND_replace_id_with_synonym});
