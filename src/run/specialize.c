/* The values of integer and Boolean constants once they are specialized. */
#include "base/map.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "run/interface.h"
#include "run/number.h"

enum {
    MOST_LANES = 4
};

typedef struct {
    uint64_t lanes[MOST_LANES];
} value;

typedef struct {
    const sm_module *m;
    const sm_specializations *specializations;
    /* Operations can share operands, so each is worked out once. */
    sm_map rows;
    SM_LIST(value) values;
} evaluator;

static bool evaluate(evaluator *e, sm_id id, value *out);

static uint32_t width_of(const sm_module *m, sm_id constant)
{
    return sm_scalar_of(m, sm_type_of(m, constant)).width;
}

/* False for what is undefined, too. */
static bool operate(uint32_t op, uint64_t a, uint64_t b, uint64_t c, uint32_t width, uint64_t *out)
{
    int64_t x = sm_sign_extended(a, width), y = sm_sign_extended(b, width);
    bool divides = op >= SpvOpUDiv && op <= SpvOpSMod;
    bool shifts = op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical;
    bool overflows = x == INT64_MIN && y == -1 && op != SpvOpUDiv && op != SpvOpUMod;
    if ((divides && (y == 0 || overflows)) || (shifts && b >= width))
        return false;
    /* clang-format off */
    switch (op) {
    case SpvOpUConvert: *out = a; break;
    case SpvOpSConvert: *out = (uint64_t)x; break;
    case SpvOpSNegate: *out = 0 - a; break;
    case SpvOpNot: case SpvOpLogicalNot: *out = ~a; break;
    case SpvOpIAdd: *out = a + b; break;
    case SpvOpISub: *out = a - b; break;
    case SpvOpIMul: *out = a * b; break;
    case SpvOpUDiv: *out = b ? a / b : 0; break;
    case SpvOpUMod: *out = b ? a % b : 0; break;
    case SpvOpSDiv: *out = (uint64_t)(x / y); break;
    case SpvOpSRem: *out = (uint64_t)(x % y); break;
    case SpvOpSMod: *out = (uint64_t)(x % y + (x % y && (x < 0) != (y < 0) ? y : 0)); break;
    case SpvOpShiftRightLogical: *out = a >> b; break;
    case SpvOpShiftRightArithmetic: *out = (uint64_t)(x >> b); break;
    case SpvOpShiftLeftLogical: *out = a << b; break;
    case SpvOpBitwiseOr: case SpvOpLogicalOr: *out = a | b; break;
    case SpvOpBitwiseAnd: case SpvOpLogicalAnd: *out = a & b; break;
    case SpvOpBitwiseXor: *out = a ^ b; break;
    case SpvOpIEqual: case SpvOpLogicalEqual: *out = a == b; break;
    case SpvOpINotEqual: case SpvOpLogicalNotEqual: *out = a != b; break;
    case SpvOpULessThan: *out = a < b; break;
    case SpvOpULessThanEqual: *out = a <= b; break;
    case SpvOpUGreaterThan: *out = a > b; break;
    case SpvOpUGreaterThanEqual: *out = a >= b; break;
    case SpvOpSLessThan: *out = x < y; break;
    case SpvOpSLessThanEqual: *out = x <= y; break;
    case SpvOpSGreaterThan: *out = x > y; break;
    case SpvOpSGreaterThanEqual: *out = x >= y; break;
    case SpvOpSelect: *out = a ? b : c; break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

static bool extract(evaluator *e, const sm_inst *inst, value *out)
{
    sm_id whole = sm_arg(e->m, inst, 1);
    for (uint32_t i = 2; i < inst->arg_count; i++) {
        uint32_t index = sm_arg(e->m, inst, i), op = sm_op_of(e->m, whole);
        value vector;
        if (op == SpvOpConstantNull)
            return true;
        if (op != SpvOpConstantComposite && op != SpvOpSpecConstantComposite) {
            if (index >= MOST_LANES || !evaluate(e, whole, &vector))
                return false;
            out->lanes[0] = vector.lanes[index];
            return true;
        }
        whole = sm_arg(e->m, sm_def(e->m, whole), index);
    }
    return evaluate(e, whole, out);
}

static bool evaluate_operation(evaluator *e, const sm_inst *inst, value *out)
{
    const sm_module *m = e->m;
    uint32_t op = sm_arg(m, inst, 0);
    if (op == SpvOpCompositeExtract)
        return extract(e, inst, out);
    value operands[3] = {0};
    for (uint32_t i = 1; i < inst->arg_count && i <= 3 && sm_arg_is_id(m, inst, i); i++)
        if (!evaluate(e, sm_arg(m, inst, i), &operands[i - 1]))
            return false;
    sm_id first = sm_arg(m, inst, 1);
    uint32_t first_lanes = sm_lane_count(m, sm_type_of(m, first)), width = width_of(m, first);
    if (!first_lanes || !width)
        return false;
    for (uint32_t i = 0; i < sm_lane_count(m, inst->type); i++) {
        uint32_t chosen = sm_arg(m, inst, 3 + i);
        if (op == SpvOpCompositeInsert)
            out->lanes[i] = i == sm_arg(m, inst, 3) ? operands[0].lanes[0] : operands[1].lanes[i];
        else if (op == SpvOpVectorShuffle)
            out->lanes[i] = chosen < first_lanes
                                ? operands[0].lanes[chosen]
                                : operands[1].lanes[(chosen - first_lanes) % MOST_LANES];
        else if (!operate(op, operands[0].lanes[i % first_lanes], operands[1].lanes[i],
                          operands[2].lanes[i], width, &out->lanes[i]))
            return false;
    }
    return true;
}

uint64_t sm_specialized_literal(const sm_module *m, const sm_specializations *specializations,
                                const sm_inst *constant)
{
    uint32_t id;
    if (specializations && constant->op >= SpvOpSpecConstantTrue &&
        sm_find_decoration(m, constant->id, SpvDecorationSpecId, &id))
        for (uint32_t i = 0; i < specializations->count; i++) {
            uint64_t bits = specializations->items[i].bits;
            if (specializations->items[i].id == id)
                return constant->op == SpvOpSpecConstant ? bits : bits != 0;
        }
    if (constant->op == SpvOpConstant || constant->op == SpvOpSpecConstant)
        return sm_constant_bits(m, constant);
    return constant->op == SpvOpConstantTrue || constant->op == SpvOpSpecConstantTrue;
}

static bool evaluate(evaluator *e, sm_id id, value *out)
{
    const sm_module *m = e->m;
    const sm_inst *inst = sm_def(m, id);
    uint32_t lanes = sm_lane_count(m, sm_type_of(m, id)), width = width_of(m, id);
    uint32_t row = sm_map_get(&e->rows, id);
    *out = (value){0};
    if (!sm_is_any_constant(m, id) || !lanes || lanes > MOST_LANES || !width)
        return false;
    if (inst->op == SpvOpConstantComposite || inst->op == SpvOpSpecConstantComposite) {
        for (uint32_t i = 0; i < lanes; i++) {
            value lane;
            if (!evaluate(e, sm_arg(m, inst, i), &lane))
                return false;
            out->lanes[i] = lane.lanes[0];
        }
    } else if (inst->op != SpvOpSpecConstantOp) {
        out->lanes[0] = sm_specialized_literal(m, e->specializations, inst);
    } else if (row && row <= e->values.count) {
        *out = e->values.items[row - 1];
    } else {
        if (!evaluate_operation(e, inst, out))
            return false;
        sm_list_push(e->rows.arena, &e->values, *out);
        sm_map_put(&e->rows, id, e->values.count);
    }
    for (uint32_t i = 0; i < lanes; i++)
        out->lanes[i] = sm_truncated(out->lanes[i], width);
    return true;
}

bool sm_specialized_value(const sm_module *m, const sm_specializations *specializations,
                          sm_id constant, uint64_t *bits)
{
    sm_arena arena = {0};
    evaluator e = {m, specializations, .rows = {.arena = &arena}};
    value result;
    bool known = evaluate(&e, constant, &result);
    sm_arena_free(&arena);
    *bits = result.lanes[0];
    return known;
}

bool sm_specialized_length(const sm_module *m, const sm_specializations *specializations,
                           const sm_inst *array, uint32_t *length, sm_error *error)
{
    uint64_t bits;
    if (!sm_specialized_value(m, specializations, sm_arg(m, array, 1), &bits) || !bits)
        return sm_fail_input(error, "the array %%%u has no length once it is specialized",
                             array->id);
    *length = (uint32_t)SM_MIN(bits, UINT32_MAX);
    return true;
}

sm_scalar sm_scalar_of(const sm_module *m, sm_id type)
{
    if (sm_op_of(m, type) == SpvOpTypeMatrix)
        type = sm_element_type(m, type, 0);
    uint32_t op = sm_component_op(m, type), width = sm_bit_width(m, type);
    if (op == SpvOpTypeBool)
        return (sm_scalar){SM_BOOLEAN, 1};
    if (width != 8 && width != 16 && width != 32 && width != 64)
        return (sm_scalar){0};
    if (op == SpvOpTypeInt)
        return (sm_scalar){sm_is_signed_type(m, type) ? SM_SIGNED : SM_UNSIGNED, (uint8_t)width};
    /* A second operand names an encoding other than IEEE 754's. */
    bool is_ieee = width > 8 && sm_def(m, sm_component_type(m, type))->arg_count == 1;
    return is_ieee ? (sm_scalar){SM_FLOAT, (uint8_t)width} : (sm_scalar){0};
}
