#include "run/interface.h"

#include <string.h>

#include "base/map.h"
#include "ir/decorations.h"
#include "ir/operands.h"
#include "ir/types.h"

static sm_map reached_functions(sm_arena *arena, const sm_module *m, sm_id entry)
{
    sm_map reached = {.arena = arena};
    sm_id_list pending = {0};
    sm_list_push(arena, &pending, entry);
    while (pending.count) {
        const sm_inst *function = sm_def_as(m, pending.items[--pending.count], SpvOpFunction);
        if (!function || !sm_map_add(&reached, function->id))
            continue;
        sm_for_blocks(block, m, function)
            sm_for_children(inst, m, block)
                if (inst->op == SpvOpFunctionCall)
                    sm_list_push(arena, &pending, sm_arg(m, inst, 0));
    }
    return reached;
}

static bool is_used(const sm_module *m, const sm_map *reached, sm_id variable)
{
    sm_for_uses(use, m, variable) {
        const sm_inst *function = sm_function_of(m, use.user);
        if (function && sm_map_get(reached, function->id))
            return true;
    }
    return false;
}

static bool is_read_only(const sm_module *m, const sm_resource *resource)
{
    uint32_t members = 0;
    sm_for_decorations(decoration, m, resource->type)
        members += decoration.kind == SpvDecorationNonWritable && decoration.member != SM_NO_MEMBER;
    return sm_has_decoration(m, resource->variable, SpvDecorationNonWritable) ||
           (members && members >= sm_element_count(m, resource->type));
}

static sm_resource_kind image_kind(const sm_module *m, const sm_inst *image, bool combined)
{
    bool is_storage = sm_arg(m, image, SM_IMAGE_SAMPLED) == 2;
    if (sm_arg(m, image, SM_IMAGE_DIMENSIONS) == SpvDimSubpassData)
        return SM_INPUT_ATTACHMENT;
    if (sm_arg(m, image, SM_IMAGE_DIMENSIONS) == SpvDimBuffer)
        return is_storage ? SM_STORAGE_TEXEL_BUFFER : SM_UNIFORM_TEXEL_BUFFER;
    return is_storage ? SM_STORAGE_IMAGE : combined ? SM_COMBINED_IMAGE : SM_SAMPLED_IMAGE;
}

/* Sets the kind. False if we have none for it. */
static bool classify(const sm_module *m, uint32_t storage, sm_resource *resource)
{
    const sm_inst *combined = sm_def_as(m, resource->type, SpvOpTypeSampledImage);
    if (combined)
        resource->type = sm_arg(m, combined, 0);
    switch (sm_op_of(m, resource->type)) {
    case SpvOpTypeStruct:
        resource->kind = storage == SpvStorageClassPushConstant ? SM_PUSH_CONSTANTS
                         : storage == SpvStorageClassStorageBuffer ||
                                 sm_has_decoration(m, resource->type, SpvDecorationBufferBlock)
                             ? SM_STORAGE_BUFFER
                             : SM_UNIFORM_BUFFER;
        return storage != SpvStorageClassUniformConstant;
    case SpvOpTypeImage:
        resource->kind = image_kind(m, sm_def(m, resource->type), combined);
        return true;
    case SpvOpTypeSampler:
        resource->kind = SM_SAMPLER;
        return true;
    case SpvOpTypeAccelerationStructureKHR:
        resource->kind = SM_ACCELERATION_STRUCTURE;
        return true;
    default:
        return false;
    }
}

static bool describe(sm_module *m, const sm_specializations *specializations, const sm_inst *inst,
                     sm_resource *resource, sm_error *error)
{
    for (const sm_inst *array; (array = sm_def(m, resource->type)) &&
                               (array->op == SpvOpTypeArray || array->op == SpvOpTypeRuntimeArray);
         resource->type = sm_arg(m, array, 0)) {
        uint32_t length = SM_RUNTIME_DESCRIPTORS;
        if (array->op == SpvOpTypeArray &&
            !sm_specialized_length(m, specializations, array, &length, error))
            return false;
        resource->count = (uint32_t)SM_MIN((uint64_t)resource->count * length, UINT32_MAX);
        resource->is_array = true;
    }
    if (inst->op != SpvOpVariable || !classify(m, sm_arg(m, inst, 0), resource))
        return sm_fail_input(error, "the variable %%%u is not a resource that we can bind",
                             inst->id);
    if (resource->kind == SM_PUSH_CONSTANTS)
        resource->set = resource->binding = SM_PUSH_SET;
    else if (!sm_find_decoration(m, inst->id, SpvDecorationDescriptorSet, &resource->set) ||
             !sm_find_decoration(m, inst->id, SpvDecorationBinding, &resource->binding) ||
             resource->set == SM_PUSH_SET)
        return sm_fail_input(error, "the variable %%%u has no DescriptorSet and Binding", inst->id);
    resource->writable =
        (resource->kind == SM_STORAGE_BUFFER || resource->kind == SM_STORAGE_IMAGE ||
         resource->kind == SM_STORAGE_TEXEL_BUFFER) &&
        !is_read_only(m, resource);
    return true;
}

static bool is_bound_by_host(const sm_module *m, const sm_inst *inst)
{
    /* By number, since older headers lack it. */
    const uint32_t untyped_variable = 4418;
    uint32_t storage = sm_arg(m, inst, 0);
    return (inst->op == SpvOpVariable || inst->op == untyped_variable) &&
           (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
            storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassPushConstant);
}

static int by_binding(const void *left, const void *right)
{
    const sm_resource *a = left, *b = right;
    const uint32_t keys[][2] = {{a->set, b->set},
                                {a->binding, b->binding},
                                {b->used, a->used},
                                {a->kind, b->kind},
                                {a->variable, b->variable}};
    for (size_t i = 0; i < SM_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* The entry points of one module may each have their own use for a binding. */
static void drop_unused_rivals(sm_interface *interface)
{
    sm_resource *resources = interface->resources.items;
    uint32_t kept = 0, first = 0;
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        const sm_resource *resource = &resources[i], *owner = &resources[first];
        if (!kept || !sm_share_binding(owner, resource))
            first = kept;
        else if (!resource->used && (resource->kind != owner->kind ||
                                     (!sm_holds_block(owner) && resource->type != owner->type)))
            continue;
        resources[kept++] = *resource;
    }
    interface->resources.count = kept;
}

static bool list_resources(sm_arena *arena, sm_interface *interface, sm_module *m,
                           const sm_specializations *specializations, sm_error *error)
{
    sm_map reached = reached_functions(arena, m, sm_arg(m, interface->entry_point, 1));
    uint64_t descriptors = 0;
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        if (!is_bound_by_host(m, inst))
            continue;
        sm_resource resource = {inst->id, sm_pointee_type(m, inst->type), .count = 1,
                                .used = is_used(m, &reached, inst->id)};
        if (!describe(m, specializations, inst, &resource, error)) {
            if (resource.used)
                return false;
            continue;
        }
        descriptors += resource.count;
        if (descriptors > SM_MAX_DESCRIPTORS)
            return sm_fail_input(error, "its resources exceed the limit of %d descriptors",
                                 SM_MAX_DESCRIPTORS);
        /* HLSL front ends leave Depth unstated, so the uses count too. */
        resource.compared =
            (resource.kind == SM_SAMPLED_IMAGE || resource.kind == SM_COMBINED_IMAGE) &&
            (sm_arg(m, sm_def(m, resource.type), SM_IMAGE_DEPTH) == 1 ||
             sm_image_uses(arena, m, &resource) & SM_USE_COMPARE);
        sm_vector_push(&interface->resources, resource);
    }
    if (interface->resources.count)
        qsort(interface->resources.items, interface->resources.count, sizeof(sm_resource),
              by_binding);
    drop_unused_rivals(interface);
    return true;
}

static bool read_local_size(sm_interface *interface, const sm_module *m,
                            const sm_specializations *specializations, const sm_inst *inst,
                            uint32_t first, sm_error *error)
{
    for (uint32_t i = 0; i < 3; i++) {
        uint64_t size = sm_arg(m, inst, first + i);
        if (inst->op != SpvOpExecutionMode &&
            !sm_specialized_value(m, specializations, (sm_id)size, &size))
            return sm_fail_input(error, "its workgroup has no size once it is specialized");
        interface->local_size[i] = (uint32_t)SM_MIN(size, UINT32_MAX);
    }
    return true;
}

static bool find_local_size(sm_interface *interface, const sm_module *m,
                            const sm_specializations *specializations, sm_error *error)
{
    sm_for_children(inst, m, sm_at(m, SM_EXECUTION_MODES)) {
        uint32_t mode = sm_arg(m, inst, 1);
        if (sm_arg(m, inst, 0) != sm_arg(m, interface->entry_point, 1) ||
            (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId))
            continue;
        if (!read_local_size(interface, m, specializations, inst, 2, error))
            return false;
    }
    /* The built-in takes precedence. */
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        uint32_t built_in;
        if ((inst->op == SpvOpConstantComposite || inst->op == SpvOpSpecConstantComposite) &&
            sm_find_decoration(m, inst->id, SpvDecorationBuiltIn, &built_in) &&
            built_in == SpvBuiltInWorkgroupSize)
            return read_local_size(interface, m, specializations, inst, 0, error);
    }
    return true;
}

/* DepthGreater promises nothing, since the triangle's depth is 0. */
static bool constrains_depth(const sm_module *m, sm_id function)
{
    sm_for_children(inst, m, sm_at(m, SM_EXECUTION_MODES)) {
        uint32_t mode = sm_arg(m, inst, 1);
        if (sm_arg(m, inst, 0) == function &&
            (mode == SpvExecutionModeEarlyFragmentTests || mode == SpvExecutionModeDepthLess ||
             mode == SpvExecutionModeDepthUnchanged))
            return true;
    }
    return false;
}

static const sm_inst *find_entry_point(const sm_module *m, const char *name, sm_error *error)
{
    sm_text names = {0};
    sm_for_children(entry, m, sm_at(m, SM_ENTRY_POINTS)) {
        if (!name || strcmp(sm_string_arg(m, entry, 2), name) == 0) {
            sm_vector_free(&names);
            return entry;
        }
        sm_text_format(&names, " '%s'", sm_string_arg(m, entry, 2));
    }
    if (names.count)
        sm_error_set(error, SM_ERROR_INPUT, "it has no entry point '%s', only%s", name,
                     names.items);
    else
        sm_error_set(error, SM_ERROR_INPUT, "it has no entry point");
    sm_vector_free(&names);
    return NULL;
}

bool sm_reflect(sm_interface *interface, sm_module *m, const char *entry_point,
                const sm_specializations *specializations, sm_error *error)
{
    interface->resources.count = interface->inputs.count = interface->outputs.count = 0;
    interface->local_size[0] = interface->local_size[1] = interface->local_size[2] = 1;
    interface->entry_point = find_entry_point(m, entry_point, error);
    if (!interface->entry_point)
        return false;
    interface->stage = (SpvExecutionModel)sm_arg(m, interface->entry_point, 0);
    interface->name = sm_string_arg(m, interface->entry_point, 2);
    interface->constrains_depth = constrains_depth(m, sm_arg(m, interface->entry_point, 1));
    bool draws = interface->stage == SpvExecutionModelVertex ||
                 interface->stage == SpvExecutionModelFragment;
    bool has_ports = draws || interface->stage == SpvExecutionModelGLCompute;
    sm_arena arena = {0};
    bool done = list_resources(&arena, interface, m, specializations, error) &&
                (!has_ports || sm_list_ports(interface, m, specializations, error)) &&
                (draws || find_local_size(interface, m, specializations, error));
    sm_arena_free(&arena);
    return done;
}

void sm_interface_free(sm_interface *interface)
{
    sm_vector_free(&interface->resources);
    sm_vector_free(&interface->inputs);
    sm_vector_free(&interface->outputs);
}
