/* Makes, fills and binds what each descriptor refers to. */
#include "run/vulkan/job.h"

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
    VkFormatFeatureFlags2 features = uses & SM_USE_ATOMIC ? atomics : 0;
    bool is_formatless = image_operand(job, d, SM_IMAGE_FORMAT) == SpvImageFormatUnknown;
    if (is_formatless && uses & SM_USE_READ)
        features |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;
    if (is_formatless && uses & SM_USE_WRITE)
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
        view_type(image_operand(job, d, SM_IMAGE_DIMENSIONS),
                  image_operand(job, d, SM_IMAGE_ARRAYED)),
        VK_IMAGE_USAGE_SAMPLED_BIT,
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT,
        .is_depth = d->binding->uses & SM_USE_COMPARE,
        .multisampled = image_operand(job, d, SM_IMAGE_MULTISAMPLED),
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
    bool is_written = d->binding->uses & (SM_USE_WRITE | SM_USE_ATOMIC);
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
    bool compares = binding->uses & SM_USE_COMPARE;
    if (compares && binding->uses & SM_USE_SAMPLE)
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
        const sm_vk_binding *binding = &job->bindings.items[i];
        sizes[i] = (VkDescriptorPoolSize){binding->type, binding->resource.count};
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
            .descriptorType = binding->type,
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
