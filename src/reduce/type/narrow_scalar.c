/* Replaces a type of number with the float or the unsigned integer of 32 bits, or a signed
 * integer with the unsigned one of its width. */
#include "ir/walk.h"
#include "reduce/type/retype.h"
#include "run/number.h"

static bool is_conversion(uint32_t op)
{
    return op >= SpvOpUConvert && op <= SpvOpFConvert;
}

static bool takes_any_width(const sm_module *m, const sm_inst *inst, sm_id type)
{
    uint32_t op = inst->op;
    /* Nothing demands that an integer is signed. */
    if (sm_bit_width(m, type) == 32)
        return op != SpvOpSpecConstantOp;
    return op == SpvOpConstant || (op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose) ||
           (op >= SpvOpConvertFToU && op <= SpvOpFConvert) ||
           (op >= SpvOpSNegate && op <= SpvOpDot) || (op >= SpvOpAny && op <= SpvOpNot);
}

/* Instructions mix the two signs of a width, so those become one type first. */
static bool has_other_sign(const sm_module *m, const sm_inst *type)
{
    return type->op == SpvOpTypeInt && sm_int_type(m, sm_arg(m, type, 0), !sm_arg(m, type, 1));
}

static bool fits(sm_subject *s, sm_inst *type, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if ((type->op != SpvOpTypeInt && type->op != SpvOpTypeFloat) || !sm_is_plain_type(m, type->id))
        return false;
    uint32_t barred = SM_IN_UNKNOWN;
    if (has_other_sign(m, type) ? !sm_is_signed_type(m, type->id) : sm_bit_width(m, type->id) == 32)
        return false;
    if (sm_bit_width(m, type->id) != 32)
        barred |= SM_IN_LAYOUT | SM_IN_INTERFACE | SM_IN_BUILT_IN;
    return !(sm_settings_of(m, type->id) & barred) &&
           sm_is_only_carried(m, type->id, takes_any_width);
}

static void narrow_constant(sm_module *m, sm_inst *constant, uint32_t width)
{
    uint64_t bits = sm_constant_bits(m, constant);
    if (sm_op_of(m, constant->type) == SpvOpTypeFloat)
        bits = sm_float_bits(sm_float_value(bits, sm_bit_width(m, constant->type)), 32);
    if (width <= 32)
        sm_rewrite(m, constant, SpvOpConstant, SM_OPERANDS((uint32_t)sm_truncated(bits, width)));
}

static void apply(sm_subject *s, sm_inst *type, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const uint32_t shape[] = {has_other_sign(m, type) ? sm_arg(m, type, 0) : 32, 0};
    sm_inst *narrow =
        sm_def(m, sm_find_or_declare(m, (sm_declaration){type->op, 0, {shape, type->arg_count}}));
    if (narrow->order > type->order)
        sm_move(m, narrow, sm_before(type));
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS))
        if (inst->op == SpvOpConstant && inst->type == type->id)
            narrow_constant(m, inst, shape[0]);
    sm_replace_type(m, type, narrow->id);

    /* A conversion must change something. */
    sm_for_all(inst, m) {
        if (!is_conversion(inst->op) && inst->op != SpvOpBitcast)
            continue;
        sm_id from = sm_type_of(m, sm_arg(m, inst, 0));
        if (from != inst->type &&
            (!is_conversion(inst->op) || sm_bit_width(m, from) != sm_bit_width(m, inst->type)))
            continue;
        sm_remove_names_and_decorations(m, inst->id);
        sm_rewrite(m, inst, from == inst->type ? SpvOpCopyObject : SpvOpBitcast,
                   SM_OPERANDS(sm_arg(m, inst, 0)));
    }
}

SM_DEFINE_REDUCTION(narrow_scalar, NULL);
