/* The core instructions on floats that work component by component. */
#include "run/interp/bounded.h"

typedef sm_bounded operation(sm_bounded a, sm_bounded b, const sm_precision *p);

/* `step` is 0 if the second operand is a scalar that serves every component. */
static inline void combine(const sm_op *op, sm_cell *r, operation *compute, uint32_t step,
                           const sm_precision *p)
{
    const sm_cell *a = r + op->operands[0], *b = r + op->operands[1];
    sm_cell *result = r + op->result;
    for (const sm_cell *end = result + op->count; result < end; result++, a++, b += step) {
        *result = sm_cell_from(compute(sm_bounded_from(a, p), sm_bounded_from(b, p), p), p);
        if (result->certainty == SM_UNKNOWN) {
            sm_inherit_undefined(result, a);
            sm_inherit_undefined(result, b);
        }
    }
}

SM_HANDLER(add_singles, combine(op, r, sm_plus, 1, &sm_single))
SM_HANDLER(subtract_singles, combine(op, r, sm_minus, 1, &sm_single))
SM_HANDLER(multiply_singles, combine(op, r, sm_times, 1, &sm_single))
SM_HANDLER(scale_singles, combine(op, r, sm_times, 0, &sm_single))

static sm_bounded remainder_by(double (*to_whole)(double), sm_bounded a, sm_bounded b,
                               const sm_precision *p)
{
    sm_bounded quotient = sm_over(a, b, p);
    /* Below a quotient of 0 lies only a denormal, and zero times the reciprocal is zero. */
    if (sm_is_plain_zero(a) && sm_is_known(quotient))
        return a;
    return sm_minus(a, sm_times(b, sm_stepped(to_whole, quotient), p), p);
}

static sm_bounded truncated_remainder(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    return remainder_by(trunc, a, b, p);
}

static sm_bounded floored_remainder(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    return remainder_by(floor, a, b, p);
}

typedef struct {
    uint32_t opcode;
    operation *compute;
    sm_handler *for_singles;
} binary_instruction;

static const sm_op *run_binary(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    const binary_instruction *instruction = op->detail;
    const sm_precision *p = sm_precision_of(op, op->shape.width);
    combine(op, r, instruction->compute, op->shapes[1].rows > 1, p);
    if (instruction->opcode != SpvOpFRem && instruction->opcode != SpvOpFMod)
        return op + 1;
    for (uint32_t i = 0; i < op->count; i++) {
        sm_bounded divisor = sm_bounded_from(r + op->operands[1] + i, p);
        sm_cell *result = r + op->result + i;
        if (divisor.value == 0 && divisor.error == 0 && result->certainty != SM_UNDEFINED)
            *result = sm_undefined_by(op, result->bits);
    }
    return op + 1;
}

static const binary_instruction binary_instructions[] = {
    {SpvOpFAdd, sm_plus, add_singles},
    {SpvOpFSub, sm_minus, subtract_singles},
    {SpvOpFMul, sm_times, multiply_singles},
    {SpvOpVectorTimesScalar, sm_times, scale_singles},
    {SpvOpMatrixTimesScalar, sm_times, scale_singles},
    {SpvOpFDiv, sm_over, run_binary},
    {SpvOpFRem, truncated_remainder, run_binary},
    {SpvOpFMod, floored_remainder, run_binary},
};

static void negate(const sm_op *op, sm_cell *r)
{
    const sm_precision *p = sm_precision_of(op, op->shape.width);
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *x = r + op->operands[0] + i;
        r[op->result + i] = sm_cell_from(sm_negated(sm_bounded_from(x, p)), p);
        sm_inherit_undefined(r + op->result + i, x);
    }
}

SM_HANDLER(run_negate, negate(op, r))

typedef struct {
    uint32_t opcode;
    unsigned true_for;
} comparison;

static const comparison comparisons[] = {
    {SpvOpFOrdEqual, SM_EQUAL},
    {SpvOpFOrdNotEqual, SM_LESS | SM_GREATER},
    {SpvOpFOrdLessThan, SM_LESS},
    {SpvOpFOrdGreaterThan, SM_GREATER},
    {SpvOpFOrdLessThanEqual, SM_LESS | SM_EQUAL},
    {SpvOpFOrdGreaterThanEqual, SM_GREATER | SM_EQUAL},
    {SpvOpFUnordEqual, SM_UNORDERED | SM_EQUAL},
    {SpvOpFUnordNotEqual, SM_UNORDERED | SM_LESS | SM_GREATER},
    {SpvOpFUnordLessThan, SM_UNORDERED | SM_LESS},
    {SpvOpFUnordGreaterThan, SM_UNORDERED | SM_GREATER},
    {SpvOpFUnordLessThanEqual, SM_UNORDERED | SM_LESS | SM_EQUAL},
    {SpvOpFUnordGreaterThanEqual, SM_UNORDERED | SM_GREATER | SM_EQUAL},
};

static inline void compare(const sm_op *op, sm_cell *r, const sm_precision *p)
{
    unsigned true_for = ((const comparison *)op->detail)->true_for;
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *left = r + op->operands[0] + i, *right = r + op->operands[1] + i;
        sm_bounded a = sm_bounded_from(left, p), b = sm_bounded_from(right, p);
        sm_cell *result = r + op->result + i;
        *result = (sm_cell){.bits = (sm_likeliest_order(a, b) & true_for) != 0};
        if (!sm_order_is_sure(a, b, true_for)) {
            result->certainty = SM_UNKNOWN;
            sm_inherit_undefined(result, left);
            sm_inherit_undefined(result, right);
        }
    }
}

SM_HANDLER(compare_singles, compare(op, r, &sm_single))
SM_HANDLER(compare_any, compare(op, r, sm_precision_of(op, op->shapes[0].width)))

/* A device may assume that there are no NaNs and infinities, so only a no is sure. */
static void classify(const sm_op *op, sm_cell *r, int class)
{
    const sm_precision *p = sm_precision_of(op, op->shapes[0].width);
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_bounded_from(operand, p);
        r[op->result + i] = (sm_cell){.bits = fpclassify(x.value) == class,
                                      .certainty = sm_is_known(x) ? SM_EXACT : SM_UNKNOWN};
        sm_inherit_undefined(r + op->result + i, operand);
    }
}

SM_HANDLER(run_is_nan, classify(op, r, FP_NAN))
SM_HANDLER(run_is_infinite, classify(op, r, FP_INFINITE))

bool sm_choose_arithmetic(sm_op *op, uint32_t opcode)
{
    bool singles = sm_precision_of(op, op->shapes[0].width) == &sm_single;
    for (size_t i = 0; i < SM_COUNT_OF(binary_instructions); i++) {
        const binary_instruction *row = &binary_instructions[i];
        if (row->opcode == opcode)
            return sm_use_handler(op, singles ? row->for_singles : run_binary, row);
    }
    for (size_t i = 0; i < SM_COUNT_OF(comparisons); i++)
        if (comparisons[i].opcode == opcode)
            return sm_use_handler(op, singles ? compare_singles : compare_any, &comparisons[i]);
    switch (opcode) {
    case SpvOpFNegate:
        return sm_use_handler(op, run_negate, NULL);
    case SpvOpIsNan:
        return sm_use_handler(op, run_is_nan, NULL);
    case SpvOpIsInf:
        return sm_use_handler(op, run_is_infinite, NULL);
    default:
        return sm_choose_integer(op, opcode) || sm_choose_conversion(op, opcode) ||
               sm_choose_linear(op, opcode);
    }
}
