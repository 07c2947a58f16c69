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
                if (sm_op_of(m, sm_arg(m, constant, i)) != SpvOpConstant &&
                    sm_map_add(&seen, sm_arg(m, constant, i)))
                    sm_list_push(&m->scratch, &pending, sm_arg(m, constant, i));
        } else if (op != SpvOpConstantTrue && op != SpvOpConstantFalse && op != SpvOpConstant &&
                   op != SpvOpConstantNull) {
            return false;
        }
        if (!pending.count)
            return true;
    }
}

static bool is_composite(const sm_inst *constant)
{
    return constant &&
           (constant->op == SpvOpConstantComposite || constant->op == SpvOpSpecConstantComposite);
}

/* Below, 0 and NULL stand for a null of whatever type is wanted. */
static sm_id part_of(const sm_module *m, const sm_inst *constant, uint32_t index)
{
    return is_composite(constant) ? sm_arg(m, constant, index) : 0;
}

static uint64_t scalar_bits(const sm_module *m, const sm_inst *constant)
{
    if (!constant || is_composite(constant))
        return 0;
    return constant->op == SpvOpConstantTrue ? 1 : sm_constant_bits(m, constant);
}

bool sm_constants_have_same_bits(sm_module *m, sm_id a, sm_id b)
{
    /* Constants that share parts can be exponentially large. */
    enum {
        MOST_PARTS = 1 << 20
    };
    sm_id_list pending = {0};
    for (uint32_t done = 0; pending.count < MOST_PARTS; done += 2) {
        const sm_inst *left = sm_def(m, a), *right = sm_def(m, b);
        if (scalar_bits(m, left) != scalar_bits(m, right))
            return false;
        const sm_inst *whole = is_composite(left) ? left : right;
        for (uint32_t i = 0; a != b && is_composite(whole) && i < whole->arg_count; i++) {
            sm_list_push(&m->scratch, &pending, part_of(m, left, i));
            sm_list_push(&m->scratch, &pending, part_of(m, right, i));
        }
        if (done == pending.count)
            return true;
        a = pending.items[done];
        b = pending.items[done + 1];
    }
    return false;
}

bool sm_constant_is_zero(sm_module *m, sm_id constant)
{
    return sm_constants_have_same_bits(m, constant, 0);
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
