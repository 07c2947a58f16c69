/* The pipeline layout: which descriptors and push constants the shader takes. */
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

static bool is_sampling(sm_resource_kind kind)
{
    return kind == SM_SAMPLER || kind == SM_SAMPLED_IMAGE || kind == SM_COMBINED_IMAGE;
}

static bool take_one_view(const sm_module *m, sm_id a, sm_id b)
{
    for (uint32_t i = SM_IMAGE_SAMPLED_TYPE; i <= SM_IMAGE_FORMAT; i++)
        if (i != SM_IMAGE_DEPTH && sm_arg(m, sm_def(m, a), i) != sm_arg(m, sm_def(m, b), i))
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

static bool list_declared_bindings(sm_vk_job *job)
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
            binding->uses |= sm_image_uses(job->arena, job->m, resource);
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

bool sm_vk_list_bindings(sm_vk_job *job)
{
    if (!list_declared_bindings(job))
        return false;
    if (job->runs && job->interface->stage == SpvExecutionModelVertex)
        add_capturing_binding(job);
    return true;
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
        sm_vk_binding *binding = &job->bindings.items[i];
        const sm_resource *r = &binding->resource;
        if (r->set != set)
            continue;
        binding->type = descriptor_types[r->kind];
        /* Vulkan sets no limit, but drivers keep an array that is this long. */
        if (r->binding >= UINT16_MAX)
            return sm_vk_unsupported(job, "binding %u exceeds our limit of %u", r->binding,
                                     UINT16_MAX - 1);
        sm_list_push(job->arena, &list,
                     (VkDescriptorSetLayoutBinding){r->binding, binding->type, r->count,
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
    if (!sm_vk_list_bindings(job) || !measure_push_constants(job) || !check_descriptor_limits(job))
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
