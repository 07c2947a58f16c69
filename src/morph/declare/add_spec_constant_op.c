#include "analysis/calls.h"
#include "morph/define.h"
#include "morph/instructions.h"

typedef Sm__AddSpecConstantOp entry;

/* Integer operations that are defined for all operands. */
static const uint32_t total_ops[] = {SpvOpIAdd,      SpvOpISub,       SpvOpIMul,
                                     SpvOpBitwiseOr, SpvOpBitwiseXor, SpvOpBitwiseAnd};

static sm_operands operands_of(sm_module *m, const entry *t)
{
    return sm_join_operands(m, SM_OPERANDS(t->opcode), t->operand, t->n_operand);
}

static void declare(sm_module *m, const entry *t)
{
    sm_insert(m, sm_end_of_section(SM_GLOBALS), SpvOpSpecConstantOp, t->type_id, t->fresh_id,
              operands_of(m, t));
}

/* The usual form, which needs no validator. */
static bool is_total_on_integers(const sm_module *m, sm_id type, sm_operands operands)
{
    for (uint32_t i = 1; i < operands.count; i++)
        if (!sm_is_any_constant(m, operands.words[i]) ||
            !sm_is_int32_type(m, sm_type_of(m, operands.words[i])))
            return false;
    return sm_is_among(operands.words[0], SM_ARRAY(total_ops)) && sm_is_int32_type(m, type);
}

static sm_answer ask_validator(sm_state *s, const entry *t)
{
    sm_module trial = {0};
    sm_module_copy(&trial, &s->module);
    declare(&trial, t);
    sm_answer answer = s->validator.judge(s->validator.context, &trial);
    sm_module_free(&trial);
    return answer;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_operands operands = operands_of(m, t);
    SM_NEED(sm_is_well_formed(m, SpvOpSpecConstantOp, t->type_id, t->fresh_id, operands),
            "the operands do not fit the operation");
    if (!is_total_on_integers(m, t->type_id, operands)) {
        SM_NEED(s->validator.judge && ask_validator(s, t) != SM_INAPPLICABLE,
                "the module would be invalid");
        /* The validator hardly looks at the operands' types, so its word is not enough. */
        return (sm_verdict){
            SM_UNSOUND, "the operation is evaluated even if nothing uses it, and may be undefined"};
    }
    for (uint32_t i = 1; i < operands.count; i++)
        SM_UNSOUND_IF(sm_is_stage_bound_constant(m, operands.words[i]),
                      "a stage may not use an operand");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    declare(&s->module, t);
}

static sm_id pick_operand(sm_proposer *p)
{
    for (int tries = 0; tries < 8; tries++) {
        const sm_inst *value = sm_pick(p, SM_SITE_SCALAR);
        if (value && sm_is_constant_op(value->op) && sm_is_int32_type(p->module, value->type))
            return value->id;
    }
    return sm_supply_index(p, sm_below(p, 4));
}

static void propose(sm_proposer *p)
{
    sm_id left = pick_operand(p), right = pick_operand(p);
    sm_operand_list operands = {0};
    sm_add_operand(p->module, &operands, SM_OPERAND_ID, SM_OPERANDS(left));
    sm_add_operand(p->module, &operands, SM_OPERAND_ID, SM_OPERANDS(right));
    SM_TRY(p, add_spec_constant_op, .fresh_id = sm_fresh(p), .type_id = sm_type_of(p->module, left),
           .opcode = sm_one_of(p, total_ops), .n_operand = operands.count,
           .operand = operands.items);
}

SM_DEFINE_KIND(add_spec_constant_op,
               .summary = "Declares an operation on constants, for the driver to fold",
               .fresh = {SM_FRESH(fresh_id)}, .next = {SM_KIND_add_synonym});
