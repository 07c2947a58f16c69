#include "analysis/values.h"

#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"

enum {
    INSTRUCTIONS_LOOKED_AT = 12
};

/* Defined operands always give these a defined result. */
static bool is_total(uint32_t op)
{
    switch (op) {
    case SpvOpCopyObject:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpSelect:
    case SpvOpSNegate:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpNot:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpBitwiseAnd:
        return true;
    default:
        return op >= SpvOpIEqual && op <= SpvOpSLessThanEqual;
    }
}

static bool has_constant_indices_in_range(const sm_module *m, const sm_inst *chain)
{
    sm_id type = sm_pointee_of(m, sm_arg(m, chain, 0));
    for (uint32_t i = 1, index; i < chain->arg_count && type; i++)
        type = sm_int_constant_value(m, sm_arg(m, chain, i), &index)
                   ? sm_walk_type(m, type, &index, 1)
                   : 0;
    return type != 0;
}

/* Memory that the host or the device always fills in, at a fixed address. */
static bool loads_given_data(const sm_module *m, const sm_inst *load)
{
    const sm_inst *pointer = sm_def(m, sm_arg(m, load, 0));
    if (pointer && sm_is_access_chain(pointer->op) && has_constant_indices_in_range(m, pointer))
        pointer = sm_def(m, sm_arg(m, pointer, 0));
    if (!pointer || pointer->op != SpvOpVariable)
        return false;
    uint32_t built_in = SpvBuiltInMax;
    sm_find_decoration(m, pointer->id, SpvDecorationBuiltIn, &built_in);
    return (sm_arg(m, pointer, 0) == SpvStorageClassUniform &&
            sm_pointer_is_read_only(m, pointer->id)) ||
           (built_in >= SpvBuiltInNumWorkgroups && built_in <= SpvBuiltInLocalInvocationIndex);
}

bool sm_is_surely_defined(sm_module *m, sm_id value)
{
    sm_id pending[INSTRUCTIONS_LOOKED_AT] = {value};
    for (uint32_t done = 0, count = 1; done < count; done++) {
        const sm_inst *inst = sm_def(m, pending[done]);
        /* A decoration may promise that the operation does not wrap. */
        if (!inst || sm_needs_its_decorations(m, inst->id))
            return false;
        if (sm_is_plain_constant(m, inst->id) ||
            (inst->op == SpvOpLoad && loads_given_data(m, inst)))
            continue;
        if (!is_total(inst->op))
            return false;
        for (uint32_t i = 0; i < inst->arg_count && sm_arg_is_id(m, inst, i); i++) {
            if (count == INSTRUCTIONS_LOOKED_AT)
                return false;
            pending[count++] = sm_arg(m, inst, i);
        }
    }
    return true;
}

bool sm_is_undef(sm_module *m, sm_id value)
{
    uint32_t op = sm_op_of(m, value);
    return op == SpvOpUndef || (op == SpvOpConstantComposite && !sm_is_plain_constant(m, value));
}

bool sm_upper_bound(sm_module *m, sm_id value, uint32_t *most)
{
    if (sm_int_constant_value(m, value, most))
        return true;
    /* x <= most ? x : most */
    const sm_inst *select = sm_def_as(m, value, SpvOpSelect);
    const sm_inst *test = select ? sm_def_as(m, sm_arg(m, select, 0), SpvOpULessThanEqual) : NULL;
    return test && sm_words_equal(sm_args(m, test), sm_args(m, select) + 1, 2) &&
           sm_int_constant_value(m, sm_arg(m, select, 2), most) &&
           sm_is_surely_defined(m, sm_arg(m, select, 1));
}

sm_id sm_indexed_type(const sm_module *m, const sm_inst *chain, uint32_t index)
{
    sm_id type = index ? sm_pointee_of(m, sm_arg(m, chain, 0)) : 0;
    for (uint32_t i = 1; i < index; i++) {
        uint32_t member = 0;
        sm_int_constant_value(m, sm_arg(m, chain, i), &member);
        type = sm_element_type(m, type, member);
    }
    return type;
}

/* The type that the use selects from, or 0 if it is no index. */
static sm_id type_indexed_at(const sm_module *m, sm_use use)
{
    uint32_t op = use.user->op;
    if (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic)
        return use.index + 1 == use.user->arg_count ? sm_type_of(m, sm_arg(m, use.user, 0)) : 0;
    return sm_is_access_chain(op) ? sm_indexed_type(m, use.user, use.index) : 0;
}

bool sm_is_index_out_of_range(const sm_module *m, uint64_t number, sm_use use)
{
    sm_id indexed = type_indexed_at(m, use);
    uint32_t count = sm_element_count(m, indexed);
    return indexed && number >= (count ? count : INT32_MAX);
}

bool sm_is_bad_index_at(const sm_module *m, sm_id value, sm_use use)
{
    const sm_inst *constant = sm_def_as(m, value, SpvOpConstant);
    return constant && sm_is_index_out_of_range(m, sm_constant_bits(m, constant), use);
}

bool sm_is_bad_index_for(const sm_module *m, sm_id value, sm_id old)
{
    sm_for_uses(use, m, old)
        if (sm_is_bad_index_at(m, value, use))
            return true;
    return false;
}

static const char *why_index_is_fixed(const sm_module *m, const sm_inst *chain, uint32_t index)
{
    sm_id indexed = sm_indexed_type(m, chain, index);
    if (sm_op_of(m, indexed) == SpvOpTypeStruct)
        return "a struct index must be a constant";
    if (index == 1 && sm_points_to_descriptor_array(m, sm_arg(m, chain, 0)))
        return "indexing descriptors dynamically needs a device feature";
    switch (sm_storage_class(m, chain->type)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
        return NULL;
    default:
        /* Stages and push constants restrict how their arrays are indexed. */
        return sm_op_of(m, indexed) == SpvOpTypeVector ? NULL : "this array's index is restricted";
    }
}

static bool is_free_image_operand(const sm_module *m, const sm_inst *user, uint32_t index)
{
    const uint32_t free_bits =
        SpvImageOperandsBiasMask | SpvImageOperandsLodMask | SpvImageOperandsGradMask;
    while (sm_arg_role(m, user, index) == SM_ROLE_PARAMETER_ID)
        index--;
    return !(sm_arg(m, user, index) & ~free_bits);
}

static bool reads_input_attachment(const sm_module *m, const sm_inst *inst)
{
    if (inst->op != SpvOpImageRead)
        return false;
    const sm_inst *image = sm_def_as(m, sm_type_of(m, sm_arg(m, inst, 0)), SpvOpTypeImage);
    return image && sm_arg(m, image, 1) == SpvDimSubpassData;
}

const char *sm_why_operand_is_fixed(sm_module *m, const sm_inst *user, uint32_t index)
{
    sm_role role = sm_arg_role(m, user, index);
    if (sm_effects_of(m, user) & SM_EFFECT_SPECIAL)
        return "the instruction has rules of its own for its operands";
    if (role == SM_ROLE_CONSTANT_ID || user->op == SpvOpVariable ||
        (user->op == SpvOpImageGather && index == 2) ||
        (index == 1 && reads_input_attachment(m, user)) ||
        (role == SM_ROLE_PARAMETER_ID && !is_free_image_operand(m, user, index)))
        return "the operand must be a constant";

    sm_id value = sm_arg(m, user, index);
    if (sm_is_pointer(m, value)) {
        bool only_addresses = user->op == SpvOpLoad || user->op == SpvOpStore ||
                              user->op == SpvOpCopyObject || sm_is_access_chain(user->op);
        return only_addresses && index == 0 ? NULL : "the pointer must be the one that it is";
    }
    if (role < SM_ROLE_ID ||
        sm_has_trait(m, sm_type_of(m, value), SM_TRAIT_OPAQUE | SM_TRAIT_STORAGE_ONLY))
        return "the operand is no ordinary value";
    return sm_is_access_chain(user->op) ? why_index_is_fixed(m, user, index) : NULL;
}
