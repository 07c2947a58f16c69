/* The pipeline around the job's shader, whatever its stage. */
#include "ir/binary.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "run/vulkan/job.h"

enum {
    MOST_STAGES = 4
};

/* The job's shader comes first. */
typedef struct {
    VkPipelineShaderStageCreateInfo items[MOST_STAGES];
    uint32_t count;
    VkSpecializationInfo specialization;
} stages;

static bool find_spec_size(const sm_module *m, uint32_t wanted, size_t *size)
{
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        uint32_t id;
        if (inst->op < SpvOpSpecConstantTrue || inst->op > SpvOpSpecConstant ||
            !sm_find_decoration(m, inst->id, SpvDecorationSpecId, &id) || id != wanted)
            continue;
        *size = inst->op == SpvOpSpecConstant ? sm_bit_width(m, inst->type) / 8 : sizeof(VkBool32);
        return true;
    }
    return false;
}

VkSpecializationInfo sm_vk_specialization(sm_vk_job *job)
{
    const sm_specializations *given = &job->inputs->specializations;
    SM_LIST(VkSpecializationMapEntry) entries = {0};
    for (uint32_t i = 0; i < given->count; i++) {
        size_t offset = i * sizeof(sm_specialization) + offsetof(sm_specialization, bits);
        VkSpecializationMapEntry entry = {given->items[i].id, (uint32_t)offset, 0};
        if (find_spec_size(job->m, entry.constantID, &entry.size))
            sm_list_push(job->arena, &entries, entry);
    }
    return (VkSpecializationInfo){entries.count, entries.items,
                                  given->count * sizeof(sm_specialization), given->items};
}

/* The layers take a source language that is newer than they are for an invalid module. */
static void hide_source_language(sm_words *words)
{
    for (uint32_t at = SM_HEADER_WORDS; at < words->count;
         at += words->items[at] >> SpvWordCountShift)
        if ((words->items[at] & SpvOpCodeMask) == SpvOpSource)
            words->items[at + 1] = SpvSourceLanguageUnknown;
}

static bool add_stage(sm_vk_job *job, stages *all, SpvExecutionModel stage)
{
    VkPipelineShaderStageCreateInfo *info = &all->items[all->count++];
    *info = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = sm_vk_stage_bit(stage),
        .pName = "main",
    };
    sm_words words = {0};
    if (stage != job->interface->stage) {
        sm_vk_write_companion(job, stage, &words);
    } else {
        all->specialization = sm_vk_specialization(job);
        info->pSpecializationInfo = all->specialization.mapEntryCount ? &all->specialization : NULL;
        info->pName = job->interface->name;
        if (job->runs && stage == SpvExecutionModelVertex)
            sm_vk_write_capturing_shader(
                job, &job->bindings.items[job->bindings.count - 1].resource, &words);
        else
            sm_module_write(job->m, &words);
    }
    if (job->device->messenger)
        hide_source_language(&words);
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = words.count * sizeof(uint32_t),
                                       .pCode = words.items};
    bool made = SM_VK_CREATE(job, ShaderModule, &module, &info->module);
    sm_vector_free(&words);
    return made;
}

static bool add_stages(sm_vk_job *job, stages *all)
{
    const SpvExecutionModel vertex = SpvExecutionModelVertex, fragment = SpvExecutionModelFragment;
    if (!add_stage(job, all, job->interface->stage))
        return false;
    switch (job->interface->stage) {
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelRayGenerationKHR:
        return true;
    case SpvExecutionModelVertex:
        return job->runs || add_stage(job, all, fragment);
    case SpvExecutionModelFragment:
        return add_stage(job, all, vertex);
    case SpvExecutionModelTessellationControl:
        return add_stage(job, all, vertex) &&
               add_stage(job, all, SpvExecutionModelTessellationEvaluation) &&
               add_stage(job, all, fragment);
    case SpvExecutionModelTessellationEvaluation:
        return add_stage(job, all, vertex) &&
               add_stage(job, all, SpvExecutionModelTessellationControl) &&
               add_stage(job, all, fragment);
    case SpvExecutionModelGeometry:
        return add_stage(job, all, vertex) && add_stage(job, all, fragment);
    case SpvExecutionModelTaskEXT:
        return add_stage(job, all, SpvExecutionModelMeshEXT) && add_stage(job, all, fragment);
    case SpvExecutionModelMeshEXT:
        return add_stage(job, all, fragment);
    default:
        return add_stage(job, all, SpvExecutionModelRayGenerationKHR);
    }
}

/* The render pass. */

typedef SM_LIST(VkAttachmentReference) references;

typedef struct {
    references colours, depth, inputs;
} subpass;

static bool add_attachment(sm_vk_job *job, references *list, uint32_t index,
                           sm_vk_attachment attachment)
{
    bool is_depth = attachment.format == VK_FORMAT_D32_SFLOAT;
    if (!(sm_vk_format_features(job, attachment.format, false) &
          (is_depth ? VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT
                    : VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT)))
        return sm_vk_unsupported(job, "the device lacks attachments of the VkFormat %u",
                                 attachment.format);
    while (list->count <= index)
        sm_list_push(job->arena, list,
                     (VkAttachmentReference){VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL});
    if (list->items[index].attachment != VK_ATTACHMENT_UNUSED)
        return sm_vk_unsupported(job, "two bindings share input attachment %u", index);
    list->items[index].attachment = job->attachments.count;
    sm_list_push(job->arena, &job->attachments, attachment);
    return true;
}

static bool add_input_attachments(sm_vk_job *job, const sm_vk_binding *binding, references *inputs)
{
    const sm_module *m = job->m;
    const sm_resource *resource = &binding->resource;
    const sm_inst *type = sm_def(m, resource->type);
    uint32_t first;
    if (!sm_find_decoration(m, resource->variable, SpvDecorationInputAttachmentIndex, &first))
        return sm_vk_unsupported(job, "an input attachment has no InputAttachmentIndex");
    if (!SM_VK_WITHIN(job, (uint64_t)first + resource->count, "input attachments",
                      maxPerStageDescriptorInputAttachments))
        return false;
    for (uint32_t i = 0; i < resource->count; i++) {
        const sm_bound *bound = sm_find_bound(job->inputs, resource->set, resource->binding, i);
        SpvImageFormat format =
            bound && bound->image.format
                ? bound->image.format
                : sm_wide_format_for(sm_scalar_of(m, sm_arg(m, type, SM_IMAGE_SAMPLED_TYPE)));
        VkSampleCountFlagBits samples =
            sm_arg(m, type, SM_IMAGE_MULTISAMPLED) ? SM_SAMPLE_COUNT : 1;
        if (!add_attachment(job, inputs, first + i,
                            (sm_vk_attachment){sm_vk_format(format), samples, .binding = binding,
                                               .element = i}))
            return false;
    }
    return true;
}

static bool list_attachments(sm_vk_job *job, subpass *s)
{
    if (job->interface->stage != SpvExecutionModelFragment)
        return job->runs ||
               add_attachment(job, &s->colours, 0,
                              (sm_vk_attachment){VK_FORMAT_R8G8B8A8_UNORM, .samples = 1});
    for (uint32_t i = 0; i < job->result->count; i++) {
        sm_part *part = &job->result->items[i];
        sm_vk_attachment attachment = {VK_FORMAT_D32_SFLOAT, 1, .part = part};
        if (part->kind == SM_PART_DEPTH && !add_attachment(job, &s->depth, 0, attachment))
            return false;
        attachment.format = sm_vk_format(part->image.format);
        if (part->kind == SM_PART_COLOUR &&
            !add_attachment(job, &s->colours, part->location, attachment))
            return false;
    }
    for (uint32_t i = 0; i < job->bindings.count; i++)
        if (job->bindings.items[i].resource.kind == SM_INPUT_ATTACHMENT &&
            !add_input_attachments(job, &job->bindings.items[i], &s->inputs))
            return false;
    return true;
}

static bool create_pass(sm_vk_job *job, subpass *s)
{
    if (!list_attachments(job, s))
        return false;
    VkAttachmentDescription *attachments =
        sm_arena_new(job->arena, VkAttachmentDescription, job->attachments.count);
    /* The zeros load and store. */
    for (uint32_t i = 0; i < job->attachments.count; i++)
        attachments[i] = (VkAttachmentDescription){.format = job->attachments.items[i].format,
                                                   .samples = job->attachments.items[i].samples,
                                                   .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                   .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription description = {.inputAttachmentCount = s->inputs.count,
                                        .pInputAttachments = s->inputs.items,
                                        .colorAttachmentCount = s->colours.count,
                                        .pColorAttachments = s->colours.items,
                                        .pDepthStencilAttachment = s->depth.items};
    VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = job->attachments.count,
                                   .pAttachments = attachments,
                                   .subpassCount = 1,
                                   .pSubpasses = &description};
    return SM_VK_CREATE(job, RenderPass, &info, &job->pass);
}

static VkPipelineColorBlendAttachmentState *write_masks(sm_vk_job *job, uint32_t count)
{
    VkPipelineColorBlendAttachmentState *states =
        sm_arena_new(job->arena, VkPipelineColorBlendAttachmentState, count + 1);
    if (job->interface->stage != SpvExecutionModelFragment) {
        states[0].colorWriteMask = 0xf;
        return states;
    }
    for (uint32_t i = 0; i < job->interface->outputs.count; i++) {
        const sm_port *port = &job->interface->outputs.items[i];
        if (port->built_in == SpvBuiltInMax)
            states[port->location].colorWriteMask |= 1u << port->component;
    }
    return states;
}

static bool check_write_masks(sm_vk_job *job, const VkPipelineColorBlendStateCreateInfo *blend)
{
    for (uint32_t i = 1; i < blend->attachmentCount && !job->has->core.independentBlend; i++)
        if (blend->pAttachments[i].colorWriteMask != blend->pAttachments[0].colorWriteMask)
            return sm_vk_unsupported(job, "the device lacks independentBlend, for write masks");
    return true;
}

static VkPrimitiveTopology topology_of(const sm_vk_job *job)
{
    SpvExecutionModel stage = job->interface->stage;
    if (stage == SpvExecutionModelTessellationControl ||
        stage == SpvExecutionModelTessellationEvaluation)
        return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    if ((stage == SpvExecutionModelVertex && job->runs) ||
        sm_vk_mode(job, SpvExecutionModeInputPoints))
        return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    if (sm_vk_mode(job, SpvExecutionModeInputLines))
        return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    if (sm_vk_mode(job, SpvExecutionModeInputLinesAdjacency))
        return VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
    if (sm_vk_mode(job, SpvExecutionModeInputTrianglesAdjacency))
        return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
    return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

#define STATE(Name, TAG, ...)                                                      \
    (VkPipeline##Name##StateCreateInfo)                                            \
    {                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_##TAG##_STATE_CREATE_INFO, __VA_ARGS__ \
    }

static bool create_graphics_pipeline(sm_vk_job *job, const stages *all)
{
    bool is_vertex = job->interface->stage == SpvExecutionModelVertex;
    subpass s = {0};
    VkPipelineVertexInputStateCreateInfo attributes = STATE(VertexInput, VERTEX_INPUT, .flags = 0);
    if (!create_pass(job, &s) || (is_vertex && !sm_vk_describe_attributes(job, &attributes)))
        return false;
    VkPrimitiveTopology topology = topology_of(job);
    VkRect2D target = {{0, 0}, {job->inputs->width, job->inputs->height}};
    /* Half of this is a triangle that covers the target, and that needs no clipping. */
    VkViewport viewport = {0, 0, 2 * (float)target.extent.width, 2 * (float)target.extent.height,
                           0, 1};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = all->count,
        .pStages = all->items,
        .pVertexInputState = &attributes,
        .pInputAssemblyState = &STATE(InputAssembly, INPUT_ASSEMBLY, .topology = topology),
        .pTessellationState =
            topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                ? &STATE(Tessellation, TESSELLATION, .patchControlPoints = sm_vk_patch_size(job))
                : NULL,
        .pViewportState = &STATE(Viewport, VIEWPORT, .viewportCount = 1, .pViewports = &viewport,
                                 .scissorCount = 1, .pScissors = &target),
        .pRasterizationState =
            &STATE(Rasterization, RASTERIZATION,
                   .depthClampEnable = s.depth.count && job->has->core.depthClamp,
                   .rasterizerDiscardEnable = is_vertex && job->runs,
                   .frontFace = VK_FRONT_FACE_CLOCKWISE, .lineWidth = 1),
        .pMultisampleState = &STATE(Multisample, MULTISAMPLE, .rasterizationSamples = 1),
        .pDepthStencilState =
            &STATE(DepthStencil, DEPTH_STENCIL, .depthTestEnable = s.depth.count,
                   .depthWriteEnable = s.depth.count, .depthCompareOp = VK_COMPARE_OP_ALWAYS),
        .pColorBlendState = &STATE(ColorBlend, COLOR_BLEND, .attachmentCount = s.colours.count,
                                   .pAttachments = write_masks(job, s.colours.count)),
        .layout = job->layout,
        .renderPass = job->pass,
    };
    return check_write_masks(job, info.pColorBlendState) &&
           SM_VK_MAKE(job, Pipeline, &job->pipeline, CreateGraphicsPipelines, VK_NULL_HANDLE, 1,
                      &info);
}

static bool create_ray_pipeline(sm_vk_job *job, const stages *all)
{
    VkRayTracingShaderGroupCreateInfoKHR groups[MOST_STAGES];
    for (uint32_t i = 0; i < all->count; i++) {
        VkShaderStageFlagBits stage = all->items[i].stage;
        bool closest = stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
        bool any = stage == VK_SHADER_STAGE_ANY_HIT_BIT_KHR;
        bool intersects = stage == VK_SHADER_STAGE_INTERSECTION_BIT_KHR;
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            .type = intersects       ? VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR
                    : closest || any ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                     : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            .generalShader = closest || any || intersects ? VK_SHADER_UNUSED_KHR : i,
            .closestHitShader = closest ? i : VK_SHADER_UNUSED_KHR,
            .anyHitShader = any ? i : VK_SHADER_UNUSED_KHR,
            .intersectionShader = intersects ? i : VK_SHADER_UNUSED_KHR,
        };
    }
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = all->count,
        .pStages = all->items,
        .groupCount = all->count,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = job->layout,
    };
    return SM_VK_MAKE(job, Pipeline, &job->pipeline, CreateRayTracingPipelinesKHR, VK_NULL_HANDLE,
                      VK_NULL_HANDLE, 1, &info);
}

bool sm_vk_create_pipeline(sm_vk_job *job)
{
    stages all = {.count = 0};
    if (!add_stages(job, &all))
        return false;
    if (sm_vk_traces_rays(job))
        return create_ray_pipeline(job, &all);
    if (job->interface->stage != SpvExecutionModelGLCompute)
        return create_graphics_pipeline(job, &all);
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = all.items[0],
                                        .layout = job->layout};
    return SM_VK_MAKE(job, Pipeline, &job->pipeline, CreateComputePipelines, VK_NULL_HANDLE, 1,
                      &info);
}
