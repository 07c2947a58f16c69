#include "ir/build.h"

#include <assert.h>
#include <string.h>

#include "ir/declarations.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "ir/operands.h"
#include "ir/types.h"

enum {
    MOST_GLSL_OPERANDS = 4,
    MOST_LANES = 16,
};

sm_id sm_take_id(sm_builder *b)
{
    assert((!b->end_id || b->next_id < b->end_id) && "apply takes more ids than SM_NEED_IDS asks");
    return b->end_id ? b->next_id++ : b->m->bound;
}

sm_id sm_emit(sm_builder *b, SpvOp op, sm_id type, sm_operands operands)
{
    sm_inst *inst = sm_insert(b->m, b->place, op, type, type ? sm_take_id(b) : 0, operands);
    inst->line = b->line;
    return inst->id;
}

sm_id sm_emit_glsl(sm_builder *b, uint32_t number, sm_id type, sm_operands operands)
{
    uint32_t words[2 + MOST_GLSL_OPERANDS] = {sm_declare_import(b, "GLSL.std.450"), number};
    memcpy(words + 2, operands.words, operands.count * sizeof *words);
    return sm_emit(b, SpvOpExtInst, type, (sm_operands){words, 2 + operands.count});
}

sm_id sm_emit_load(sm_builder *b, sm_id pointer)
{
    sm_id type = sm_pointee_of(b->m, pointer);
    return sm_emit(b, SpvOpLoad, type, SM_OPERANDS(pointer));
}

void sm_emit_store(sm_builder *b, sm_id pointer, sm_id value)
{
    sm_emit(b, SpvOpStore, 0, SM_OPERANDS(pointer, value));
}

sm_id sm_emit_binary(sm_builder *b, SpvOp op, sm_id left, sm_id right)
{
    return sm_emit(b, op, sm_type_of(b->m, left), SM_OPERANDS(left, right));
}

sm_id sm_emit_with_number(sm_builder *b, SpvOp op, sm_id value, uint64_t number)
{
    return sm_emit_binary(b, op, value, sm_declare_number(b, sm_type_of(b->m, value), number));
}

sm_id sm_emit_bitcast(sm_builder *b, sm_id type, sm_id value)
{
    return sm_type_of(b->m, value) == type ? value
                                           : sm_emit(b, SpvOpBitcast, type, SM_OPERANDS(value));
}

sm_id sm_emit_extract(sm_builder *b, sm_id value, uint32_t index)
{
    sm_id type = sm_element_type(b->m, sm_type_of(b->m, value), index);
    return type ? sm_emit(b, SpvOpCompositeExtract, type, SM_OPERANDS(value, index)) : value;
}

sm_id sm_emit_splat(sm_builder *b, sm_id scalar, sm_id type)
{
    sm_id parts[MOST_LANES];
    uint32_t lanes = sm_lane_count(b->m, type);
    for (uint32_t i = 0; i < lanes; i++)
        parts[i] = scalar;
    return lanes > 1 ? sm_emit(b, SpvOpCompositeConstruct, type, (sm_operands){parts, lanes})
                     : scalar;
}

sm_id sm_emit_comparison(sm_builder *b, SpvOp op, sm_id left, sm_id right)
{
    return sm_emit(b, op, sm_declare_bool_type(b), SM_OPERANDS(left, right));
}

sm_id sm_emit_select(sm_builder *b, sm_id condition, sm_id if_true, sm_id if_false)
{
    sm_id type = sm_type_of(b->m, if_true);
    sm_id lanes = sm_declare_vector_type(b, sm_type_of(b->m, condition), sm_lane_count(b->m, type));
    return sm_emit(b, SpvOpSelect, type,
                   SM_OPERANDS(sm_emit_splat(b, condition, lanes), if_true, if_false));
}

sm_id sm_emit_chain(sm_builder *b, sm_id pointee, sm_operands operands)
{
    uint32_t storage = sm_storage_class(b->m, sm_type_of(b->m, operands.words[0]));
    return sm_emit(b, SpvOpAccessChain, sm_declare_pointer_type(b, storage, pointee), operands);
}

sm_id sm_new_local_variable(sm_builder *b, const sm_inst *function, sm_id type, sm_id initializer)
{
    const uint32_t operands[] = {SpvStorageClassFunction, initializer};
    sm_id pointer = sm_declare_pointer_type(b, SpvStorageClassFunction, type);
    return sm_insert(b->m, sm_start_of(sm_entry_block(b->m, function)), SpvOpVariable, pointer,
                     sm_take_id(b), (sm_operands){operands, initializer ? 2 : 1})
        ->id;
}

sm_id sm_new_global(sm_builder *b, SpvOp op, sm_id type, sm_operands operands)
{
    return sm_insert(b->m, sm_end_of_section(SM_GLOBALS), op, type, sm_take_id(b), operands)->id;
}

sm_id sm_new_global_variable(sm_builder *b, SpvStorageClass storage, sm_id type)
{
    return sm_new_global(b, SpvOpVariable, sm_declare_pointer_type(b, storage, type),
                         SM_OPERANDS(storage));
}

sm_id sm_new_word_buffer(sm_builder *b)
{
    bool has_class = sm_minor_version(b->m) >= 3;
    sm_id array =
        sm_new_global(b, SpvOpTypeRuntimeArray, 0, SM_OPERANDS(sm_declare_int_type(b, 32, false)));
    sm_annotate(b->m, SpvOpDecorate, SM_OPERANDS(array, SpvDecorationArrayStride, 4));
    sm_id block = sm_new_global(b, SpvOpTypeStruct, 0, SM_OPERANDS(array));
    sm_annotate(b->m, SpvOpMemberDecorate, SM_OPERANDS(block, 0, SpvDecorationOffset, 0));
    sm_decorate(b->m, block, has_class ? SpvDecorationBlock : SpvDecorationBufferBlock);
    return sm_new_global_variable(
        b, has_class ? SpvStorageClassStorageBuffer : SpvStorageClassUniform, block);
}

sm_id sm_declare_once(sm_builder *b, SpvOp op, sm_id type, sm_operands operands)
{
    sm_declaration wanted = {op, type, operands};
    bool may_repeat = type || op == SpvOpTypePointer || op == SpvOpTypeArray ||
                      op == SpvOpTypeRuntimeArray || op == SpvOpTypeStruct;
    sm_id id = may_repeat ? sm_last_undecorated(b->m, wanted) : sm_first_declared(b->m, wanted);
    if (!id || (type && b->avoids && b->avoids(b->context, id)))
        return sm_new_global(b, op, type, operands);
    sm_take_id(b);
    return id;
}

sm_id sm_declare_bool_type(sm_builder *b)
{
    return sm_declare_once(b, SpvOpTypeBool, 0, SM_NO_OPERANDS);
}

sm_id sm_declare_int_type(sm_builder *b, uint32_t width, bool is_signed)
{
    return sm_declare_once(b, SpvOpTypeInt, 0, SM_OPERANDS(width, is_signed));
}

sm_id sm_declare_float_type(sm_builder *b, uint32_t width)
{
    return sm_declare_once(b, SpvOpTypeFloat, 0, SM_OPERANDS(width));
}

sm_id sm_declare_vector_type(sm_builder *b, sm_id component, uint32_t lanes)
{
    return lanes == 1 ? component
                      : sm_declare_once(b, SpvOpTypeVector, 0, SM_OPERANDS(component, lanes));
}

sm_id sm_declare_pointer_type(sm_builder *b, uint32_t storage, sm_id pointee)
{
    return sm_declare_once(b, SpvOpTypePointer, 0, SM_OPERANDS(storage, pointee));
}

sm_id sm_declare_number(sm_builder *b, sm_id type, uint64_t bits)
{
    uint32_t lanes = sm_lane_count(b->m, type), width = sm_bit_width(b->m, type);
    if (lanes > 1) {
        sm_id parts[MOST_LANES], part = sm_declare_number(b, sm_component_type(b->m, type), bits);
        for (uint32_t i = 0; i < lanes; i++)
            parts[i] = part;
        return sm_declare_once(b, SpvOpConstantComposite, type, (sm_operands){parts, lanes});
    }
    /* A narrow literal fills its word with its sign. */
    uint64_t high = width < 32 ? UINT64_MAX << width : 0;
    bool is_negative = sm_is_signed_type(b->m, type) && (bits >> (width - 1) & 1);
    bits = is_negative ? bits | high : bits & ~high;
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return sm_declare_once(b, SpvOpConstant, type, (sm_operands){words, width > 32 ? 2 : 1});
}

sm_id sm_declare_truth(sm_builder *b, bool value)
{
    return sm_declare_once(b, value ? SpvOpConstantTrue : SpvOpConstantFalse,
                           sm_declare_bool_type(b), SM_NO_OPERANDS);
}

sm_id sm_declare_null(sm_builder *b, sm_id type)
{
    return sm_declare_once(b, SpvOpConstantNull, type, SM_NO_OPERANDS);
}

sm_id sm_declare_word(sm_builder *b, uint32_t value)
{
    return sm_declare_number(b, sm_declare_int_type(b, 32, false), value);
}

sm_id sm_declare_import(sm_builder *b, const char *name)
{
    sm_module *m = b->m;
    sm_id id = sm_take_id(b);
    sm_for_children(import, m, sm_at(m, SM_IMPORTS))
        if (import->op == SpvOpExtInstImport && strcmp(sm_string_arg(m, import, 0), name) == 0)
            return import->id;
    sm_operands spelt = sm_operands_with_string(m, SM_NO_OPERANDS, name, SM_NO_OPERANDS);
    return sm_insert(m, sm_end_of_section(SM_IMPORTS), SpvOpExtInstImport, 0, id, spelt)->id;
}

void sm_require_capability(sm_module *m, SpvCapability capability)
{
    if (!sm_has_capability(m, capability))
        sm_insert(m, sm_end_of_section(SM_CAPABILITIES), SpvOpCapability, 0, 0,
                  SM_OPERANDS(capability));
}

void sm_annotate(sm_module *m, SpvOp op, sm_operands operands)
{
    sm_insert(m, sm_end_of_section(SM_ANNOTATIONS), op, 0, 0, operands);
}

void sm_bind_variable(sm_module *m, sm_id variable, uint32_t set, uint32_t binding)
{
    sm_annotate(m, SpvOpDecorate, SM_OPERANDS(variable, SpvDecorationDescriptorSet, set));
    sm_annotate(m, SpvOpDecorate, SM_OPERANDS(variable, SpvDecorationBinding, binding));
}

void sm_add_name(sm_module *m, sm_id id, uint32_t member, const char *name)
{
    sm_place place = sm_end_of_section(SM_NAMES);
    for (const sm_inst *last = sm_maybe_at(m, sm_at(m, SM_NAMES)->last);
         last && last->op == SpvOpModuleProcessed; last = sm_prev(m, last))
        place = sm_before(last);
    bool of_member = member != SM_NO_MEMBER;
    const uint32_t target[] = {id, member};
    sm_insert(
        m, place, of_member ? SpvOpMemberName : SpvOpName, 0, 0,
        sm_operands_with_string(m, (sm_operands){target, 1u + of_member}, name, SM_NO_OPERANDS));
}

sm_operands sm_operands_with_string(sm_module *m, sm_operands before, const char *string,
                                    sm_operands after)
{
    size_t length = strlen(string);
    uint32_t end = before.count + (uint32_t)(length / sizeof(uint32_t)) + 1;
    uint32_t *words = sm_arena_new(&m->scratch, uint32_t, end + after.count);
    for (uint32_t i = 0; i < before.count; i++)
        words[i] = before.words[i];
    memcpy(words + before.count, string, length + 1);
    for (uint32_t i = 0; i < after.count; i++)
        words[end + i] = after.words[i];
    return (sm_operands){words, end + after.count};
}
