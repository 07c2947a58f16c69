/* The instructions that turn one kind of number into another, or pack and unpack them. */
#include "run/interp/bounded.h"

static inline const sm_op *to_integers(const sm_op *op, sm_cell *r, sm_machine *machine,
                                       bool is_signed, const sm_precision *p)
{
    uint32_t width = op->shape.width;
    double limit = (double)(UINT64_C(1) << (width - 1)) * (is_signed ? 1 : 2);
    /* The greatest double that no longer truncates to an integer of the type. */
    double under = !is_signed ? -1 : width == 64 ? -limit * (1 + DBL_EPSILON) : -limit - 1;
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_bounded_from(operand, p);
        double low = sm_low(x), high = sm_high(x);
        sm_cell *result = r + op->result + i;
        if (low > under && high < limit) {
            uint64_t bits = x.value < 0 ? (uint64_t)(int64_t)x.value : (uint64_t)x.value;
            bool sure = x.error == 0 || trunc(low) == trunc(high);
            *result = (sm_cell){.bits = sm_truncated(bits, width),
                                .certainty = sure ? SM_EXACT : SM_UNKNOWN};
            continue;
        }
        if (sm_is_known(x) && (high <= under || low >= limit))
            return sm_stop_at_fault(machine, op, SM_BAD_CONVERSION,
                                    "the float does not fit the integer type",
                                    &(sm_cell){.bits = operand->bits});
        sm_scalar type = {.encoding = is_signed ? SM_SIGNED : SM_UNSIGNED,
                          .width = op->shape.width};
        *result = (sm_cell){.bits = sm_number_bits(x.value, type), .certainty = SM_UNKNOWN};
        sm_inherit_undefined(result, operand);
    }
    return op + 1;
}

static const sm_op *to_signed(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    return to_integers(op, r, machine, true, sm_precision_of(op, op->shapes[0].width));
}

static const sm_op *to_unsigned(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    return to_integers(op, r, machine, false, sm_precision_of(op, op->shapes[0].width));
}

static inline void from_integers(const sm_op *op, sm_cell *r, bool is_signed)
{
    const sm_precision *p = sm_precision_of(op, op->shape.width);
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        int64_t as_signed = sm_sign_extended(operand->bits, op->shapes[0].width);
        bool negative = is_signed && as_signed < 0;
        uint64_t magnitude = negative ? -(uint64_t)as_signed : operand->bits;
        /* Straight to a single, since 64 bits would be rounded twice by way of a double. */
        double nearest = p->width == 32 ? (float)magnitude : (double)magnitude;
        double value = negative ? -nearest : nearest;
        bool exact = !magnitude || (magnitude >> __builtin_ctzll(magnitude) >> p->digits == 0 &&
                                    nearest <= p->largest);
        sm_bounded x =
            exact ? sm_exactly(value) : sm_inexact(value, 0, nearest, 1.5 * p->rounding, p);
        r[op->result + i] = sm_cell_from(x, p);
        sm_inherit_doubt(r + op->result + i, operand);
    }
}

SM_HANDLER(from_signed, from_integers(op, r, true))
SM_HANDLER(from_unsigned, from_integers(op, r, false))

static void convert_floats(const sm_op *op, sm_cell *r, const sm_precision *through)
{
    const sm_precision *from = sm_precision_of(op, op->shapes[0].width),
                       *to = sm_precision_of(op, op->shape.width);
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_converted(sm_bounded_from(operand, from), through ? through : to);
        r[op->result + i] = sm_cell_from(x, to);
        sm_inherit_undefined(r + op->result + i, operand);
    }
}

SM_HANDLER(run_convert, convert_floats(op, r, NULL))
SM_HANDLER(run_quantize, convert_floats(op, r, &sm_half))

/* The first components of the narrower side are the low bits of the wider. */
static void bitcast(const sm_op *op, sm_cell *r)
{
    uint32_t from = op->shapes[0].width, to = op->shape.width;
    for (uint32_t i = 0; i < op->count; i++) {
        sm_cell result = {0};
        for (uint32_t done = 0; done < to; done += from) {
            uint32_t at = i * to + done;
            const sm_cell *operand = r + op->operands[0] + at / from;
            result.bits |= sm_truncated(operand->bits >> at % from, to) << done;
            sm_inherit_doubt(&result, operand);
        }
        r[op->result + i] = result;
    }
}

SM_HANDLER(run_bitcast, bitcast(op, r))

bool sm_choose_conversion(sm_op *op, uint32_t opcode)
{
    switch (opcode) {
    case SpvOpConvertFToS:
        return sm_use_handler(op, to_signed, NULL);
    case SpvOpConvertFToU:
        return sm_use_handler(op, to_unsigned, NULL);
    case SpvOpConvertSToF:
        return sm_use_handler(op, from_signed, NULL);
    case SpvOpConvertUToF:
        return sm_use_handler(op, from_unsigned, NULL);
    case SpvOpFConvert:
        return sm_use_handler(op, run_convert, NULL);
    case SpvOpQuantizeToF16:
        return sm_use_handler(op, run_quantize, NULL);
    case SpvOpBitcast:
        return op->shape.width && op->shapes[0].width && sm_use_handler(op, run_bitcast, NULL);
    default:
        return false;
    }
}

static void pack_normalized(const sm_op *op, sm_cell *r, bool is_signed)
{
    const sm_precision *p = sm_precision_of(op, 32);
    uint32_t count = op->shapes[0].rows, width = 32 / count;
    sm_bounded scale = sm_exactly((1 << (width - is_signed)) - 1);
    sm_cell result = {0};
    for (uint32_t i = 0; i < count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_clamped(sm_bounded_from(operand, p), is_signed ? -1 : 0, 1, p);
        sm_bounded whole = sm_rounded(sm_times(x, scale, p));
        result.bits |= sm_truncated((uint64_t)(int64_t)whole.value, width) << i * width;
        if (!sm_is_known(whole) && result.certainty == SM_EXACT)
            result.certainty = SM_UNKNOWN;
        sm_inherit_undefined(&result, operand);
    }
    r[op->result] = result;
}

static void unpack_normalized(const sm_op *op, sm_cell *r, bool is_signed)
{
    const sm_precision *p = sm_precision_of(op, 32);
    const sm_cell *operand = r + op->operands[0];
    uint32_t width = 32 / op->count;
    sm_bounded scale = sm_exactly((1 << (width - is_signed)) - 1);
    for (uint32_t i = 0; i < op->count; i++) {
        uint64_t field = sm_truncated(operand->bits >> i * width, width);
        double whole = is_signed ? (double)sm_sign_extended(field, width) : (double)field;
        sm_bounded x = sm_over(sm_exactly(whole), scale, p);
        r[op->result + i] = sm_cell_from(is_signed ? sm_clamped(x, -1, 1, p) : x, p);
        sm_inherit_doubt(r + op->result + i, operand);
    }
}

static void pack_halves(const sm_op *op, sm_cell *r)
{
    sm_cell result = {0};
    for (uint32_t i = 0; i < 2; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_converted(sm_bounded_from(operand, &sm_single), &sm_half);
        result.bits |= sm_half_bits(x.value) << i * 16;
        sm_inherit_doubt(&result, operand);
        if (x.error > 0 && result.certainty == SM_EXACT)
            result.certainty = SM_UNKNOWN;
    }
    r[op->result] = result;
}

static void unpack_halves(const sm_op *op, sm_cell *r)
{
    const sm_cell *operand = r + op->operands[0];
    for (uint32_t i = 0; i < 2; i++) {
        sm_cell half = {.bits = operand->bits >> i * 16 & 0xffff};
        r[op->result + i] = sm_cell_from(sm_bounded_from(&half, &sm_half), &sm_single);
        sm_inherit_doubt(r + op->result + i, operand);
    }
}

/* As a bitcast, but one that need not keep a NaN, an infinity or a denormal. */
static void recast_double(const sm_op *op, sm_cell *r)
{
    bitcast(op, r);
    const sm_cell *whole = r + (op->count == 1 ? op->result : op->operands[0]);
    double value = sm_float_value(whole->bits, 64);
    if (!isnormal(value) && value != 0)
        for (uint32_t i = 0; i < op->count; i++)
            sm_inherit_doubt(r + op->result + i, &(sm_cell){.certainty = SM_UNKNOWN});
}

SM_HANDLER(pack_signed, pack_normalized(op, r, true))
SM_HANDLER(pack_unsigned, pack_normalized(op, r, false))
SM_HANDLER(unpack_signed, unpack_normalized(op, r, true))
SM_HANDLER(unpack_unsigned, unpack_normalized(op, r, false))
SM_HANDLER(run_pack_halves, pack_halves(op, r))
SM_HANDLER(run_unpack_halves, unpack_halves(op, r))
SM_HANDLER(run_recast_double, recast_double(op, r))

bool sm_choose_glsl_packing(sm_op *op, uint32_t instruction)
{
    switch (instruction) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackSnorm2x16:
        return sm_use_handler(op, pack_signed, NULL);
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackUnorm2x16:
        return sm_use_handler(op, pack_unsigned, NULL);
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackSnorm2x16:
        return sm_use_handler(op, unpack_signed, NULL);
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackUnorm2x16:
        return sm_use_handler(op, unpack_unsigned, NULL);
    case GLSLstd450PackHalf2x16:
        return sm_use_handler(op, run_pack_halves, NULL);
    case GLSLstd450UnpackHalf2x16:
        return sm_use_handler(op, run_unpack_halves, NULL);
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
        return sm_use_handler(op, run_recast_double, NULL);
    default:
        return false;
    }
}
