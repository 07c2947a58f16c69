#include "morph/modern/widths.h"

static SpvCapability capability_for_width(uint32_t width)
{
    return width == 8 ? SpvCapabilityInt8 : width == 16 ? SpvCapabilityInt16 : SpvCapabilityInt64;
}

sm_id sm_declare_int_like(sm_builder *b, sm_id like, uint32_t width, bool is_signed)
{
    if (width != 32)
        sm_require_capability(b->m, capability_for_width(width));
    return sm_declare_vector_type(b, sm_declare_int_type(b, width, is_signed),
                                  sm_lane_count(b->m, like));
}

sm_id sm_emit_resize(sm_builder *b, sm_id value, uint32_t width, bool is_signed)
{
    sm_id type = sm_declare_int_like(b, sm_type_of(b->m, value), width, is_signed);
    return sm_emit(b, is_signed ? SpvOpSConvert : SpvOpUConvert, type, SM_OPERANDS(value));
}

SpvOp sm_truncation_to(const sm_module *m, sm_id type)
{
    return sm_is_signed_type(m, type) ? SpvOpSConvert : SpvOpUConvert;
}

/* The bits above a place, by a shift down and up again, with those below. */
static sm_id rejoin(sm_builder *b, sm_id value, SpvOp shift_down, uint32_t place)
{
    sm_id high = sm_emit_with_number(b, shift_down, value, place);
    high = sm_emit_with_number(b, SpvOpShiftLeftLogical, high, place);
    sm_id low = sm_emit_with_number(b, SpvOpBitwiseAnd, value, (UINT64_C(1) << place) - 1);
    return sm_emit_binary(b, SpvOpBitwiseOr, high, low);
}

static sm_id divide_and_restore(sm_builder *b, sm_id value, uint64_t divisor)
{
    bool is_signed = sm_is_signed_type(b->m, sm_type_of(b->m, value));
    sm_id quotient = sm_emit_with_number(b, is_signed ? SpvOpSDiv : SpvOpUDiv, value, divisor);
    sm_id most = sm_emit_with_number(b, SpvOpIMul, quotient, divisor);
    /* Vulkan leaves a signed remainder of a negative number undefined. */
    sm_id rest = is_signed ? sm_emit_binary(b, SpvOpISub, value, most)
                           : sm_emit_with_number(b, SpvOpUMod, value, divisor);
    return sm_emit_binary(b, SpvOpIAdd, most, rest);
}

static sm_id sort_and_restore(sm_builder *b, sm_id value, uint64_t number)
{
    sm_module *m = b->m;
    sm_id type = sm_type_of(m, value), other = sm_declare_number(b, type, number);
    sm_id truth = sm_declare_vector_type(b, sm_declare_bool_type(b), sm_lane_count(m, type));
    SpvOp less = number & 1 ? SpvOpSLessThan : SpvOpULessThan;
    SpvOp not_less = number & 1 ? SpvOpSGreaterThanEqual : SpvOpUGreaterThanEqual;
    sm_id is_less = sm_emit(b, less, truth, SM_OPERANDS(value, other));
    sm_id is_not_less = sm_emit(b, not_less, truth, SM_OPERANDS(value, other));
    sm_id least = sm_emit(b, SpvOpSelect, type, SM_OPERANDS(is_less, value, other));
    sm_id most = sm_emit(b, SpvOpSelect, type, SM_OPERANDS(is_not_less, value, other));
    return sm_emit_binary(b, SpvOpISub, sm_emit_binary(b, SpvOpIAdd, least, most), other);
}

sm_id sm_emit_detour(sm_builder *b, sm_id value, uint32_t form, uint32_t salt)
{
    sm_id type = sm_type_of(b->m, value);
    uint32_t width = sm_bit_width(b->m, type), place = 1 + salt % (width - 1);
    uint64_t number = salt | (uint64_t)(salt & 2 ? ~salt : salt) << 32;
    switch (form % SM_DETOUR_FORMS) {
    case 0:
        return value;
    case 1:
        value = sm_emit_with_number(b, SpvOpIAdd, value, number);
        return sm_emit_with_number(b, SpvOpISub, value, number);
    case 2:
        value = sm_emit_with_number(b, SpvOpIMul, value, number | 1);
        return sm_emit_with_number(b, SpvOpIMul, value, sm_inverse_of_odd(number | 1));
    case 3:
        value = sm_emit(b, SpvOpNot, type, SM_OPERANDS(value));
        value = sm_emit(b, SpvOpSNegate, type, SM_OPERANDS(value));
        return sm_emit_with_number(b, SpvOpIAdd, value, UINT64_MAX);
    case 4:
        return rejoin(b, value, SpvOpShiftRightLogical, place);
    case 5:
        return rejoin(b, value, SpvOpShiftRightArithmetic, place);
    case 6:
        return divide_and_restore(b, value, 2 + salt % (width == 8 ? 120 : 32000));
    default:
        return sort_and_restore(b, value, number);
    }
}

bool sm_draw_signedness_for_bitcast(sm_proposer *p, sm_use use)
{
    const sm_module *m = p->module;
    return sm_is_signed_type(m, sm_type_at_use(m, use)) != sm_chance(p, 3);
}

uint32_t sm_draw_salt(sm_proposer *p)
{
    static const uint32_t edges[] = {0x7f,   0x80,       0xff,       0x7fff,    0x8000,
                                     0xffff, 0x7fffffff, 0x80000000, 0xffffffff};
    if (sm_chance(p, 35))
        return sm_one_of(p, edges);
    return sm_chance(p, 50) ? sm_below(p, 64) : (uint32_t)sm_random_next(&p->random);
}
