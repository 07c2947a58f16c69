/* The instructions on integers, and on Booleans, which are integers of one bit. */
#include "run/interp/computing.h"
#include "run/interp/wide.h"

static uint64_t all_ones(uint32_t width)
{
    return sm_truncated(UINT64_MAX, width);
}

static bool is_exactly(const sm_cell *cell, uint64_t bits)
{
    return cell->certainty == SM_EXACT && cell->bits == bits;
}

/* What an instruction needs besides its formula. */
typedef enum {
    PLAIN,
    ZERO_DECIDES, /* the result, whatever the other operand */
    ONES_DECIDE,
    SHIFTS,
} certainty_rule;

__attribute__((noinline)) static void apply_rule(const sm_op *op, certainty_rule rule,
                                                 sm_cell *result, const sm_cell *a,
                                                 const sm_cell *b)
{
    uint64_t deciding = rule == ZERO_DECIDES ? 0 : all_ones(op->shape.width);
    if ((rule == ZERO_DECIDES || rule == ONES_DECIDE) &&
        (is_exactly(a, deciding) || is_exactly(b, deciding))) {
        sm_inherit_undefined(result, a);
        sm_inherit_undefined(result, b);
        return;
    }
    sm_inherit_doubt(result, a);
    sm_inherit_doubt(result, b);
    if (rule == SHIFTS && b->certainty == SM_EXACT && b->bits >= op->shape.width &&
        result->certainty != SM_UNDEFINED)
        *result = sm_undefined_by(op, result->bits);
}

typedef uint64_t formula(uint64_t a, uint64_t b, uint32_t width);

static inline void combine(const sm_op *op, sm_cell *r, formula *compute, certainty_rule rule,
                           uint32_t count, uint32_t width)
{
    const sm_cell *a = r + op->operands[0], *b = r + op->operands[1];
    sm_cell *result = r + op->result;
    for (; count; count--, result++, a++, b++) {
        bool ordinary = !(a->certainty | b->certainty) && (rule != SHIFTS || b->bits < width);
        *result = (sm_cell){.bits = sm_truncated(compute(a->bits, b->bits, width), width)};
        if (__builtin_expect(!ordinary, false))
            apply_rule(op, rule, result, a, b);
    }
}

/* The formulas are in `a`, `b` and the first operand's `width`. */
#define SIGNED(bits) sm_sign_extended(bits, width)
#define BINARY_INSTRUCTIONS(X)                                      \
    X(IAdd, PLAIN, a + b)                                           \
    X(ISub, PLAIN, a - b)                                           \
    X(IMul, ZERO_DECIDES, (a * b))                                  \
    X(BitwiseAnd, ZERO_DECIDES, (a & b))                            \
    X(BitwiseOr, ONES_DECIDE, a | b)                                \
    X(BitwiseXor, PLAIN, a ^ b)                                     \
    X(ShiftLeftLogical, SHIFTS, a << (b & (width - 1)))             \
    X(ShiftRightLogical, SHIFTS, a >> (b & (width - 1)))            \
    X(ShiftRightArithmetic, SHIFTS, SIGNED(a) >> (b & (width - 1))) \
    X(IEqual, PLAIN, a == b)                                        \
    X(INotEqual, PLAIN, a != b)                                     \
    X(ULessThan, PLAIN, a < b)                                      \
    X(ULessThanEqual, PLAIN, a <= b)                                \
    X(UGreaterThan, PLAIN, a > b)                                   \
    X(UGreaterThanEqual, PLAIN, a >= b)                             \
    X(SLessThan, PLAIN, SIGNED(a) < SIGNED(b))                      \
    X(SLessThanEqual, PLAIN, SIGNED(a) <= SIGNED(b))                \
    X(SGreaterThan, PLAIN, SIGNED(a) > SIGNED(b))                   \
    X(SGreaterThanEqual, PLAIN, SIGNED(a) >= SIGNED(b))
#define BINARY_GLSL(X)                            \
    X(UMin, PLAIN, a < b ? a : b)                 \
    X(UMax, PLAIN, a > b ? a : b)                 \
    X(SMin, PLAIN, SIGNED(a) < SIGNED(b) ? a : b) \
    X(SMax, PLAIN, SIGNED(a) > SIGNED(b) ? a : b)

#define DEFINE_BINARY(name, rule, expression)                              \
    static uint64_t compute_##name(uint64_t a, uint64_t b, uint32_t width) \
    {                                                                      \
        (void)width;                                                       \
        return (uint64_t)(expression);                                     \
    }                                                                      \
    SM_HANDLER(word_##name, combine(op, r, compute_##name, rule, 1, 32))   \
    SM_HANDLER(any_##name, combine(op, r, compute_##name, rule, op->count, op->shapes[0].width))

BINARY_INSTRUCTIONS(DEFINE_BINARY)
BINARY_GLSL(DEFINE_BINARY)

static uint64_t reversed(uint64_t bits, uint32_t width)
{
    bits = (bits & 0x5555555555555555u) << 1 | (bits >> 1 & 0x5555555555555555u);
    bits = (bits & 0x3333333333333333u) << 2 | (bits >> 2 & 0x3333333333333333u);
    bits = (bits & 0x0f0f0f0f0f0f0f0fu) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0fu);
    return __builtin_bswap64(bits) >> (64 - width);
}

static int highest_bit(uint64_t bits)
{
    return bits ? 63 - __builtin_clzll(bits) : -1;
}

#define UNARY_INSTRUCTIONS(X)            \
    X(SNegate, -a)                       \
    X(Not, ~a)                           \
    X(UConvert, a)                       \
    X(SConvert, SIGNED(a))               \
    X(BitCount, __builtin_popcountll(a)) \
    X(BitReverse, reversed(a, width))
#define UNARY_GLSL(X)                        \
    X(SAbs, SIGNED(a) < 0 ? -a : a)          \
    X(SSign, SIGNED(a) < 0 ? -1 : a != 0)    \
    X(FindILsb, a ? __builtin_ctzll(a) : -1) \
    X(FindUMsb, highest_bit(a))              \
    X(FindSMsb, highest_bit(SIGNED(a) < 0 ? a ^ all_ones(width) : a))

static inline void map(const sm_op *op, sm_cell *r, uint64_t (*compute)(uint64_t, uint32_t))
{
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *a = r + op->operands[0] + i;
        sm_cell *result = r + op->result + i;
        uint64_t bits = compute(a->bits, op->shapes[0].width);
        *result = (sm_cell){.bits = sm_truncated(bits, op->shape.width)};
        sm_inherit_doubt(result, a);
    }
}

#define DEFINE_UNARY(name, expression)                         \
    static uint64_t compute_##name(uint64_t a, uint32_t width) \
    {                                                          \
        (void)width;                                           \
        return (uint64_t)(expression);                         \
    }                                                          \
    SM_HANDLER(any_##name, map(op, r, compute_##name))

UNARY_INSTRUCTIONS(DEFINE_UNARY)
UNARY_GLSL(DEFINE_UNARY)

static uint64_t signed_division(SpvOp opcode, int64_t a, int64_t b)
{
    if (b == -1)
        return opcode == SpvOpSDiv ? -(uint64_t)a : 0;
    if (opcode == SpvOpSDiv)
        return (uint64_t)(a / b);
    int64_t rest = a % b;
    return (uint64_t)(opcode == SpvOpSMod && rest && (rest < 0) != (b < 0) ? rest + b : rest);
}

static inline const sm_op *divide(const sm_op *op, sm_cell *r, sm_machine *machine, SpvOp opcode)
{
    uint32_t width = op->shape.width;
    bool is_signed = opcode != SpvOpUDiv && opcode != SpvOpUMod;
    uint64_t sign = is_signed ? UINT64_C(1) << (width - 1) : 0;
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *a = r + op->operands[0] + i, *b = r + op->operands[1] + i;
        if (b->certainty == SM_UNDEFINED)
            return sm_stop_at_fault(machine, op, SM_BAD_DIVISION, "the divisor is undefined", b);
        if (!b->bits)
            return sm_stop_at_fault(machine, op, SM_BAD_DIVISION, "the divisor is zero", b);
        if (is_signed && a->bits == sign && b->bits == all_ones(width) &&
            a->certainty != SM_UNDEFINED)
            return sm_stop_at_fault(machine, op, SM_BAD_DIVISION,
                                    "the least integer is divided by -1",
                                    a->certainty == SM_EXACT ? b : a);
        uint64_t bits = is_signed ? signed_division(opcode, SIGNED(a->bits), SIGNED(b->bits))
                        : opcode == SpvOpUDiv ? a->bits / b->bits
                                              : a->bits % b->bits;
        sm_cell *result = r + op->result + i;
        *result = (sm_cell){.bits = sm_truncated(bits, width)};
        sm_inherit_doubt(result, a);
        sm_inherit_doubt(result, b);
        bool surely_negative = (a->certainty == SM_EXACT && a->bits & sign) ||
                               (b->certainty == SM_EXACT && b->bits & sign);
        if (opcode != SpvOpSDiv && surely_negative && result->certainty != SM_UNDEFINED)
            *result = sm_undefined_by(op, result->bits);
    }
    return op + 1;
}

#define DIVISIONS(X) X(UDiv, ) X(UMod, ) X(SDiv, ) X(SRem, ) X(SMod, )
#define DEFINE_DIVISION(name, ...)                                                       \
    __attribute__((flatten)) static const sm_op *any_##name(const sm_op *op, sm_cell *r, \
                                                            sm_machine *machine)         \
    {                                                                                    \
        return divide(op, r, machine, SpvOp##name);                                      \
    }

DIVISIONS(DEFINE_DIVISION)

/* The result is a struct of the low and the high halves. */
static void extend(const sm_op *op, sm_cell *r, SpvOp opcode)
{
    uint32_t width = op->shape.width, count = op->count / 2;
    for (uint32_t i = 0; i < count; i++) {
        const sm_cell *a = r + op->operands[0] + i, *b = r + op->operands[1] + i;
        sm_wide_uint x = (sm_wide_uint)sm_wide_value(a->bits, width, opcode == SpvOpSMulExtended),
                     y = (sm_wide_uint)sm_wide_value(b->bits, width, opcode == SpvOpSMulExtended);
        sm_wide_uint whole = opcode == SpvOpIAddCarry    ? x + y
                             : opcode == SpvOpISubBorrow ? x - y
                                                         : x * y;
        sm_cell half = {.bits = sm_truncated((uint64_t)whole, width)};
        sm_inherit_doubt(&half, a);
        sm_inherit_doubt(&half, b);
        r[op->result + i] = half;
        half.bits = sm_truncated((uint64_t)(whole >> width), opcode == SpvOpISubBorrow ? 1 : width);
        r[op->result + count + i] = half;
    }
}

static void bit_field(const sm_op *op, sm_cell *r, SpvOp opcode)
{
    uint32_t width = op->shape.width, inputs = opcode == SpvOpBitFieldInsert ? 2 : 1;
    const sm_cell *offset = r + op->operands[inputs], *size = r + op->operands[inputs + 1];
    bool inside = offset->bits <= width && size->bits <= width - offset->bits;
    bool sure = offset->certainty == SM_EXACT && size->certainty == SM_EXACT;
    uint32_t length = inside ? (uint32_t)size->bits : 0,
             shift = length ? (uint32_t)offset->bits : 0;
    uint64_t mask = length ? all_ones(length) << shift : 0;
    for (uint32_t i = 0; i < op->count; i++) {
        uint64_t base = r[op->operands[0] + i].bits, bits = (base & mask) >> shift;
        if (opcode == SpvOpBitFieldInsert)
            bits = (base & ~mask) | (r[op->operands[1] + i].bits << shift & mask);
        else if (opcode == SpvOpBitFieldSExtract && length)
            bits = sm_truncated((uint64_t)sm_sign_extended(bits, length), width);
        sm_cell *result = r + op->result + i;
        *result = sure && !inside ? sm_undefined_by(op, bits) : (sm_cell){.bits = bits};
        for (uint32_t k = 0; k < inputs + 2; k++)
            sm_inherit_doubt(result, sm_component(op, r, k, i));
    }
}

static void clamp(const sm_op *op, sm_cell *r, formula *minimum, formula *maximum)
{
    uint32_t width = op->shape.width;
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *x = r + op->operands[0] + i, *low = r + op->operands[1] + i,
                      *high = r + op->operands[2] + i;
        uint64_t bits = minimum(maximum(x->bits, low->bits, width), high->bits, width);
        bool crossed = low->certainty == SM_EXACT && high->certainty == SM_EXACT &&
                       minimum(low->bits, high->bits, width) != low->bits;
        sm_cell *result = r + op->result + i;
        *result = crossed ? sm_undefined_by(op, bits) : (sm_cell){.bits = bits};
        sm_inherit_doubt(result, x);
        sm_inherit_doubt(result, low);
        sm_inherit_doubt(result, high);
    }
}

/* One component that is `deciding` makes the result so. */
static void any_or_all(const sm_op *op, sm_cell *r, bool deciding)
{
    const sm_cell *components = r + op->operands[0];
    sm_cell result = {.bits = !deciding};
    bool decided = false;
    for (uint32_t i = 0; i < op->shapes[0].rows; i++) {
        if (components[i].bits == deciding)
            result.bits = deciding;
        decided |= is_exactly(&components[i], deciding);
        sm_inherit_doubt(&result, &components[i]);
    }
    if (decided && result.certainty == SM_UNKNOWN)
        result.certainty = SM_EXACT;
    r[op->result] = result;
}

/* A scalar operand is four bytes packed. */
static sm_wide_int dot_factor(const sm_op *op, const sm_cell *r, uint32_t operand, uint32_t i,
                              bool is_signed)
{
    uint64_t bits = sm_component(op, r, operand, i)->bits;
    return op->shapes[operand].rows == 1
               ? sm_wide_value(bits >> 8 * i & 0xff, 8, is_signed)
               : sm_wide_value(bits, op->shapes[operand].width, is_signed);
}

static void dot(const sm_op *op, sm_cell *r, bool is_signed, bool second_is_signed, bool saturates)
{
    uint32_t width = op->shape.width, count = op->shapes[0].rows == 1 ? 4 : op->shapes[0].rows;
    sm_cell result = {0};
    /* The positive and the negative terms: the extremes of any order. */
    sm_wide_int sides[2] = {0, 0};
    bool overflows = false;
    for (uint32_t i = 0; i < count; i++) {
        sm_wide_int term;
        overflows |= __builtin_mul_overflow(dot_factor(op, r, 0, i, is_signed),
                                            dot_factor(op, r, 1, i, second_is_signed), &term);
        overflows |= __builtin_add_overflow(sides[term < 0], term, &sides[term < 0]);
        result.bits += (uint64_t)term;
        sm_inherit_doubt(&result, sm_component(op, r, 0, i));
        sm_inherit_doubt(&result, sm_component(op, r, 1, i));
    }
    result.bits = sm_truncated(result.bits, width);
    if (saturates) {
        overflows |= !sm_fits_width(sides[0], width, is_signed) ||
                     !sm_fits_width(sides[1], width, is_signed);
        if (overflows && result.certainty == SM_EXACT)
            result = sm_undefined_by(op, result.bits);
        const sm_cell *start = r + op->operands[2];
        sm_wide_int sum = sm_wide_value(result.bits, width, is_signed) +
                          sm_wide_value(start->bits, width, is_signed);
        uint64_t largest = all_ones(width) >> is_signed;
        result.bits = sm_fits_width(sum, width, is_signed) ? sm_truncated((uint64_t)sum, width)
                                                           : largest + (sum < 0);
        sm_inherit_doubt(&result, start);
    }
    r[op->result] = result;
}

#define OTHER_INSTRUCTIONS(X)                                    \
    X(IAddCarry, extend(op, r, SpvOpIAddCarry))                  \
    X(ISubBorrow, extend(op, r, SpvOpISubBorrow))                \
    X(UMulExtended, extend(op, r, SpvOpUMulExtended))            \
    X(SMulExtended, extend(op, r, SpvOpSMulExtended))            \
    X(BitFieldInsert, bit_field(op, r, SpvOpBitFieldInsert))     \
    X(BitFieldSExtract, bit_field(op, r, SpvOpBitFieldSExtract)) \
    X(BitFieldUExtract, bit_field(op, r, SpvOpBitFieldUExtract)) \
    X(Any, any_or_all(op, r, true))                              \
    X(All, any_or_all(op, r, false))                             \
    X(SDot, dot(op, r, true, true, false))                       \
    X(UDot, dot(op, r, false, false, false))                     \
    X(SUDot, dot(op, r, true, false, false))                     \
    X(SDotAccSat, dot(op, r, true, true, true))                  \
    X(UDotAccSat, dot(op, r, false, false, true))                \
    X(SUDotAccSat, dot(op, r, true, false, true))
#define OTHER_GLSL(X)                                   \
    X(UClamp, clamp(op, r, compute_UMin, compute_UMax)) \
    X(SClamp, clamp(op, r, compute_SMin, compute_SMax))
#define DEFINE_OTHER(name, statement) SM_HANDLER(any_##name, statement)

OTHER_INSTRUCTIONS(DEFINE_OTHER)
OTHER_GLSL(DEFINE_OTHER)

typedef struct {
    uint32_t number;
    sm_handler *any, *for_a_word;
} choice;

#define CORE(name, ...) {SpvOp##name, any_##name, any_##name},
#define CORE_BINARY(name, ...) {SpvOp##name, any_##name, word_##name},
#define GLSL(name, ...) {GLSLstd450##name, any_##name, any_##name},
#define GLSL_BINARY(name, ...) {GLSLstd450##name, any_##name, word_##name},

/* clang-format off */
static const choice core_choices[] = {
    BINARY_INSTRUCTIONS(CORE_BINARY)
    UNARY_INSTRUCTIONS(CORE)
    DIVISIONS(CORE)
    OTHER_INSTRUCTIONS(CORE)
    {SpvOpLogicalAnd, any_BitwiseAnd, NULL},
    {SpvOpLogicalOr, any_BitwiseOr, NULL},
    {SpvOpLogicalEqual, any_IEqual, NULL},
    {SpvOpLogicalNotEqual, any_INotEqual, NULL},
    {SpvOpLogicalNot, any_Not, NULL},
    {0},
};
static const choice glsl_choices[] = {
    BINARY_GLSL(GLSL_BINARY)
    UNARY_GLSL(GLSL)
    OTHER_GLSL(GLSL)
    {0},
};
/* clang-format on */

/* RelaxedPrecision lets an instruction work on as few as 16 bits. Its operands and result are
 * already doubted if they do not fit their types, which is not enough for the ones below. */
enum {
    RELAXED_WIDTH = 16,
};

typedef enum {
    READS_UNSIGNED = 1, /* its operands, whatever their types */
    READS_SIGNED = 2,
    TAKES_SHIFT = 4,
    TAKES_FIELD = 8,
    SPLITS_RESULT = 16,
} width_dependence;

typedef struct {
    sm_handler *run;
    unsigned how;
} width_dependent;

#define BOTH_SIGNS(name)           \
    {any_U##name, READS_UNSIGNED}, \
    {                              \
        any_S##name, READS_SIGNED  \
    }

static const width_dependent width_dependents[] = {
    BOTH_SIGNS(LessThan),
    BOTH_SIGNS(LessThanEqual),
    BOTH_SIGNS(GreaterThan),
    BOTH_SIGNS(GreaterThanEqual),
    BOTH_SIGNS(Min),
    BOTH_SIGNS(Max),
    BOTH_SIGNS(Clamp),
    BOTH_SIGNS(Div),
    BOTH_SIGNS(Mod),
    BOTH_SIGNS(Convert),
    {any_SRem, READS_SIGNED},
    {any_SAbs, READS_SIGNED},
    {any_SSign, READS_SIGNED},
    {any_FindSMsb, READS_SIGNED},
    {any_FindUMsb, READS_UNSIGNED},
    {any_BitCount, READS_UNSIGNED},
    {any_ShiftLeftLogical, TAKES_SHIFT},
    {any_ShiftRightLogical, TAKES_SHIFT | READS_UNSIGNED},
    {any_ShiftRightArithmetic, TAKES_SHIFT | READS_SIGNED},
    {any_BitFieldInsert, TAKES_FIELD},
    {any_BitFieldSExtract, TAKES_FIELD},
    {any_BitFieldUExtract, TAKES_FIELD},
    {any_IAddCarry, SPLITS_RESULT},
    {any_ISubBorrow, SPLITS_RESULT},
    {any_UMulExtended, SPLITS_RESULT},
    {any_SMulExtended, SPLITS_RESULT},
};

static bool needs_full_width(const sm_op *op, const sm_cell *r, unsigned how, uint32_t i)
{
    if (how & SPLITS_RESULT)
        return true;
    if (how & TAKES_FIELD) {
        uint32_t offset = op->shapes[3].width ? 2 : 1;
        return r[op->operands[offset]].bits + r[op->operands[offset + 1]].bits > RELAXED_WIDTH;
    }
    bool needs = how & TAKES_SHIFT && sm_component(op, r, 1, i)->bits >= RELAXED_WIDTH;
    bool is_signed = how & READS_SIGNED;
    for (uint32_t k = 0; how & (READS_SIGNED | READS_UNSIGNED) && op->shapes[k].width; k++)
        needs |= !sm_fits_width(
            sm_wide_value(sm_component(op, r, k, i)->bits, op->shapes[k].width, is_signed),
            RELAXED_WIDTH, is_signed);
    return needs;
}

static const sm_op *run_relaxed(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const width_dependent *instruction = op->detail;
    const sm_op *next = instruction->run(op, r, machine);
    for (uint32_t i = 0; next && i < op->count; i++)
        if (needs_full_width(op, r, instruction->how, i))
            sm_inherit_doubt(r + op->result + i, &(sm_cell){.certainty = SM_UNKNOWN});
    return next;
}

static bool choose_relaxed(sm_op *op, sm_handler *run)
{
    for (size_t i = 0; i < SM_COUNT_OF(width_dependents); i++)
        if (width_dependents[i].run == run)
            return sm_use_handler(op, run_relaxed, &width_dependents[i]);
    return false;
}

static bool choose(sm_op *op, const choice *choices, uint32_t number)
{
    bool is_a_word = op->count == 1 && op->shapes[0].width == 32;
    bool is_relaxed = op->relaxed && op->shapes[0].width == 32;
    for (const choice *row = choices; row->any; row++)
        if (row->number == number)
            return (is_relaxed && choose_relaxed(op, row->any)) ||
                   sm_use_handler(op, is_a_word ? row->for_a_word : row->any, NULL);
    return false;
}

bool sm_choose_integer(sm_op *op, uint32_t opcode)
{
    return choose(op, core_choices, opcode);
}

bool sm_choose_glsl_integer(sm_op *op, uint32_t instruction)
{
    return choose(op, glsl_choices, instruction);
}
