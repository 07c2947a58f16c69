/* Clamps every index into an array, a matrix or a vector. */
#include "pipeline/robustness.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/pointers.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "run/number.h"

enum {
    UNIFORM,
    STORAGE,
    EXEMPTION_COUNT,

    MOST_IDS_PER_INDEX = 16,

    /* By number, since older headers lack them. */
    TYPE_COOPERATIVE_MATRIX = 4456,
    COOPERATIVE_MATRIX_LENGTH = 4460,
    TYPE_COOPERATIVE_VECTOR = 5288,
};

static const char *const exemptions[] = {"uniform", "storage", NULL};

typedef struct {
    bool exempt[EXEMPTION_COUNT];
} configuration;

void sm_copy_non_uniform(sm_module *m, sm_id from, sm_id to)
{
    if (sm_has_decoration(m, from, SpvDecorationNonUniform) &&
        !sm_has_decoration(m, to, SpvDecorationNonUniform))
        sm_decorate(m, to, SpvDecorationNonUniform);
}

void sm_share_non_uniform(sm_module *m, sm_id pointer, sm_id queried)
{
    if (!sm_has_capability(m, SpvCapabilityShaderNonUniform) ||
        sm_op_of(m, queried) == SpvOpVariable)
        return;
    sm_inst_list pointers = sm_derived_pointers(m, pointer);
    for (uint32_t i = 0; i < pointers.count; i++)
        sm_copy_non_uniform(m, pointers.items[i]->id, queried);
}

static uint64_t signed_maximum(uint32_t width)
{
    return sm_truncated(UINT64_MAX, width) >> 1;
}

static bool constant_value(const sm_module *m, sm_id id, uint64_t *bits)
{
    const sm_inst *constant = sm_def(m, id);
    *bits = constant->op == SpvOpConstant
                ? sm_truncated(sm_constant_bits(m, constant), sm_bit_width(m, constant->type))
                : 0;
    return constant->op == SpvOpConstant || constant->op == SpvOpConstantNull;
}

static sm_id emit_clamp(sm_builder *b, sm_id index, sm_id last)
{
    sm_id type = sm_type_of(b->m, index), zero = sm_declare_number(b, type, 0);
    sm_id clamped = sm_emit_glsl(b, GLSLstd450SClamp, type, SM_OPERANDS(index, zero, last));
    sm_copy_non_uniform(b->m, index, clamped);
    return clamped;
}

/* Indices count as signed, whatever their type. */
static sm_id clamp_to_constant(sm_builder *b, sm_id index, uint64_t count)
{
    sm_id type = sm_type_of(b->m, index);
    uint64_t most = signed_maximum(sm_bit_width(b->m, type)), last = SM_MIN(count - 1, most), value;
    if (constant_value(b->m, index, &value))
        return value <= last ? index : sm_declare_number(b, type, value > most ? 0 : last);
    sm_id bound = sm_declare_number(b, type, last);
    return last ? emit_clamp(b, index, bound) : bound;
}

static sm_id clamp_to_value(sm_builder *b, sm_id index, sm_id count)
{
    sm_id type = sm_type_of(b->m, count), index_type = sm_type_of(b->m, index);
    uint32_t width = sm_bit_width(b->m, type), index_width = sm_bit_width(b->m, index_type);
    sm_id one = sm_declare_number(b, type, 1);
    sm_id last = sm_emit_glsl(b, GLSLstd450UMax, type, SM_OPERANDS(count, one));
    last = sm_emit(b, SpvOpISub, type, SM_OPERANDS(last, one));
    if (width >= index_width)
        last = sm_emit_glsl(
            b, GLSLstd450UMin, type,
            SM_OPERANDS(last, sm_declare_number(b, type, signed_maximum(index_width))));
    if (width != index_width)
        last = sm_emit(b, SpvOpUConvert, sm_declare_int_type(b, index_width, false),
                       SM_OPERANDS(last));
    return emit_clamp(b, index, sm_emit_bitcast(b, index_type, last));
}

static sm_id base_type(const sm_module *m, const sm_inst *chain)
{
    return sm_pointee_of(m, sm_arg(m, chain, 0));
}

static sm_id step_into(const sm_module *m, sm_id type, sm_id index)
{
    uint64_t member = 0;
    if (sm_op_of(m, type) == SpvOpTypeStruct)
        constant_value(m, index, &member);
    return sm_element_type(m, type, (uint32_t)member);
}

/* Of the runtime array that the chain's first `count` operands lead to; 0 if its block is unknown.
 */
static sm_id emit_length(sm_builder *b, const sm_inst *chain, uint32_t count)
{
    sm_module *m = b->m;
    sm_id access = chain->id;
    while (count == 1) {
        chain = sm_def(m, sm_arg(m, chain, 0));
        if (!sm_is_access_chain(chain->op) && chain->op != SpvOpCopyObject)
            return 0;
        count = chain->arg_count;
    }
    sm_id block = sm_arg(m, chain, 0), type = base_type(m, chain);
    if (count > 2) {
        uint32_t *prefix = sm_arena_new(&m->scratch, uint32_t, count - 1);
        memcpy(prefix, sm_args(m, chain), (count - 1) * sizeof *prefix);
        for (uint32_t i = 1; i < count - 1; i++)
            type = step_into(m, type, prefix[i]);
        block = sm_emit_chain(b, type, (sm_operands){prefix, count - 1});
        sm_copy_non_uniform(m, prefix[1], block);
        sm_copy_non_uniform(m, chain->id, block);
    }
    sm_share_non_uniform(m, access, block);
    uint64_t member;
    constant_value(m, sm_arg(m, chain, count - 1), &member);
    return sm_emit(b, SpvOpArrayLength, sm_declare_int_type(b, 32, false),
                   SM_OPERANDS(block, (uint32_t)member));
}

/* Of a composite whose length is no literal, or 0. */
static sm_id emit_count(sm_builder *b, const sm_inst *inst, uint32_t operand, const sm_inst *type)
{
    switch (type->op) {
    case SpvOpTypeArray:
    case TYPE_COOPERATIVE_VECTOR:
        return sm_arg(b->m, type, 1);
    case SpvOpTypeRuntimeArray:
        return emit_length(b, inst, operand);
    case SpvOpTypeCooperativeMatrixNV:
    case TYPE_COOPERATIVE_MATRIX:
        return sm_emit(b,
                       type->op == TYPE_COOPERATIVE_MATRIX ? (SpvOp)COOPERATIVE_MATRIX_LENGTH
                                                           : SpvOpCooperativeMatrixLengthNV,
                       sm_declare_int_type(b, 32, false), SM_OPERANDS(type->id));
    default:
        return 0;
    }
}

/* 0 if the length of `type` cannot be told. */
static sm_id clamped_index(sm_module *m, const sm_inst *inst, uint32_t operand, sm_id type)
{
    sm_builder b = sm_build_before(m, inst);
    const sm_inst *composite = sm_def(m, type);
    sm_id index = sm_arg(m, inst, operand), length = sm_arg(m, composite, 1);
    uint64_t count, value;
    if (composite->op == SpvOpTypeVector || composite->op == SpvOpTypeMatrix)
        return clamp_to_constant(&b, index, length);
    if (composite->op == SpvOpTypeArray && constant_value(m, length, &count))
        return clamp_to_constant(&b, index, count);
    if (constant_value(m, index, &value) &&
        sm_sign_extended(value, sm_bit_width(m, sm_type_of(m, index))) <= 0)
        return clamp_to_constant(&b, index, 1);
    length = emit_count(&b, inst, operand, composite);
    return length ? clamp_to_value(&b, index, length) : 0;
}

static bool clamp_operand(sm_transforming *t, sm_inst *inst, uint32_t operand, sm_id type)
{
    if (!sm_need_ids(t, MOST_IDS_PER_INDEX))
        return false;
    sm_id clamped = clamped_index(t->m, inst, operand, type);
    if (!clamped)
        return sm_fail_input(t->error, "the length of what %%%u indexes cannot be told", inst->id);
    if (clamped != sm_arg(t->m, inst, operand)) {
        sm_set_arg(t->m, inst, operand, clamped);
        t->changes++;
    }
    return true;
}

static bool is_exempt(const sm_module *m, const configuration *c, const sm_inst *chain)
{
    uint32_t storage = sm_storage_class(m, chain->type);
    if (storage != SpvStorageClassUniform || c->exempt[UNIFORM] == c->exempt[STORAGE])
        return c->exempt[STORAGE] &&
               (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform);
    const sm_inst *root = chain;
    while (sm_is_access_chain(root->op) || root->op == SpvOpCopyObject)
        root = sm_def(m, sm_arg(m, root, 0));
    sm_id block = sm_pointee_type(m, root->type);
    while (sm_op_of(m, block) == SpvOpTypeArray)
        block = sm_element_type(m, block, 0);
    return c->exempt[sm_has_decoration(m, block, SpvDecorationBufferBlock) ? STORAGE : UNIFORM];
}

static bool clamp_chain(sm_transforming *t, sm_inst *chain)
{
    sm_id type = base_type(t->m, chain);
    for (uint32_t i = 1; i < chain->arg_count; i++) {
        if (sm_op_of(t->m, type) != SpvOpTypeStruct && !clamp_operand(t, chain, i, type))
            return false;
        type = step_into(t->m, type, sm_arg(t->m, chain, i));
    }
    return true;
}

static bool clamp_instruction(sm_transforming *t, const configuration *c, sm_inst *inst)
{
    if (sm_is_access_chain(inst->op))
        return is_exempt(t->m, c, inst) || clamp_chain(t, inst);
    if (inst->op == SpvOpVectorExtractDynamic || inst->op == SpvOpVectorInsertDynamic)
        return clamp_operand(t, inst, inst->arg_count - 1u,
                             sm_type_of(t->m, sm_arg(t->m, inst, 0)));
    return sm_clamp_texel_access(t, inst);
}

static const char *what_is_unbounded(const sm_module *m)
{
    if (!sm_has_capability(m, SpvCapabilityShader))
        return "a module that is no shader";
    if (sm_arg(m, sm_first(m, sm_at(m, SM_MEMORY_MODEL)), 0) != SpvAddressingModelLogical)
        return "physical addressing";
    if (sm_has_capability(m, SpvCapabilityVariablePointersStorageBuffer))
        return "variable pointers";
    if (sm_has_untyped_pointers(m))
        return "untyped pointers";
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS))
        if (inst->op == SpvOpVariable &&
            sm_op_of(m, sm_pointee_type(m, inst->type)) == SpvOpTypeRuntimeArray)
            return "a runtime array of descriptors";
    return NULL;
}

static bool apply(sm_transforming *t, const void *config)
{
    const char *unbounded = what_is_unbounded(t->m);
    if (unbounded)
        return sm_fail_input(t->error, "accesses cannot be bounded with %s", unbounded);
    /* A block follows those that dominate it, so a base is clamped before the chains from it. */
    for (sm_inst *inst = sm_following(t->m, sm_at(t->m, SM_FUNCTIONS)); inst;
         inst = sm_following(t->m, inst))
        if (!clamp_instruction(t, config, inst))
            return false;
    return true;
}

static bool parse(json_t *json, void *config, sm_arena *arena, sm_error *error)
{
    (void)arena;
    json_t *list;
    if (!sm_list_from_json(json, "exempt", &list, error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint32_t which = 0;
        if (!sm_choice_from_json(json_array_get(list, i), "exempt", exemptions, &which, error))
            return false;
        ((configuration *)config)->exempt[which] = true;
    }
    return true;
}

static bool draw(sm_drawing *d, json_t *json)
{
    json_t *exempt = json_array();
    for (uint32_t i = 0; i < EXEMPTION_COUNT; i++)
        if (sm_random_chance(&d->random, 10))
            json_array_append_new(exempt, json_string(exemptions[i]));
    json_object_set_new(json, "exempt", exempt);
    return d->is_wild || !what_is_unbounded(d->m);
}

const sm_transform sm_robustness_transform = {"robustness", " exempt", sizeof(configuration),
                                              parse,        apply,     draw};
