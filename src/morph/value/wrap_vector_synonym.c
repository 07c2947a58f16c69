#include "analysis/flow.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__WrapVectorSynonym entry;

enum {
    MOST_LANES = 4
};

static bool is_wrappable(const sm_state *s, const sm_inst *inst)
{
    return inst && inst->op >= SpvOpIAdd && inst->op <= SpvOpFMul &&
           sm_is_scalar_type(&s->module, inst->type) &&
           sm_is_synonym_worthy(&s->facts, &s->module, inst->id);
}

static sm_id result_type(const sm_module *m, const entry *t)
{
    return sm_vector_type(m, sm_type_of(m, t->instruction_id),
                          sm_lane_count(m, sm_type_of(m, t->vector_operand1)));
}

static sm_trust lane_holds(const sm_state *s, const entry *t, sm_id vector, sm_id scalar)
{
    return sm_synonymy(&s->facts, sm_part_of(vector, &t->scalar_position), sm_whole(scalar));
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *inst = sm_def(m, t->instruction_id);
    sm_id u = t->vector_operand1, v = t->vector_operand2, type = sm_type_of(m, u);
    SM_NEED(is_wrappable(s, inst),
            "the id is no scalar sum, difference or product that can have synonyms");
    bool is_float = sm_op_of(m, inst->type) == SpvOpTypeFloat;
    SM_NEED(sm_op_of(m, type) == SpvOpTypeVector &&
                (is_float ? type == sm_type_of(m, v)
                          : sm_types_equal_up_to_sign(m, type, sm_type_of(m, v))),
            "the operands are not vectors of one type");
    SM_NEED(result_type(m, t), "the result's vector type is missing");
    sm_trust left = lane_holds(s, t, u, sm_arg(m, inst, 0)),
             right = lane_holds(s, t, v, sm_arg(m, inst, 1));
    SM_NEED(t->scalar_position < sm_lane_count(m, type) && left && right,
            "that lane is not known to hold the scalar operands");

    SM_UNSOUND_IF(left != SM_TRUSTED || right != SM_TRUSTED, "it relies on an untrusted fact");
    SM_UNSOUND_IF(!sm_is_available_before(m, u, inst) || !sm_is_available_before(m, v, inst),
                  "a vector is not available there");
    SM_UNSOUND_IF(!sm_types_equal_up_to_sign(m, type, result_type(m, t)),
                  "the vectors hold the operands' bits as another type");
    SM_UNSOUND_FOR(sm_why_not_value_type(m, type));
    return SM_ALL_FINE;
}

/* A compiler may round or fuse the scalar and the vector form of float arithmetic differently. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *inst = sm_def(m, t->instruction_id);
    sm_insert(m, sm_before(inst), inst->op, result_type(m, t), t->fresh_id,
              SM_OPERANDS(t->vector_operand1, t->vector_operand2));
    sm_add_synonym(&s->facts, m, sm_part_of(t->fresh_id, &t->scalar_position), sm_whole(inst->id),
                   sm_trust_if(sm_op_of(m, inst->type) == SpvOpTypeInt));
}

static sm_id supply_wrapper(sm_proposer *p, const sm_inst *point, sm_id scalar, uint32_t lanes,
                            uint32_t position)
{
    sm_id type = sm_type_of(p->module, scalar), parts[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++)
        parts[i] = i == position ? scalar : sm_supply_value(p, point, type);
    return sm_supply_vector(p, point, type, lanes, (sm_operands){parts, lanes});
}

/* Only integers, since nothing may rely on the synonym of a float. */
static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *inst = SM_PICK_OP(p, SpvOpIAdd, SpvOpISub, SpvOpIMul);
    if (!is_wrappable(p->state, inst) || !sm_is_reachable(m, sm_block_of(m, inst)))
        return;
    for (uint32_t i = 0; i < 2; i++)
        if (!sm_is_synonym_worthy(p->facts, m, sm_arg(m, inst, i)) ||
            sm_uses_may_disagree(p->state, sm_arg(m, inst, i)))
            return;
    uint32_t lanes = sm_between(p, 2, MOST_LANES), position = sm_below(p, lanes);
    sm_id u = supply_wrapper(p, inst, sm_arg(m, inst, 0), lanes, position);
    sm_id v = supply_wrapper(p, inst, sm_arg(m, inst, 1), lanes, position);
    sm_supply_vector_type(p, inst->type, lanes);
    SM_TRY(p, wrap_vector_synonym, .instruction_id = inst->id, .vector_operand1 = u,
           .vector_operand2 = v, .fresh_id = sm_fresh(p), .scalar_position = position);
}

SM_DEFINE_KIND(wrap_vector_synonym,
               .summary = "Computes scalar arithmetic again, in one lane of a vector",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym, SM_KIND_replace_irrelevant_id});
