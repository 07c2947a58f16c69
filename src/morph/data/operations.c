#include "morph/data/operations.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#include "morph/own.h"

static const sm_operation operations[] = {
    {"+", SpvOpIAdd, 2, SM_ANY_SIGNS, 0},
    {"-", SpvOpISub, 2, SM_ANY_SIGNS, 0},
    {"*", SpvOpIMul, 2, SM_ANY_SIGNS, 0},
    {"&", SpvOpBitwiseAnd, 2, SM_ANY_SIGNS, 0},
    {"|", SpvOpBitwiseOr, 2, SM_ANY_SIGNS, 0},
    {"^", SpvOpBitwiseXor, 2, SM_ANY_SIGNS, 0},
    {"~", SpvOpNot, 1, SM_ANY_SIGNS, 0},
    {"neg", SpvOpSNegate, 1, SM_ANY_SIGNS, 0},
    {"<<", SpvOpShiftLeftLogical, 2, SM_ANY_SIGNS, 0},
    {">>", SpvOpShiftRightLogical, 2, SM_ANY_SIGNS, 0},
    {"sar", SpvOpShiftRightArithmetic, 2, SM_ANY_SIGNS, 0},
    {"if", SpvOpSelect, 3, SM_ONE_SIGN, 0},
    {"udiv", SpvOpUDiv, 2, SM_NO_SIGN, 0},
    {"umod", SpvOpUMod, 2, SM_NO_SIGN, 0},
    {"sdiv", SpvOpSDiv, 2, SM_ANY_SIGNS, 0},
    {"srem", SpvOpSRem, 2, SM_ANY_SIGNS, 0},
    {"smod", SpvOpSMod, 2, SM_ANY_SIGNS, 0},
    {"==", SpvOpIEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"!=", SpvOpINotEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"u<", SpvOpULessThan, 2, SM_GIVES_BOOLEAN, 0},
    {"u<=", SpvOpULessThanEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"u>", SpvOpUGreaterThan, 2, SM_GIVES_BOOLEAN, 0},
    {"u>=", SpvOpUGreaterThanEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"s<", SpvOpSLessThan, 2, SM_GIVES_BOOLEAN, 0},
    {"s<=", SpvOpSLessThanEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"s>", SpvOpSGreaterThan, 2, SM_GIVES_BOOLEAN, 0},
    {"s>=", SpvOpSGreaterThanEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"and", SpvOpLogicalAnd, 2, SM_GIVES_BOOLEAN, 0},
    {"or", SpvOpLogicalOr, 2, SM_GIVES_BOOLEAN, 0},
    {"not", SpvOpLogicalNot, 1, SM_GIVES_BOOLEAN, 0},
    {"iff", SpvOpLogicalEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"xor", SpvOpLogicalNotEqual, 2, SM_GIVES_BOOLEAN, 0},
    {"choose", SpvOpSelect, 3, SM_GIVES_BOOLEAN, 0},
    {"count", SpvOpBitCount, 1, SM_ANY_SIGNS, 0},
    {"reverse", SpvOpBitReverse, 1, SM_ONE_SIGN, 0},
    {"ufield", SpvOpBitFieldUExtract, 3, SM_ONE_SIGN, 0},
    {"sfield", SpvOpBitFieldSExtract, 3, SM_ONE_SIGN, 0},
    {"insert", SpvOpBitFieldInsert, 4, SM_ONE_SIGN, 0},
    {"sum", SpvOpIAddCarry, 2, SM_NO_SIGN, 0},
    {"carry", SpvOpIAddCarry, 2, SM_NO_SIGN, 1},
    {"difference", SpvOpISubBorrow, 2, SM_NO_SIGN, 0},
    {"borrow", SpvOpISubBorrow, 2, SM_NO_SIGN, 1},
    {"ulow", SpvOpUMulExtended, 2, SM_NO_SIGN, 0},
    {"uhigh", SpvOpUMulExtended, 2, SM_NO_SIGN, 1},
    {"slow", SpvOpSMulExtended, 2, SM_ONE_SIGN, 0},
    {"shigh", SpvOpSMulExtended, 2, SM_ONE_SIGN, 1},
    {"umin", SpvOpExtInst, 2, SM_ANY_SIGNS, GLSLstd450UMin},
    {"umax", SpvOpExtInst, 2, SM_ANY_SIGNS, GLSLstd450UMax},
    {"smin", SpvOpExtInst, 2, SM_ANY_SIGNS, GLSLstd450SMin},
    {"smax", SpvOpExtInst, 2, SM_ANY_SIGNS, GLSLstd450SMax},
    {"uclamp", SpvOpExtInst, 3, SM_ANY_SIGNS, GLSLstd450UClamp},
    {"sclamp", SpvOpExtInst, 3, SM_ANY_SIGNS, GLSLstd450SClamp},
    {"abs", SpvOpExtInst, 1, SM_ANY_SIGNS, GLSLstd450SAbs},
    {"sign", SpvOpExtInst, 1, SM_ANY_SIGNS, GLSLstd450SSign},
    {"lsb", SpvOpExtInst, 1, SM_ANY_SIGNS, GLSLstd450FindILsb},
    {"umsb", SpvOpExtInst, 1, SM_ANY_SIGNS, GLSLstd450FindUMsb},
    {"smsb", SpvOpExtInst, 1, SM_ANY_SIGNS, GLSLstd450FindSMsb},
    {"inverse", SpvOpNop, 1, SM_ANY_SIGNS, 0},
};

const sm_operation *sm_operation_named(const char *name, size_t length)
{
    for (size_t i = 0; i < SM_COUNT_OF(operations); i++)
        if (*operations[i].name == *name && !strncmp(operations[i].name, name, length) &&
            !operations[i].name[length])
            return &operations[i];
    return NULL;
}

bool sm_can_specialize(const sm_operation *operation)
{
    return operation->op >= SpvOpSNegate && operation->op <= SpvOpNot && !sm_gives_pair(operation);
}

static bool is_defined(const sm_operation *operation, const uint32_t *in)
{
    if (sm_takes_bit_field(operation))
        return (uint64_t)in[operation->arity - 2] + in[operation->arity - 1] <= 32;
    switch (operation->op) {
    case SpvOpUDiv:
    case SpvOpUMod:
        return in[1];
    case SpvOpSDiv:
        return in[1] && ((int32_t)in[0] != INT32_MIN || in[1] != UINT32_MAX);
    case SpvOpSRem:
    case SpvOpSMod:
        return (int32_t)in[0] >= 0 && (int32_t)in[1] > 0;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return in[1] < 32;
    case SpvOpExtInst:
        return operation->detail == GLSLstd450UClamp
                   ? in[1] <= in[2]
                   : operation->detail != GLSLstd450SClamp || (int32_t)in[1] <= (int32_t)in[2];
    default:
        return true;
    }
}

static int64_t highest_bit(uint32_t word)
{
    return word ? 31 - __builtin_clz(word) : -1;
}

static int64_t reversed(uint32_t word)
{
    uint32_t result = 0;
    for (int i = 0; i < 32; i++)
        result = result << 1 | (word >> i & 1);
    return result;
}

static int64_t low_bits(uint32_t count)
{
    return (INT64_C(1) << count) - 1;
}

static int64_t signed_field(uint32_t word, uint32_t offset, uint32_t count)
{
    return count ? (int32_t)(word << (32 - offset - count)) >> (32 - count) : 0;
}

/* clang-format off */
static int64_t glsl_result(uint32_t number, const uint32_t *in)
{
    uint32_t a = in[0], b = in[1];
    int64_t x = (int32_t)a, y = (int32_t)b;
    switch (number) {
    case GLSLstd450UMin: return SM_MIN(a, b);
    case GLSLstd450UMax: return SM_MAX(a, b);
    case GLSLstd450SMin: return SM_MIN(x, y);
    case GLSLstd450SMax: return SM_MAX(x, y);
    case GLSLstd450UClamp: return a < b ? b : SM_MIN(a, in[2]);
    case GLSLstd450SClamp: return x < y ? y : SM_MIN(x, (int32_t)in[2]);
    case GLSLstd450SAbs: return x < 0 ? -x : x;
    case GLSLstd450SSign: return (x > 0) - (x < 0);
    case GLSLstd450FindILsb: return highest_bit(a & -a);
    case GLSLstd450FindUMsb: return highest_bit(a);
    default: return highest_bit(x < 0 ? ~a : a);
    }
}

/* Only its low word counts. */
static int64_t result_of(const sm_operation *operation, const uint32_t *in)
{
    uint32_t a = in[0], b = in[1];
    int64_t x = (int32_t)a, y = (int32_t)b;
    bool is_high = operation->detail;
    switch (operation->op) {
    case SpvOpIAdd: return x + y;
    case SpvOpISub: return x - y;
    case SpvOpIMul: return x * y;
    case SpvOpBitwiseAnd: case SpvOpLogicalAnd: return a & b;
    case SpvOpBitwiseOr: case SpvOpLogicalOr: return a | b;
    case SpvOpBitwiseXor: return a ^ b;
    case SpvOpNot: return ~a;
    case SpvOpLogicalNot: return !a;
    case SpvOpSNegate: return -x;
    case SpvOpShiftLeftLogical: return a << b;
    case SpvOpShiftRightLogical: return a >> b;
    case SpvOpShiftRightArithmetic: return x >> b;
    case SpvOpSelect: return a ? b : in[2];
    case SpvOpUDiv: return a / b;
    case SpvOpSDiv: return x / y;
    case SpvOpUMod: case SpvOpSRem: case SpvOpSMod: return a % b;
    case SpvOpIEqual: case SpvOpLogicalEqual: return a == b;
    case SpvOpINotEqual: case SpvOpLogicalNotEqual: return a != b;
    case SpvOpULessThan: return a < b;
    case SpvOpULessThanEqual: return a <= b;
    case SpvOpUGreaterThan: return a > b;
    case SpvOpUGreaterThanEqual: return a >= b;
    case SpvOpSLessThan: return x < y;
    case SpvOpSLessThanEqual: return x <= y;
    case SpvOpSGreaterThan: return x > y;
    case SpvOpSGreaterThanEqual: return x >= y;
    case SpvOpBitCount: return __builtin_popcount(a);
    case SpvOpBitReverse: return reversed(a);
    case SpvOpBitFieldUExtract: return (int64_t)a >> b & low_bits(in[2]);
    case SpvOpBitFieldSExtract: return signed_field(a, b, in[2]);
    case SpvOpBitFieldInsert: return (a & ~(low_bits(in[3]) << in[2])) | (b & low_bits(in[3])) << in[2];
    case SpvOpIAddCarry: return is_high ? a + b < a : a + b;
    case SpvOpISubBorrow: return is_high ? a < b : a - b;
    case SpvOpUMulExtended: return is_high ? (int64_t)((uint64_t)a * b >> 32) : x * y;
    case SpvOpSMulExtended: return is_high ? x * y >> 32 : x * y;
    case SpvOpExtInst: return glsl_result(operation->detail, in);
    default: return (uint32_t)sm_inverse_of_odd(a);
    }
}
/* clang-format on */

bool sm_operate(const sm_operation *operation, const uint32_t operands[SM_MOST_ARITY],
                uint32_t *result)
{
    bool defined = is_defined(operation, operands);
    *result = defined ? (uint32_t)result_of(operation, operands) : 0;
    return defined;
}
