/* Buffers and images: making them, filling them and reading them back. */
#include <string.h>

#include "run/vulkan/job.h"

VkFormat sm_vk_format(SpvImageFormat format)
{
    /* clang-format off */
#define FAMILY(bits, suffix, kind)                                                          \
    [SpvImageFormatR##bits##suffix] = VK_FORMAT_R##bits##_##kind,                           \
    [SpvImageFormatRg##bits##suffix] = VK_FORMAT_R##bits##G##bits##_##kind,                 \
    [SpvImageFormatRgba##bits##suffix] = VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##kind
    static const VkFormat formats[] = {
        FAMILY(8, , UNORM), FAMILY(8, Snorm, SNORM), FAMILY(8, i, SINT), FAMILY(8, ui, UINT),
        FAMILY(16, , UNORM), FAMILY(16, Snorm, SNORM), FAMILY(16, i, SINT), FAMILY(16, ui, UINT),
        FAMILY(16, f, SFLOAT), FAMILY(32, f, SFLOAT), FAMILY(32, i, SINT), FAMILY(32, ui, UINT),
        [SpvImageFormatR64i] = VK_FORMAT_R64_SINT, [SpvImageFormatR64ui] = VK_FORMAT_R64_UINT,
    };
#undef FAMILY
    /* clang-format on */
    return formats[format];
}

VkFormatFeatureFlags2 sm_vk_format_features(const sm_vk_job *job, VkFormat format, bool in_buffer)
{
    bool is_detailed = job->has->extension.KHR_format_feature_flags2;
    VkFormatProperties3 detailed = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    VkFormatProperties2 plain = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2,
                                 .pNext = is_detailed ? &detailed : NULL};
    job->vk->GetPhysicalDeviceFormatProperties2(job->device->physical, format, &plain);
    VkFormatFeatureFlags2 features = in_buffer ? plain.formatProperties.bufferFeatures
                                               : plain.formatProperties.optimalTilingFeatures;
    features |= in_buffer ? detailed.bufferFeatures : detailed.optimalTilingFeatures;
    if (!is_detailed || job->has->core.shaderStorageImageReadWithoutFormat)
        features |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;
    if (!is_detailed || job->has->core.shaderStorageImageWriteWithoutFormat)
        features |= VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
    if (!is_detailed)
        features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    return features;
}

/* Vulkan promises a type with the `wanted` properties, and lists the plainest first. */
static bool allocate(sm_vk_job *job, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted,
                     VkDeviceMemory *memory)
{
    const VkPhysicalDeviceMemoryProperties *types = &job->device->memory;
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs.size};
    if (!SM_VK_WITHIN(job, job->owned.DeviceMemory.count + 1, "allocations",
                      maxMemoryAllocationCount))
        return false;
    for (; info.memoryTypeIndex < types->memoryTypeCount; info.memoryTypeIndex++)
        if (needs.memoryTypeBits >> info.memoryTypeIndex & 1 &&
            (types->memoryTypes[info.memoryTypeIndex].propertyFlags & wanted) == wanted)
            return SM_VK_MAKE(job, DeviceMemory, memory, AllocateMemory, &info);
    return sm_vk_unsupported(job, "the device lacks a fitting type of memory");
}

bool sm_vk_create_buffer(sm_vk_job *job, VkBufferUsageFlags usage, const void *content, size_t size,
                         sm_vk_buffer *buffer)
{
    VkDevice device = job->device->handle;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    if (!SM_VK_CREATE(job, Buffer, &info, &buffer->handle))
        return false;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    void *mapped;
    job->vk->GetBufferMemoryRequirements(device, buffer->handle, &needs);
    if (!allocate(job, needs,
                  VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                  &memory) ||
        !SM_VK_CALL(job, BindBufferMemory, device, buffer->handle, memory, 0) ||
        !SM_VK_CALL(job, MapMemory, device, memory, 0, VK_WHOLE_SIZE, 0, &mapped))
        return false;
    buffer->bytes = content ? memcpy(mapped, content, size) : memset(mapped, 0, size);
    return true;
}

void sm_vk_record_barrier(sm_vk_job *job)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    job->vk->CmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
                                1, &barrier, 0, NULL, 0, NULL);
}

bool sm_vk_begin_pass(sm_vk_job *job, VkRenderPass pass, const VkImageView *views, uint32_t count,
                      VkExtent2D size)
{
    VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = pass,
        .attachmentCount = count,
        .pAttachments = views,
        .width = size.width,
        .height = size.height,
        .layers = 1,
    };
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = pass,
                                   .renderArea.extent = size};
    if (!SM_VK_CREATE(job, Framebuffer, &framebuffer, &begin.framebuffer))
        return false;
    job->vk->CmdBeginRenderPass(job->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    return true;
}

static bool create_view(sm_vk_job *job, VkImage image, VkImageViewType type, VkFormat format,
                        VkImageSubresourceRange range, VkImageView *view)
{
    VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image,
                                  .viewType = type,
                                  .format = format,
                                  .subresourceRange = range};
    return SM_VK_CREATE(job, ImageView, &info, view);
}

static VkClearColorValue colour_of(const uint8_t *texel, const sm_texel_format *format)
{
    VkClearColorValue colour = {.uint32 = {0}};
    sm_scalar channel = format->channel;
    for (size_t i = 0; i < format->channels; i++) {
        uint64_t bits = sm_read_bits(texel + i * channel.width / 8, channel.width);
        double value = sm_number_value(bits, channel) / sm_channel_scale(channel);
        if (channel.encoding == SM_UNSIGNED || channel.encoding == SM_SIGNED)
            colour.uint32[i] = (uint32_t)(int64_t)value;
        else
            colour.float32[i] = (float)value;
    }
    return colour;
}

/* Nothing can be copied to a multisampled image, so each texel is cleared to its value. */
static bool paint_texels(sm_vk_job *job, const sm_vk_image *image, const uint8_t *texel)
{
    sm_image_shape shape = image->shape;
    VkAttachmentDescription attachment = {
        .format = sm_vk_format(shape.format),
        .samples = (VkSampleCountFlagBits)SM_SAMPLE_COUNT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL},
    };
    VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    VkRenderPass pass;
    if (!SM_VK_CREATE(job, RenderPass, &info, &pass))
        return false;
    for (uint32_t layer = 0; layer < shape.layers; layer++) {
        VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, layer, 1};
        VkImageView view;
        if (!create_view(job, image->handle, VK_IMAGE_VIEW_TYPE_2D, attachment.format, range,
                         &view) ||
            !sm_vk_begin_pass(job, pass, &view, 1, (VkExtent2D){shape.width, shape.height}))
            return false;
        for (uint32_t i = 0; i < shape.width * shape.height; i++) {
            VkClearAttachment clear = {
                VK_IMAGE_ASPECT_COLOR_BIT, 0, {colour_of(texel, sm_texel_format_of(shape.format))}};
            VkOffset2D at = {(int32_t)(i % shape.width), (int32_t)(i / shape.width)};
            job->vk->CmdClearAttachments(job->commands, 1, &clear, 1,
                                         &(VkClearRect){{at, {1, 1}}, 0, 1});
            texel += sm_texel_size(shape.format);
        }
        job->vk->CmdEndRenderPass(job->commands);
    }
    return true;
}

static VkBufferImageCopy whole(const sm_vk_image *image)
{
    return (VkBufferImageCopy){
        .imageSubresource = {image->range.aspectMask, 0, 0, image->range.layerCount},
        .imageExtent = image->extent};
}

static bool fill_image(sm_vk_job *job, const sm_vk_image_plan *plan, const sm_vk_image *image)
{
    VkImageMemoryBarrier to_general = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image->handle,
        .subresourceRange = image->range,
    };
    job->vk->CmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                                &to_general);
    if (plan->multisampled)
        return paint_texels(job, image, plan->texels);

    size_t size = sm_image_size(plan->shape);
    for (size_t at = 0; plan->is_depth && at < size; at += 4) {
        double depth = sm_float_value(sm_read_bits(plan->texels + at, 32), 32);
        if (!(depth >= 0 && depth <= 1))
            return sm_vk_unsupported(job, "a depth image cannot hold %g", depth);
    }
    sm_vk_buffer staging;
    VkBufferImageCopy region = whole(image);
    if (!sm_vk_create_buffer(job, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, plan->texels, size, &staging))
        return false;
    job->vk->CmdCopyBufferToImage(job->commands, staging.handle, image->handle,
                                  VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    return true;
}

static VkImageCreateInfo describe_image(const sm_vk_image_plan *plan)
{
    VkImageViewType view = plan->view_type;
    bool is_3d = view == VK_IMAGE_VIEW_TYPE_3D;
    bool is_1d = view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    bool is_cube = view == VK_IMAGE_VIEW_TYPE_CUBE || view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    return (VkImageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = is_3d   ? VK_IMAGE_TYPE_3D
                     : is_1d ? VK_IMAGE_TYPE_1D
                             : VK_IMAGE_TYPE_2D,
        .format = plan->is_depth ? VK_FORMAT_D32_SFLOAT : sm_vk_format(plan->shape.format),
        .extent = {plan->shape.width, plan->shape.height, is_3d ? plan->shape.layers : 1},
        .mipLevels = 1,
        .arrayLayers = is_3d ? 1 : plan->shape.layers,
        .samples = plan->multisampled ? (VkSampleCountFlagBits)SM_SAMPLE_COUNT : 1,
        .usage = plan->usage | (plan->multisampled ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                                   : VK_IMAGE_USAGE_TRANSFER_DST_BIT),
    };
}

static bool is_supported(const sm_vk_job *job, const VkImageCreateInfo *info,
                         VkFormatFeatureFlags2 features)
{
    VkImageFormatProperties most;
    return (sm_vk_format_features(job, info->format, false) & features) == features &&
           job->vk->GetPhysicalDeviceImageFormatProperties(
               job->device->physical, info->format, info->imageType, info->tiling, info->usage,
               info->flags, &most) == VK_SUCCESS &&
           most.sampleCounts & info->samples && info->arrayLayers <= most.maxArrayLayers &&
           info->extent.width <= most.maxExtent.width &&
           info->extent.height <= most.maxExtent.height &&
           info->extent.depth <= most.maxExtent.depth;
}

bool sm_vk_create_image(sm_vk_job *job, sm_vk_image_plan plan, sm_vk_image *image)
{
    VkDevice device = job->device->handle;
    VkImageCreateInfo info = describe_image(&plan);
    if (!is_supported(job, &info, plan.features))
        return sm_vk_unsupported(job, "the device lacks %s%s images of %ux%ux%u for this use",
                                 plan.multisampled ? "multisampled " : "",
                                 plan.is_depth ? "depth"
                                               : sm_texel_format_of(plan.shape.format)->name,
                                 plan.shape.width, plan.shape.height, plan.shape.layers);
    VkImageAspectFlags aspect =
        plan.is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    *image = (sm_vk_image){
        .shape = plan.shape, .extent = info.extent, .range = {aspect, 0, 1, 0, info.arrayLayers}};
    if (!SM_VK_CREATE(job, Image, &info, &image->handle))
        return false;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    job->vk->GetImageMemoryRequirements(device, image->handle, &needs);
    return allocate(job, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &memory) &&
           SM_VK_CALL(job, BindImageMemory, device, image->handle, memory, 0) &&
           create_view(job, image->handle, plan.view_type, info.format, image->range,
                       &image->view) &&
           fill_image(job, &plan, image);
}

bool sm_vk_read_image_back(sm_vk_job *job, const sm_vk_image *image, sm_part *part)
{
    sm_vk_readback readback = {part, .image = *image};
    if (!sm_vk_create_buffer(job, VK_BUFFER_USAGE_TRANSFER_DST_BIT, NULL, part->bytes.count,
                             &readback.buffer))
        return false;
    sm_list_push(job->arena, &job->readbacks, readback);
    return true;
}

void sm_vk_record_readbacks(sm_vk_job *job)
{
    sm_vk_record_barrier(job);
    for (uint32_t i = 0; i < job->readbacks.count; i++) {
        const sm_vk_readback *readback = &job->readbacks.items[i];
        VkBufferImageCopy region = whole(&readback->image);
        if (readback->image.handle)
            job->vk->CmdCopyImageToBuffer(job->commands, readback->image.handle,
                                          VK_IMAGE_LAYOUT_GENERAL, readback->buffer.handle, 1,
                                          &region);
    }
    sm_vk_record_barrier(job);
}
