#include "morph/supply.h"

#include "ir/declarations.h"
#include "morph/descriptors.h"
#include "morph/pick.h"

/* `known` if that is not 0; otherwise the id of a new declaration, or 0. */
#define OR_DECLARE(known, p, name, ...)                                           \
    ((known)                                                        ? (known)     \
     : SM_TRY(p, name, .fresh_id = (p)->next_fresh_id, __VA_ARGS__) ? sm_fresh(p) \
                                                                    : 0)

sm_id sm_supply_bool_type(sm_proposer *p)
{
    sm_id known = sm_bool_type(p->module);
    return OR_DECLARE(known, p, add_type_boolean, .base = {0});
}

sm_id sm_supply_int_type(sm_proposer *p, uint32_t width, bool is_signed)
{
    sm_id known = sm_int_type(p->module, width, is_signed);
    return OR_DECLARE(known, p, add_type_int, .width = width, .is_signed = is_signed);
}

sm_id sm_supply_float_type(sm_proposer *p, uint32_t width)
{
    sm_id known = sm_float_type(p->module, width);
    return OR_DECLARE(known, p, add_type_float, .width = width);
}

sm_id sm_supply_vector_type(sm_proposer *p, sm_id component, uint32_t lanes)
{
    sm_id known = lanes == 1 ? component : sm_vector_type(p->module, component, lanes);
    return OR_DECLARE(known, p, add_type_vector, .component_type_id = component,
                      .component_count = lanes);
}

sm_id sm_supply_pointer_type(sm_proposer *p, uint32_t storage_class, sm_id pointee)
{
    sm_id known = sm_last_pointer_type(p->module, storage_class, pointee);
    return OR_DECLARE(known, p, add_type_pointer, .storage_class = storage_class,
                      .base_type_id = pointee);
}

sm_id sm_supply_matrix_type(sm_proposer *p, sm_id column, uint32_t count)
{
    sm_id known = sm_first_declared(
        p->module, (sm_declaration){SpvOpTypeMatrix, 0, SM_OPERANDS(column, count)});
    return OR_DECLARE(known, p, add_type_matrix, .column_type_id = column, .column_count = count);
}

sm_id sm_supply_array_type(sm_proposer *p, sm_id element, uint32_t length)
{
    sm_id size = sm_supply_scalar(p, sm_supply_int_type(p, 32, false), SM_OPERANDS(length),
                                  SM_RELEVANT_CONSTANT);
    sm_id known = sm_last_undecorated(
        p->module, (sm_declaration){SpvOpTypeArray, 0, SM_OPERANDS(element, size)});
    return OR_DECLARE(known, p, add_type_array, .element_type_id = element, .size_id = size);
}

sm_id sm_supply_struct_type(sm_proposer *p, sm_operands members)
{
    sm_id known = sm_last_undecorated(p->module, (sm_declaration){SpvOpTypeStruct, 0, members});
    return OR_DECLARE(known, p, add_type_struct, .n_member_type_id = members.count,
                      .member_type_id = (uint32_t *)members.words);
}

sm_id sm_supply_function_type(sm_proposer *p, sm_operands types)
{
    sm_id known = sm_first_declared(p->module, (sm_declaration){SpvOpTypeFunction, 0, types});
    return OR_DECLARE(known, p, add_type_function, .return_type_id = types.words[0],
                      .n_argument_type_id = types.count - 1,
                      .argument_type_id = (uint32_t *)types.words + 1);
}

sm_id sm_supply_procedure_type(sm_proposer *p)
{
    sm_id known = sm_procedure_type(p->module);
    return OR_DECLARE(known, p, add_type_function, .return_type_id = sm_void_type(p->module));
}

sm_id sm_supply_bool(sm_proposer *p, bool value, sm_relevance relevance)
{
    bool irrelevant = relevance == SM_IRRELEVANT_CONSTANT;
    sm_id known =
        sm_find_constant(p->facts, p->module, value ? SpvOpConstantTrue : SpvOpConstantFalse,
                         sm_supply_bool_type(p), SM_NO_OPERANDS, irrelevant);
    return OR_DECLARE(known, p, add_constant_boolean, .is_true = value,
                      .is_irrelevant = irrelevant);
}

sm_id sm_supply_scalar(sm_proposer *p, sm_id type, sm_operands words, sm_relevance relevance)
{
    bool irrelevant = relevance == SM_IRRELEVANT_CONSTANT;
    sm_id known = sm_find_constant(p->facts, p->module, SpvOpConstant, type, words, irrelevant);
    return OR_DECLARE(known, p, add_constant_scalar, .type_id = type, .n_word = words.count,
                      .word = (uint32_t *)words.words, .is_irrelevant = irrelevant);
}

sm_id sm_supply_composite(sm_proposer *p, sm_id type, sm_operands parts, sm_relevance relevance)
{
    bool irrelevant = relevance == SM_IRRELEVANT_CONSTANT;
    sm_id known =
        sm_find_constant(p->facts, p->module, SpvOpConstantComposite, type, parts, irrelevant);
    return OR_DECLARE(known, p, add_constant_composite, .type_id = type,
                      .n_constituent_id = parts.count, .constituent_id = (uint32_t *)parts.words,
                      .is_irrelevant = irrelevant);
}

sm_id sm_supply_index(sm_proposer *p, uint32_t value)
{
    sm_id type = sm_supply_int_type(p, 32, true);
    return sm_supply_scalar(p, type, SM_OPERANDS(value), SM_RELEVANT_CONSTANT);
}

sm_id sm_supply_null(sm_proposer *p, sm_id type)
{
    sm_id known = sm_first_declared(p->module, (sm_declaration){SpvOpConstantNull, type, {0}});
    return OR_DECLARE(known, p, add_constant_null, .type_id = type);
}

/* Recursion is at most SM_MOST_DEPTH deep. */
sm_id sm_supply_zero(sm_proposer *p, sm_id type, sm_relevance relevance)
{
    sm_module *m = p->module;
    sm_type_info summary = sm_type_summary(m, type);
    if (summary.traits & SM_TRAITS_NOT_PLAIN)
        return 0;
    if (sm_op_of(m, type) == SpvOpTypeBool)
        return sm_supply_bool(p, false, relevance);
    if (sm_is_scalar_type(m, type)) {
        static const uint32_t zeros[2];
        return sm_supply_scalar(p, type, (sm_operands){zeros, sm_bit_width(m, type) > 32 ? 2 : 1},
                                relevance);
    }
    uint32_t count = sm_element_count(m, type);
    if (summary.leaves > SM_MOST_LEAVES || count > SM_MOST_LEAVES || summary.depth > SM_MOST_DEPTH)
        return sm_supply_null(p, type);

    sm_id parts[SM_MOST_LEAVES];
    for (uint32_t i = 0; i < count; i++) {
        sm_id part_type = sm_element_type(m, type, i);
        bool repeats = i > 0 && part_type == sm_element_type(m, type, i - 1);
        parts[i] = repeats ? parts[i - 1] : sm_supply_zero(p, part_type, relevance);
    }
    return sm_supply_composite(p, type, (sm_operands){parts, count}, relevance);
}

sm_id sm_supply_value(sm_proposer *p, const sm_inst *point, sm_id type)
{
    const sm_inst *nearby = sm_pick_of_type(p, point, type);
    return nearby ? nearby->id : sm_supply_zero(p, type, SM_IRRELEVANT_CONSTANT);
}

sm_id sm_supply_vector(sm_proposer *p, const sm_inst *point, sm_id component, uint32_t lanes,
                       sm_operands parts)
{
    sm_id type = sm_supply_vector_type(p, component, lanes), id = sm_fresh(p);
    bool added =
        SM_TRY(p, composite_construct, .composite_type_id = type, .n_component = parts.count,
               .component = (uint32_t *)parts.words,
               .instruction_to_insert_before = sm_describe(p->module, point), .fresh_id = id);
    return added ? id : 0;
}

sm_id sm_supply_variable(sm_proposer *p, sm_id pointer_type, const sm_inst *function)
{
    sm_id zero = sm_supply_zero(p, sm_pointee_type(p->module, pointer_type), SM_RELEVANT_CONSTANT);
    sm_id id = sm_fresh(p);
    bool added = sm_storage_class(p->module, pointer_type) == SpvStorageClassFunction
                     ? SM_TRY(p, add_local_variable, .fresh_id = id, .type_id = pointer_type,
                              .function_id = function->id, .initializer_id = zero,
                              .value_is_irrelevant = true)
                     : SM_TRY(p, add_global_variable, .fresh_id = id, .type_id = pointer_type,
                              .storage_class = SpvStorageClassPrivate, .initializer_id = zero,
                              .value_is_irrelevant = true);
    return added ? id : 0;
}

sm_inst *sm_supply_split(sm_proposer *p, const sm_inst *inst)
{
    sm_id label = sm_fresh(p);
    SM_TRY(p, split_block, .instruction_to_split_before = sm_describe(p->module, inst),
           .fresh_id = label);
    return sm_def(p->module, label);
}
