/* A vertex shader's inputs. They lie side by side in one buffer, in the order of their locations.
 */
#include "run/vulkan/job.h"

enum {
    ATTRIBUTE_SIZE = 32 /* four doubles */
};

typedef struct {
    uint32_t location, lane;
} attribute_place;

/* A vector of more than two 64-bit numbers has two locations, but is one attribute. */
static attribute_place place_of(const sm_port *port, const sm_vk_path *path)
{
    if (port->scalar.width != 64)
        return (attribute_place){port->location, port->component};
    return path->lane >= 2 ? (attribute_place){port->location - 1, path->lane}
                           : (attribute_place){port->location, port->component / 2};
}

static VkFormat attribute_format(sm_scalar scalar, uint32_t lanes)
{
    /* These formats go by their channels, and then unsigned, signed and float. */
    uint32_t first = scalar.width == 64 ? VK_FORMAT_R64_UINT : VK_FORMAT_R32_UINT;
    return (VkFormat)(first + 3 * (lanes - 1) + scalar.encoding);
}

static uint32_t vertex_stride(const sm_vk_job *job)
{
    uint32_t stride = 0;
    for (uint32_t i = 0; i < job->interface->inputs.count; i++)
        if (job->interface->inputs.items[i].built_in == SpvBuiltInMax)
            stride =
                SM_MAX(stride, ATTRIBUTE_SIZE * (job->interface->inputs.items[i].location + 1));
    return stride;
}

bool sm_vk_describe_attributes(sm_vk_job *job, VkPipelineVertexInputStateCreateInfo *info)
{
    const sm_ports *ports = &job->interface->inputs;
    sm_vk_paths paths = sm_vk_paths_of_ports(job, ports);
    uint32_t stride = vertex_stride(job);
    SM_LIST(VkVertexInputAttributeDescription) attributes = {0};
    for (uint32_t location = 0; location < stride / ATTRIBUTE_SIZE; location++) {
        VkFormat format = VK_FORMAT_UNDEFINED;
        for (uint32_t i = 0; i < ports->count; i++) {
            attribute_place place = place_of(&ports->items[i], &paths.items[i]);
            if (ports->items[i].built_in == SpvBuiltInMax && place.location == location)
                format = SM_MAX(format, attribute_format(ports->items[i].scalar, place.lane + 1));
        }
        if (!format)
            continue;
        if (!(sm_vk_format_features(job, format, true) & VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT))
            return sm_vk_unsupported(job, "the device lacks a vertex format for location %u",
                                     location);
        sm_list_push(
            job->arena, &attributes,
            (VkVertexInputAttributeDescription){location, 0, format, location * ATTRIBUTE_SIZE});
    }
    VkVertexInputBindingDescription *binding =
        sm_arena_new(job->arena, VkVertexInputBindingDescription, 1);
    binding->stride = stride;
    info->vertexBindingDescriptionCount = stride > 0;
    info->pVertexBindingDescriptions = binding;
    info->vertexAttributeDescriptionCount = attributes.count;
    info->pVertexAttributeDescriptions = attributes.items;
    return SM_VK_WITHIN(job, stride, "bytes for each vertex", maxVertexInputBindingStride);
}

bool sm_vk_bind_vertices(sm_vk_job *job)
{
    const sm_ports *ports = &job->interface->inputs;
    size_t stride = vertex_stride(job);
    sm_vk_buffer buffer;
    if (!stride)
        return true;
    if (!sm_vk_create_buffer(job, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, NULL, stride * SM_VERTEX_COUNT,
                             &buffer))
        return false;
    sm_vk_paths paths = sm_vk_paths_of_ports(job, ports);
    for (uint32_t i = 0; i < ports->count; i++) {
        const sm_port *port = &ports->items[i];
        const sm_stage_input *input = sm_find_stage_input(job->inputs, port);
        attribute_place place = place_of(port, &paths.items[i]);
        uint32_t width = sm_vk_widened(port->scalar).width;
        uint32_t offset = place.location * ATTRIBUTE_SIZE + place.lane * width / 8;
        for (uint32_t vertex = 0; input && vertex < SM_VERTEX_COUNT; vertex++)
            sm_write_bits(buffer.bytes + vertex * stride + offset, width,
                          sm_vk_widened_bits(input->values[vertex], port->scalar));
    }
    job->vk->CmdBindVertexBuffers(job->commands, 0, 1, &buffer.handle, &(VkDeviceSize){0});
    return true;
}
