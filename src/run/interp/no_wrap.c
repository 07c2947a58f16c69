/* Makes a result undefined where it breaks the promise of NoSignedWrap or NoUnsignedWrap. */
#include "run/interp/computing.h"
#include "run/interp/wide.h"

static void check_wrap(const sm_op *op, sm_cell *r, bool is_signed)
{
    uint32_t opcode = *(const uint32_t *)op->detail, width = op->shape.width;
    for (uint32_t i = 0; i < op->count; i++) {
        sm_cell *result = r + op->result + i;
        if (result->certainty != SM_EXACT)
            continue;
        uint64_t second = opcode == SpvOpSNegate ? 0 : r[op->operands[1] + i].bits;
        sm_wide_int a = sm_wide_value(r[op->operands[0] + i].bits, width, is_signed),
                    b = opcode == SpvOpShiftLeftLogical ? (sm_wide_int)1 << (second & 63)
                                                        : sm_wide_value(second, width, is_signed);
        sm_wide_int whole = opcode == SpvOpIAdd ? a + b : opcode == SpvOpISub ? a - b : -a;
        bool multiplies = opcode == SpvOpIMul || opcode == SpvOpShiftLeftLogical;
        if ((multiplies && __builtin_mul_overflow(a, b, &whole)) ||
            !sm_fits_width(whole, width, is_signed))
            *result = sm_undefined_by(op, result->bits);
    }
}

SM_HANDLER(check_signed_wrap, check_wrap(op, r, true))
SM_HANDLER(check_unsigned_wrap, check_wrap(op, r, false))

bool sm_choose_no_wrap(sm_op *op, uint32_t opcode, bool is_signed)
{
    static const uint32_t opcodes[] = {SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpShiftLeftLogical,
                                       SpvOpSNegate};
    for (size_t i = 0; i < SM_COUNT_OF(opcodes); i++)
        if (opcodes[i] == opcode)
            return sm_use_handler(op, is_signed ? check_signed_wrap : check_unsigned_wrap,
                                  &opcodes[i]);
    return false;
}
