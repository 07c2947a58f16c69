/* Descriptors and push constants: their layout, and what is bound to them. */
#include <string.h>

#include "base/map.h"
#include "ir/types.h"
#include "run/layout.h"
#include "run/vulkan/job.h"

static const VkDescriptorType descriptor_types[] = {
    [SM_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [SM_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [SM_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
    [SM_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [SM_COMBINED_IMAGE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [SM_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [SM_UNIFORM_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [SM_STORAGE_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [SM_INPUT_ATTACHMENT] = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
    [SM_ACCELERATION_STRUCTURE] = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
};

/* The operands of OpTypeImage. */
enum {
    SAMPLED_TYPE,
    DIMENSIONS,
    DEPTH,
    ARRAYED,
    MULTISAMPLED,
    SAMPLED,
    FORMAT,
};

static uint32_t use_made_by(uint32_t op)
{
    if (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather)
        op -= SpvOpImageSparseSampleImplicitLod - SpvOpImageSampleImplicitLod;
    /* Samplings come in pairs, and every other pair compares. */
    if (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageSampleProjDrefExplicitLod)
        return (op - SpvOpImageSampleImplicitLod) & 2 ? SM_VK_COMPARES : SM_VK_SAMPLES;
    switch (op) {
    case SpvOpImageGather:
        return SM_VK_SAMPLES;
    case SpvOpImageDrefGather:
        return SM_VK_COMPARES;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        return SM_VK_READS;
    case SpvOpImageWrite:
        return SM_VK_WRITES;
    case SpvOpImageTexelPointer:
        return SM_VK_ATOMICS;
    default:
        return 0;
    }
}

/* The id under which a use passes on the handle, or a pointer to it; or 0. */
static sm_id passed_to(sm_module *m, sm_use use)
{
    const sm_inst *user = use.user;
    if (user->op == SpvOpStore)
        return sm_arg(m, user, 0);
    if (user->op != SpvOpFunctionCall)
        return user->type && sm_has_trait(m, user->type, SM_TRAIT_OPAQUE | SM_TRAIT_POINTER)
                   ? user->id
                   : 0;
    const sm_inst *callee = sm_def_as(m, sm_arg(m, user, 0), SpvOpFunction);
    const sm_inst *parameter = callee ? sm_first(m, callee) : NULL;
    for (uint32_t skipped = 1; parameter && skipped < use.index; skipped++)
        parameter = sm_next(m, parameter);
    return parameter ? parameter->id : 0;
}

static uint32_t uses_of(sm_vk_job *job, const sm_resource *resource)
{
    sm_map seen = {.arena = job->arena};
    sm_id_list pending = {0};
    uint32_t uses = 0;
    sm_list_push(job->arena, &pending, resource->variable);
    for (uint32_t i = 0; i < pending.count; i++)
        sm_for_uses(use, job->m, pending.items[i]) {
            uses |= use_made_by(use.user->op);
            sm_id next = passed_to(job->m, use);
            bool leaves_sampler = resource->kind == SM_SAMPLER && use.user->op == SpvOpImage;
            if (next && !leaves_sampler && sm_map_add(&seen, next))
                sm_list_push(job->arena, &pending, next);
        }
    return uses;
}

static bool is_sampling(sm_resource_kind kind)
{
    return kind == SM_SAMPLER || kind == SM_SAMPLED_IMAGE || kind == SM_COMBINED_IMAGE;
}

static bool take_one_view(const sm_module *m, sm_id a, sm_id b)
{
    for (uint32_t i = SAMPLED_TYPE; i <= FORMAT; i++)
        if (i != DEPTH && sm_arg(m, sm_def(m, a), i) != sm_arg(m, sm_def(m, b), i))
            return false;
    return true;
}

static bool add_alias(sm_vk_job *job, sm_resource *shared, const sm_resource *alias)
{
    bool kinds_fit =
        shared->kind == alias->kind || (is_sampling(shared->kind) && is_sampling(alias->kind));
    bool both_images = sm_holds_texels(shared) && sm_holds_texels(alias);
    if (!kinds_fit ||
        (job->runs && both_images && !take_one_view(job->m, shared->type, alias->type)))
        return sm_vk_unsupported(job, "no one descriptor fits all the variables of %s",
                                 sm_name_binding(alias->set, alias->binding, 0).text);
    if (shared->kind == SM_SAMPLER)
        shared->type = alias->type;
    if (shared->kind != alias->kind)
        shared->kind = SM_COMBINED_IMAGE;
    shared->count = SM_MAX(shared->count, alias->count);
    return true;
}

static bool list_bindings(sm_vk_job *job)
{
    for (uint32_t i = 0; i < job->interface->resources.count; i++) {
        const sm_resource *resource = &job->interface->resources.items[i];
        /* To be listed by the entry point counts as a use. */
        if (!resource->used && !sm_vk_is_listed(job, resource->variable))
            continue;
        if (resource->kind == SM_PUSH_CONSTANTS) {
            job->pushed = resource;
            continue;
        }
        if (job->runs && resource->kind == SM_ACCELERATION_STRUCTURE)
            return sm_vk_unsupported(job, "we supply no acceleration structures");
        uint32_t count = job->bindings.count;
        if (!count || !sm_share_binding(&job->bindings.items[count - 1].resource, resource))
            sm_list_push(job->arena, &job->bindings, (sm_vk_binding){.resource = *resource});
        sm_vk_binding *binding = &job->bindings.items[job->bindings.count - 1];
        if (!add_alias(job, &binding->resource, resource))
            return false;
        if (!sm_holds_block(resource))
            binding->uses |= uses_of(job, resource);
    }
    return true;
}

/* It follows the last binding that is declared, so that it clashes with none. */
static void add_capturing_binding(sm_vk_job *job)
{
    sm_resource buffer = {.kind = SM_STORAGE_BUFFER, .count = 1};
    if (job->bindings.count)
        buffer.set = job->bindings.items[job->bindings.count - 1].resource.set;
    for (uint32_t i = 0; i < job->interface->resources.count; i++)
        if (job->interface->resources.items[i].set == buffer.set)
            buffer.binding = job->interface->resources.items[i].binding + 1;
    sm_list_push(job->arena, &job->bindings, (sm_vk_binding){buffer, .captures = true});
}

static bool check_descriptor_limits(sm_vk_job *job)
{
    uint64_t n[SM_COUNT_OF(descriptor_types)] = {0}, all = 0, sets = 0;
    for (uint32_t i = 0; i < job->bindings.count; i++) {
        const sm_resource *resource = &job->bindings.items[i].resource;
        n[resource->kind] += resource->count;
        all += resource->kind == SM_SAMPLER ? 0 : resource->count;
        sets = resource->set + UINT64_C(1);
    }
    job->set_count = (uint32_t)sets;
    for (uint32_t i = 0; i < job->result->count; i++)
        all += job->result->items[i].kind == SM_PART_COLOUR;
        /* Those for all stages together are never lower. */
#define FITS(count, Kind) SM_VK_WITHIN(job, count, "descriptors", maxPerStageDescriptor##Kind)
    return SM_VK_WITHIN(job, sets, "sets", maxBoundDescriptorSets) &&
           FITS(n[SM_UNIFORM_BUFFER], UniformBuffers) &&
           FITS(n[SM_STORAGE_BUFFER], StorageBuffers) &&
           FITS(n[SM_SAMPLER] + n[SM_COMBINED_IMAGE], Samplers) &&
           FITS(n[SM_SAMPLED_IMAGE] + n[SM_COMBINED_IMAGE] + n[SM_UNIFORM_TEXEL_BUFFER],
                SampledImages) &&
           FITS(n[SM_STORAGE_IMAGE] + n[SM_STORAGE_TEXEL_BUFFER], StorageImages) &&
           FITS(n[SM_INPUT_ATTACHMENT], InputAttachments) &&
           sm_vk_within(job, n[SM_ACCELERATION_STRUCTURE], "descriptors",
                        job->has->acceleration.maxPerStageDescriptorAccelerationStructures,
                        "maxPerStageDescriptorAccelerationStructures") &&
           SM_VK_WITHIN(job, all, "resources", maxPerStageResources);
#undef FITS
}

static bool create_set_layout(sm_vk_job *job, uint32_t set)
{
    SM_LIST(VkDescriptorSetLayoutBinding) list = {0};
    for (uint32_t i = 0; i < job->bindings.count; i++) {
        const sm_resource *r = &job->bindings.items[i].resource;
        if (r->set != set)
            continue;
        /* Vulkan sets no limit, but drivers keep an array that is this long. */
        if (r->binding >= UINT16_MAX)
            return sm_vk_unsupported(job, "binding %u exceeds our limit of %u", r->binding,
                                     UINT16_MAX - 1);
        sm_list_push(job->arena, &list,
                     (VkDescriptorSetLayoutBinding){r->binding, descriptor_types[r->kind], r->count,
                                                    sm_vk_stage_bit(job->interface->stage), NULL});
    }
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = list.count,
        .pBindings = list.items,
    };
    VkDescriptorSetLayoutSupport support = {.sType =
                                                VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT};
    job->vk->GetDescriptorSetLayoutSupport(job->device->handle, &info, &support);
    if (!support.supported)
        return sm_vk_unsupported(job, "set %u is too large for the device", set);
    return SM_VK_CREATE(job, DescriptorSetLayout, &info, &job->set_layouts[set]);
}

static bool measure_push_constants(sm_vk_job *job)
{
    if (!job->pushed)
        return true;
    sm_layout layout = {0};
    sm_error error;
    bool fits = sm_lay_out_fixed_part(&layout, job->m, &job->inputs->specializations,
                                      job->pushed->type, SM_MAX_BOUND_MIB << 20, &error);
    sm_vector_free(&layout.fields);
    if (!fits)
        return sm_vk_unsupported(job, "push constants: %s", error.message);
    /* Rounded up, since the layers count the padding that ends an array or a matrix. */
    job->push_size = SM_MIN(layout.extent / 16 * 16 + 16, job->has->limits.maxPushConstantsSize);
    return SM_VK_WITHIN(job, layout.extent, "bytes", maxPushConstantsSize);
}

bool sm_vk_create_layout(sm_vk_job *job)
{
    if (!list_bindings(job) || !measure_push_constants(job))
        return false;
    if (job->runs && job->interface->stage == SpvExecutionModelVertex)
        add_capturing_binding(job);
    if (!check_descriptor_limits(job))
        return false;
    job->set_layouts = sm_arena_new(job->arena, VkDescriptorSetLayout, job->set_count);
    for (uint32_t set = 0; set < job->set_count; set++)
        if (!create_set_layout(job, set))
            return false;
    VkPushConstantRange range = {sm_vk_stage_bit(job->interface->stage), 0, job->push_size};
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = job->set_count,
        .pSetLayouts = job->set_layouts,
        .pushConstantRangeCount = job->push_size > 0,
        .pPushConstantRanges = &range,
    };
    return SM_VK_CREATE(job, PipelineLayout, &info, &job->layout);
}

/* What one descriptor refers to. */
typedef struct {
    const sm_vk_binding *binding;
    uint32_t element;
    const sm_bound *bound;
    sm_part *part; /* if it is part of the result */
    VkDescriptorImageInfo image;
    VkDescriptorBufferInfo buffer;
    VkBufferView view;
} descriptor;

static uint32_t image_operand(const sm_vk_job *job, const descriptor *d, uint32_t index)
{
    return sm_arg(job->m, sm_def(job->m, d->binding->resource.type), index);
}

static bool supply_buffer(sm_vk_job *job, descriptor *d, VkBufferUsageFlags usage)
{
    const sm_bytes *bytes = &d->bound->bytes;
    sm_vk_buffer buffer;
    if (!sm_vk_create_buffer(job, usage, bytes->items, bytes->count, &buffer))
        return false;
    if (d->part)
        sm_list_push(job->arena, &job->readbacks, (sm_vk_readback){d->part, .buffer = buffer});
    d->buffer = (VkDescriptorBufferInfo){buffer.handle, 0, bytes->count};
    return true;
}

static VkFormatFeatureFlags2 storage_features(const sm_vk_job *job, const descriptor *d,
                                              VkFormatFeatureFlags2 atomics)
{
    uint32_t uses = d->binding->uses;
    VkFormatFeatureFlags2 features = uses & SM_VK_ATOMICS ? atomics : 0;
    bool is_formatless = image_operand(job, d, FORMAT) == SpvImageFormatUnknown;
    if (is_formatless && uses & SM_VK_READS)
        features |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;
    if (is_formatless && uses & SM_VK_WRITES)
        features |= VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
    return features;
}

static bool supply_texel_buffer(sm_vk_job *job, descriptor *d)
{
    bool is_storage = d->binding->resource.kind == SM_STORAGE_TEXEL_BUFFER;
    sm_image_shape shape = d->bound->image;
    VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .format = sm_vk_format(shape.format),
                                   .range = VK_WHOLE_SIZE};
    VkFormatFeatureFlags2 features =
        is_storage
            ? VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT |
                  storage_features(job, d, VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT)
            : VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
    if ((sm_vk_format_features(job, info.format, true) & features) != features)
        return sm_vk_unsupported(job, "the device lacks %s texel buffers for this use",
                                 sm_texel_format_of(shape.format)->name);
    if (!SM_VK_WITHIN(job, shape.width, "texels", maxTexelBufferElements) ||
        !supply_buffer(job, d,
                       is_storage ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
                                  : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT))
        return false;
    info.buffer = d->buffer.buffer;
    return SM_VK_CREATE(job, BufferView, &info, &d->view);
}

static VkImageViewType view_type(uint32_t dimensions, bool arrayed)
{
    switch (dimensions) {
    case SpvDim1D:
        return arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case SpvDim3D:
        return VK_IMAGE_VIEW_TYPE_3D;
    case SpvDimCube:
        return arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default:
        return arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

static bool supply_image(sm_vk_job *job, descriptor *d)
{
    sm_vk_image_plan plan = {
        d->bound->image,
        view_type(image_operand(job, d, DIMENSIONS), image_operand(job, d, ARRAYED)),
        VK_IMAGE_USAGE_SAMPLED_BIT,
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT,
        .is_depth = d->binding->uses & SM_VK_COMPARES,
        .multisampled = image_operand(job, d, MULTISAMPLED),
        .texels = d->bound->bytes.items,
    };
    if (d->binding->resource.kind == SM_STORAGE_IMAGE) {
        plan.usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
        plan.features = VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT |
                        storage_features(job, d, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT);
    } else if (d->binding->resource.kind == SM_INPUT_ATTACHMENT) {
        plan.usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
        plan.features = 0;
    } else if (plan.is_depth) {
        plan.features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    }
    bool is_written = d->binding->uses & (SM_VK_WRITES | SM_VK_ATOMICS);
    if (plan.multisampled && is_written)
        return sm_vk_unsupported(job, "a result has no place for the samples of an image");
    if (plan.is_depth && plan.shape.format != SpvImageFormatR32f)
        return sm_vk_unsupported(job, "depth comparison needs an r32f image");

    sm_vk_image image;
    if (!sm_vk_create_image(job, plan, &image))
        return false;
    d->image.imageView = image.view;
    d->image.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    for (uint32_t i = 0; i < job->attachments.count; i++)
        if (job->attachments.items[i].binding == d->binding &&
            job->attachments.items[i].element == d->element)
            job->attachments.items[i].view = image.view;
    return !d->part || plan.multisampled || sm_vk_read_image_back(job, &image, d->part);
}

static bool supply_sampler(sm_vk_job *job, descriptor *d)
{
    const sm_vk_binding *binding = d->binding;
    bool compares = binding->uses & SM_VK_COMPARES;
    if (compares && binding->uses & SM_VK_SAMPLES)
        return sm_vk_unsupported(
            job, "the sampler at %s is used both with and without depth comparison",
            sm_name_binding(binding->resource.set, binding->resource.binding, 0).text);
    /* The zeros are nearest and repeat. */
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .compareEnable = compares,
                                .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
                                .maxLod = VK_LOD_CLAMP_NONE};
    if (!job->samplers[compares] && !SM_VK_CREATE(job, Sampler, &info, &job->samplers[compares]))
        return false;
    d->image.sampler = job->samplers[compares];
    return true;
}

static bool supply(sm_vk_job *job, descriptor *d)
{
    const sm_resource *resource = &d->binding->resource;
    if (d->binding->captures) {
        bool made = sm_vk_create_buffer(job, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL,
                                        sm_vk_captured_size(job), &job->captured);
        d->buffer = (VkDescriptorBufferInfo){job->captured.handle, 0, VK_WHOLE_SIZE};
        return made;
    }
    if (resource->kind == SM_SAMPLER)
        return supply_sampler(job, d);
    d->bound = sm_find_bound(job->inputs, resource->set, resource->binding, d->element);
    d->part = sm_part_for_resource(job->result, resource, d->element);
    if (!d->bound)
        return sm_vk_unsupported(
            job, "nothing is given for %s",
            sm_name_binding(resource->set, resource->binding, d->element).text);
    switch (resource->kind) {
    case SM_UNIFORM_BUFFER:
        return SM_VK_WITHIN(job, d->bound->bytes.count, "bytes", maxUniformBufferRange) &&
               supply_buffer(job, d, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    case SM_STORAGE_BUFFER:
        return SM_VK_WITHIN(job, d->bound->bytes.count, "bytes", maxStorageBufferRange) &&
               supply_buffer(job, d, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    case SM_UNIFORM_TEXEL_BUFFER:
    case SM_STORAGE_TEXEL_BUFFER:
        return supply_texel_buffer(job, d);
    default:
        return (resource->kind != SM_COMBINED_IMAGE || supply_sampler(job, d)) &&
               supply_image(job, d);
    }
}

static bool allocate_sets(sm_vk_job *job, VkDescriptorSet *sets)
{
    VkDescriptorPoolSize *sizes =
        sm_arena_new(job->arena, VkDescriptorPoolSize, job->bindings.count);
    for (uint32_t i = 0; i < job->bindings.count; i++) {
        const sm_resource *resource = &job->bindings.items[i].resource;
        sizes[i] = (VkDescriptorPoolSize){descriptor_types[resource->kind], resource->count};
    }
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = job->set_count,
                                       .poolSizeCount = job->bindings.count,
                                       .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = job->set_count,
                                        .pSetLayouts = job->set_layouts};
    return SM_VK_CREATE(job, DescriptorPool, &pool, &info.descriptorPool) &&
           SM_VK_CALL(job, AllocateDescriptorSets, job->device->handle, &info, sets);
}

static bool fill_binding(sm_vk_job *job, const sm_vk_binding *binding, VkDescriptorSet set)
{
    for (uint32_t element = 0; element < binding->resource.count; element++) {
        descriptor d = {binding, .element = element};
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set,
            .dstBinding = binding->resource.binding,
            .dstArrayElement = element,
            .descriptorCount = 1,
            .descriptorType = descriptor_types[binding->resource.kind],
            .pImageInfo = &d.image,
            .pBufferInfo = &d.buffer,
            .pTexelBufferView = &d.view,
        };
        if (!supply(job, &d))
            return false;
        job->vk->UpdateDescriptorSets(job->device->handle, 1, &write, 0, NULL);
    }
    return true;
}

static void push_constants(sm_vk_job *job)
{
    const sm_bound *bound = sm_find_bound(job->inputs, SM_PUSH_SET, SM_PUSH_SET, 0);
    uint8_t *bytes = sm_arena_allocate(job->arena, job->push_size);
    if (bound)
        memcpy(bytes, bound->bytes.items, SM_MIN(bound->bytes.count, job->push_size));
    job->vk->CmdPushConstants(job->commands, job->layout, sm_vk_stage_bit(job->interface->stage), 0,
                              job->push_size, bytes);
}

bool sm_vk_bind_resources(sm_vk_job *job, VkPipelineBindPoint point)
{
    if (job->push_size)
        push_constants(job);
    if (!job->set_count)
        return true;
    VkDescriptorSet *sets = sm_arena_new(job->arena, VkDescriptorSet, job->set_count);
    if (!allocate_sets(job, sets))
        return false;
    for (uint32_t i = 0; i < job->bindings.count; i++)
        if (!fill_binding(job, &job->bindings.items[i], sets[job->bindings.items[i].resource.set]))
            return false;
    job->vk->CmdBindDescriptorSets(job->commands, point, job->layout, 0, job->set_count, sets, 0,
                                   NULL);
    return true;
}
