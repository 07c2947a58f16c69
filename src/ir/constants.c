#include "ir/constants.h"

#include "base/map.h"
#include "ir/declarations.h"
#include "ir/types.h"

bool sm_is_plain_constant(sm_module *m, sm_id id)
{
    sm_id_list pending = {0};
    sm_map seen = {.arena = &m->scratch};
    for (;; id = pending.items[--pending.count]) {
        const sm_inst *constant = sm_def(m, id);
        uint32_t op = constant ? constant->op : SpvOpNop;
        if (op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite) {
            for (uint32_t i = 0; i < constant->arg_count; i++)
                if (sm_map_add(&seen, sm_arg(m, constant, i)))
                    sm_list_push(&m->scratch, &pending, sm_arg(m, constant, i));
        } else if (op != SpvOpConstantTrue && op != SpvOpConstantFalse && op != SpvOpConstant &&
                   op != SpvOpConstantNull) {
            return false;
        }
        if (!pending.count)
            return true;
    }
}

bool sm_int_constant_value(const sm_module *m, sm_id id, uint32_t *value)
{
    const sm_inst *constant = sm_def_as(m, id, SpvOpConstant);
    if (!constant || constant->arg_count != 1 || sm_op_of(m, constant->type) != SpvOpTypeInt)
        return false;
    *value = sm_arg(m, constant, 0);
    return true;
}

sm_id sm_int_constant(const sm_module *m, sm_id type, uint32_t value)
{
    return sm_first_declared(m, (sm_declaration){SpvOpConstant, type, {&value, 1}});
}

uint64_t sm_constant_bits(const sm_module *m, const sm_inst *constant)
{
    return (uint64_t)sm_arg(m, constant, 1) << 32 | sm_arg(m, constant, 0);
}

sm_float_class sm_classify_float(uint64_t bits, uint32_t width)
{
    uint32_t fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
    uint64_t all_ones = width == 16 ? 0x1f : width == 32 ? 0xff : 0x7ff;
    uint64_t exponent = bits >> fraction_bits & all_ones;
    if (exponent == 0)
        return bits << (64 - fraction_bits) ? SM_FLOAT_DENORMAL : SM_FLOAT_ZERO;
    return exponent == all_ones ? SM_FLOAT_NOT_FINITE : SM_FLOAT_NORMAL;
}

/* Maps a number to an unsigned one with the same order. */
static uint64_t rank(const sm_module *m, sm_id type, uint64_t bits)
{
    const uint64_t sign = UINT64_C(1) << 63;
    bits <<= (64 - sm_bit_width(m, type)) & 63;
    if (sm_op_of(m, type) == SpvOpTypeFloat)
        return bits & sign ? sign - (bits & ~sign) : sign + bits;
    return sm_is_signed_type(m, type) ? bits ^ sign : bits;
}

int sm_compare_numbers(const sm_module *m, sm_id type, uint64_t a, uint64_t b)
{
    uint64_t left = rank(m, type, a), right = rank(m, type, b);
    return (left > right) - (left < right);
}
