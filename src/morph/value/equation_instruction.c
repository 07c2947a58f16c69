#include "analysis/values.h"
#include "ir/decorations.h"
#include "morph/define.h"

typedef Sm__EquationInstruction entry;

static sm_id with_component(const sm_module *m, sm_id shape, sm_id component)
{
    return sm_is_scalar_type(m, shape) ? component
                                       : sm_vector_type(m, component, sm_lane_count(m, shape));
}

static sm_id result_type(const sm_module *m, const entry *t)
{
    sm_id type = sm_type_of(m, t->in_operand_id[0]);
    uint32_t component = sm_component_op(m, type), width = sm_bit_width(m, type);
    if (t->opcode == SpvOpLogicalNot)
        return component == SpvOpTypeBool ? type : 0;
    if (t->opcode == SpvOpBitcast && component == SpvOpTypeFloat) {
        sm_id with_sign = with_component(m, type, sm_int_type(m, width, true));
        return with_sign ? with_sign : with_component(m, type, sm_int_type(m, width, false));
    }
    if (component != SpvOpTypeInt)
        return 0;
    if (t->opcode == SpvOpIAdd || t->opcode == SpvOpISub) {
        sm_id other = sm_type_of(m, t->in_operand_id[1]);
        bool fits = sm_component_op(m, other) == SpvOpTypeInt &&
                    sm_lane_count(m, other) == sm_lane_count(m, type);
        return fits ? type : 0;
    }
    return t->opcode == SpvOpSNegate ? type : with_component(m, type, sm_float_type(m, width));
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    SM_NEED(point, "there is no such instruction");
    SM_NEED(t->n_in_operand_id && t->n_in_operand_id == sm_equation_arity(t->opcode),
            "the opcode has no equation with that many operands");
    for (size_t i = 0; i < t->n_in_operand_id; i++)
        SM_NEED(sm_is_available_before(m, t->in_operand_id[i], point) &&
                    sm_op_of(m, t->in_operand_id[i]) != SpvOpUndef &&
                    !sm_irrelevance(&s->facts, m, t->in_operand_id[i]),
                "an operand is unavailable, undefined or irrelevant");
    SM_NEED(result_type(m, t),
            "the operands do not suit the opcode, or the result's type is missing");

    sm_id first = sm_type_of(m, t->in_operand_id[0]);
    sm_id last = sm_type_of(m, t->in_operand_id[t->n_in_operand_id - 1]);
    SM_UNSOUND_IF(!sm_can_insert_before(m, point), "nothing can be inserted there");
    SM_UNSOUND_IF(sm_bit_width(m, first) != sm_bit_width(m, last), "the operands differ in width");
    SM_UNSOUND_IF(!sm_is_plain_type(m, first) || !sm_is_plain_type(m, result_type(m, t)),
                  "a type is for storage only");
    return SM_ALL_FINE;
}

/* A float need not keep a NaN's or a denormal's bits, and (a + b) - b is not a if b is undefined.
 */
static bool holds_exactly(sm_module *m, uint32_t op, sm_operands operands)
{
    for (uint32_t i = 0; i < operands.count; i++)
        if (sm_is_decorated(m, operands.words[i]) || sm_is_undef(m, operands.words[i]) ||
            (operands.count > 1 && !sm_is_surely_defined(m, operands.words[i])))
            return false;
    return op != SpvOpBitcast;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_operands operands = SM_LIST_OF(t, in_operand_id);
    sm_insert(m, sm_before(sm_resolve(m, t->instruction_to_insert_before)), t->opcode,
              result_type(m, t), t->fresh_id, operands);
    sm_add_equation(&s->facts, m, t->fresh_id, t->opcode, operands,
                    sm_trust_if(holds_exactly(m, t->opcode, operands)));
}

static sm_id try_equation(sm_proposer *p, const sm_inst *point, uint32_t op, sm_operands operands)
{
    sm_id id = sm_fresh(p);
    return holds_exactly(p->module, op, operands) &&
                   SM_TRY(p, equation_instruction, .fresh_id = id, .opcode = op,
                          .n_in_operand_id = operands.count,
                          .in_operand_id = (uint32_t *)operands.words,
                          .instruction_to_insert_before = sm_describe(p->module, point))
               ? id
               : 0;
}

/* Equations drawn one at a time seldom meet, so each comes with the one that undoes it. */
static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *value = sm_pick(p, sm_chance(p, 75) ? SM_SITE_SCALAR : SM_SITE_VECTOR);
    if (!value || sm_component_op(m, value->type) == SpvOpTypeFloat)
        return;
    const sm_inst *point = sm_pick_point_before_use(p, value);
    if (!point)
        return;
    bool is_bool = sm_component_op(m, value->type) == SpvOpTypeBool;
    const sm_inst *term = !is_bool && sm_is_surely_defined(m, value->id)
                              ? sm_pick_of_type(p, point, value->type)
                              : NULL;
    if (term) {
        bool add_first = sm_chance(p, 50);
        sm_id shifted = try_equation(p, point, add_first ? SpvOpIAdd : SpvOpISub,
                                     SM_OPERANDS(value->id, term->id));
        try_equation(p, point, add_first ? SpvOpISub : SpvOpIAdd, SM_OPERANDS(shifted, term->id));
    } else if (!is_bool && sm_chance(p, 25)) {
        try_equation(p, point, sm_chance(p, 50) ? SpvOpConvertSToF : SpvOpConvertUToF,
                     SM_OPERANDS(value->id));
    } else {
        uint32_t op = is_bool ? SpvOpLogicalNot : SpvOpSNegate;
        sm_id opposite = try_equation(p, point, op, SM_OPERANDS(value->id));
        try_equation(p, point, op, SM_OPERANDS(opposite));
    }
}

SM_DEFINE_KIND(equation_instruction,
               .summary = "Adds arithmetic from which synonyms can be deduced",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym, SM_KIND_equation_instruction});
