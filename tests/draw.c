/* draw ICD JOBS.json [--validate]: draws points with fixed-function vertex fetch, which `run` does
 * not offer. Nothing is rasterised, so a shader reports through its storage buffers.
 *
 * JOBS.json is a list of draws. A missing number is 0, and a missing list is empty:
 *   {"shader": PATH, "entry_point": NAME, "constants": [WORD for SpecId 0, ...],
 *    "buffers": [{"set", "binding", "uniform": BOOL, "offset", "range", "words": [...]}],
 *    "vertex_buffers": [{"stride", "step": "vertex" or "instance", "words": [...],
 *                        "attributes": [{"location", "vk_format", "offset"}]}],
 *    "vertices" or "indices": [...], "instances", "first_vertex", "first_instance"}
 * Standard output gets a list with, for each draw, all the words of each of its "buffers". */
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "run/vulkan/job.h"

enum {
    MOST = 32 /* of sets, buffers and constants */
};

#define INFO(type) .sType = VK_STRUCTURE_TYPE_##type##_INFO
/* The commands that the product does not look up. */
#define COMMAND(job, name) \
    ((PFN_vk##name)(job)->vk->GetDeviceProcAddr((job)->device->handle, "vk" #name))

static void require(bool condition, const char *message)
{
    if (condition)
        return;
    fprintf(stderr, "draw: %s\n", message);
    exit(1);
}

static void check(const sm_vk_job *job, bool succeeded)
{
    require(succeeded, sm_text_string(&job->outcome->message));
}

#define CALL(job, ...) check(job, SM_VK_CALL(job, __VA_ARGS__))
#define CREATE(job, ...) check(job, SM_VK_CREATE(job, __VA_ARGS__))

static uint32_t number(const json_t *object, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

static uint32_t length(const json_t *object, const char *key)
{
    return (uint32_t)json_array_size(json_object_get(object, key));
}

static const json_t *item(const json_t *object, const char *key, uint32_t index)
{
    return json_array_get(json_object_get(object, key), index);
}

static const char *text(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static uint32_t *words_of(sm_vk_job *job, const json_t *object, const char *key)
{
    uint32_t *words = sm_arena_new(job->arena, uint32_t, length(object, key));
    for (uint32_t i = 0; i < length(object, key); i++)
        words[i] = (uint32_t)json_integer_value(item(object, key, i));
    return words;
}

static sm_vk_buffer upload(sm_vk_job *job, const json_t *object, const char *key,
                           VkBufferUsageFlags usage)
{
    sm_vk_buffer buffer;
    check(job, sm_vk_create_buffer(job, usage, words_of(job, object, key),
                                   sizeof(uint32_t) * length(object, key), &buffer));
    return buffer;
}

static VkDescriptorType descriptor_type(const json_t *buffer)
{
    return json_is_true(json_object_get(buffer, "uniform")) ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                            : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static void create_layout(sm_vk_job *job, const json_t *draw)
{
    for (uint32_t i = 0; i < length(draw, "buffers"); i++)
        job->set_count = SM_MAX(job->set_count, number(item(draw, "buffers", i), "set") + 1);
    require(job->set_count <= MOST, "a set is too high");
    job->set_layouts = sm_arena_new(job->arena, VkDescriptorSetLayout, job->set_count);
    for (uint32_t set = 0; set < job->set_count; set++) {
        VkDescriptorSetLayoutBinding bindings[MOST];
        VkDescriptorSetLayoutCreateInfo info = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE),
                                                .pBindings = bindings};
        for (uint32_t i = 0; i < length(draw, "buffers"); i++) {
            const json_t *buffer = item(draw, "buffers", i);
            if (number(buffer, "set") == set)
                bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                    number(buffer, "binding"), descriptor_type(buffer), 1,
                    VK_SHADER_STAGE_VERTEX_BIT, NULL};
        }
        CREATE(job, DescriptorSetLayout, &info, &job->set_layouts[set]);
    }
    VkPipelineLayoutCreateInfo info = {INFO(PIPELINE_LAYOUT_CREATE),
                                       .setLayoutCount = job->set_count,
                                       .pSetLayouts = job->set_layouts};
    CREATE(job, PipelineLayout, &info, &job->layout);
}

static VkPipelineVertexInputStateCreateInfo describe_fetch(sm_vk_job *job, const json_t *draw)
{
    SM_LIST(VkVertexInputBindingDescription) bindings = {0};
    SM_LIST(VkVertexInputAttributeDescription) attributes = {0};
    for (uint32_t i = 0; i < length(draw, "vertex_buffers"); i++) {
        const json_t *buffer = item(draw, "vertex_buffers", i);
        VkVertexInputRate rate = strcmp(text(buffer, "step"), "instance") == 0
                                     ? VK_VERTEX_INPUT_RATE_INSTANCE
                                     : VK_VERTEX_INPUT_RATE_VERTEX;
        sm_list_push(job->arena, &bindings,
                     (VkVertexInputBindingDescription){i, number(buffer, "stride"), rate});
        for (uint32_t j = 0; j < length(buffer, "attributes"); j++) {
            const json_t *given = item(buffer, "attributes", j);
            VkVertexInputAttributeDescription attribute = {number(given, "location"), i,
                                                           (VkFormat)number(given, "vk_format"),
                                                           number(given, "offset")};
            sm_list_push(job->arena, &attributes, attribute);
        }
    }
    return (VkPipelineVertexInputStateCreateInfo){
        INFO(PIPELINE_VERTEX_INPUT_STATE_CREATE),
        .vertexBindingDescriptionCount = bindings.count,
        .pVertexBindingDescriptions = bindings.items,
        .vertexAttributeDescriptionCount = attributes.count,
        .pVertexAttributeDescriptions = attributes.items,
    };
}

static VkShaderModule load_shader(sm_vk_job *job, const char *path)
{
    sm_bytes code = {0};
    sm_error error;
    require(sm_read_file(path, &code, &error), error.message);
    VkShaderModuleCreateInfo info = {INFO(SHADER_MODULE_CREATE), .codeSize = code.count,
                                     .pCode = (const void *)code.items};
    VkShaderModule shader;
    CREATE(job, ShaderModule, &info, &shader);
    sm_vector_free(&code);
    return shader;
}

static void create_pipeline(sm_vk_job *job, const json_t *draw)
{
    VkRenderPassCreateInfo pass = {INFO(RENDER_PASS_CREATE), .subpassCount = 1,
                                   .pSubpasses = &(VkSubpassDescription){0}};
    CREATE(job, RenderPass, &pass, &job->pass);

    VkSpecializationMapEntry entries[MOST];
    for (uint32_t i = 0; i < MOST; i++)
        entries[i] = (VkSpecializationMapEntry){i, 4 * i, 4};
    uint32_t count = length(draw, "constants");
    VkSpecializationInfo constants = {count, entries, sizeof(uint32_t) * count,
                                      words_of(job, draw, "constants")};
    VkPipelineShaderStageCreateInfo stage = {
        INFO(PIPELINE_SHADER_STAGE_CREATE),
        .stage = VK_SHADER_STAGE_VERTEX_BIT,
        .module = load_shader(job, text(draw, "shader")),
        .pName = text(draw, "entry_point"),
        .pSpecializationInfo = &constants,
    };
    VkPipelineVertexInputStateCreateInfo fetch = describe_fetch(job, draw);
    VkPipelineInputAssemblyStateCreateInfo points = {INFO(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE),
                                                     .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    VkPipelineRasterizationStateCreateInfo discard = {
        INFO(PIPELINE_RASTERIZATION_STATE_CREATE), .rasterizerDiscardEnable = true, .lineWidth = 1};
    VkGraphicsPipelineCreateInfo info = {
        INFO(GRAPHICS_PIPELINE_CREATE),
        .stageCount = 1,
        .pStages = &stage,
        .pVertexInputState = &fetch,
        .pInputAssemblyState = &points,
        .pRasterizationState = &discard,
        .layout = job->layout,
        .renderPass = job->pass,
    };
    check(job, SM_VK_MAKE(job, Pipeline, &job->pipeline, CreateGraphicsPipelines, VK_NULL_HANDLE, 1,
                          &info));
}

static void bind_buffers(sm_vk_job *job, const json_t *draw, sm_vk_buffer *buffers)
{
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MOST},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST}};
    VkDescriptorPoolCreateInfo pool = {INFO(DESCRIPTOR_POOL_CREATE), .maxSets = job->set_count,
                                       .poolSizeCount = SM_COUNT_OF(sizes), .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {INFO(DESCRIPTOR_SET_ALLOCATE),
                                        .descriptorSetCount = job->set_count,
                                        .pSetLayouts = job->set_layouts};
    VkDescriptorSet sets[MOST];
    CREATE(job, DescriptorPool, &pool, &info.descriptorPool);
    CALL(job, AllocateDescriptorSets, job->device->handle, &info, sets);
    for (uint32_t i = 0; i < length(draw, "buffers"); i++) {
        const json_t *buffer = item(draw, "buffers", i);
        buffers[i] =
            upload(job, buffer, "words",
                   VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
        VkDeviceSize range = number(buffer, "range");
        VkDescriptorBufferInfo part = {buffers[i].handle, number(buffer, "offset"),
                                       range ? range : VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = sets[number(buffer, "set")],
            .dstBinding = number(buffer, "binding"),
            .descriptorCount = 1,
            .descriptorType = descriptor_type(buffer),
            .pBufferInfo = &part,
        };
        job->vk->UpdateDescriptorSets(job->device->handle, 1, &write, 0, NULL);
    }
    job->vk->CmdBindDescriptorSets(job->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, job->layout, 0,
                                   job->set_count, sets, 0, NULL);
}

static void record_draw(sm_vk_job *job, const json_t *draw)
{
    for (uint32_t i = 0; i < length(draw, "vertex_buffers"); i++) {
        sm_vk_buffer buffer = upload(job, item(draw, "vertex_buffers", i), "words",
                                     VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
        job->vk->CmdBindVertexBuffers(job->commands, i, 1, &buffer.handle, &(VkDeviceSize){0});
    }
    check(job, sm_vk_begin_pass(job, job->pass, NULL, 0, (VkExtent2D){1, 1}));
    job->vk->CmdBindPipeline(job->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, job->pipeline);
    uint32_t instances = number(draw, "instances"), first_vertex = number(draw, "first_vertex");
    uint32_t first_instance = number(draw, "first_instance");
    if (length(draw, "indices")) {
        PFN_vkCmdBindIndexBuffer bind_indices = COMMAND(job, CmdBindIndexBuffer);
        PFN_vkCmdDrawIndexed draw_indexed = COMMAND(job, CmdDrawIndexed);
        sm_vk_buffer indices = upload(job, draw, "indices", VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
        bind_indices(job->commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
        draw_indexed(job->commands, length(draw, "indices"), instances, 0, (int32_t)first_vertex,
                     first_instance);
    } else {
        job->vk->CmdDraw(job->commands, number(draw, "vertices"), instances, first_vertex,
                         first_instance);
    }
    job->vk->CmdEndRenderPass(job->commands);
    sm_vk_record_barrier(job);
}

static void submit_draw(sm_vk_job *job, const json_t *draw, sm_vk_buffer *buffers)
{
    VkDevice device = job->device->handle;
    VkCommandPoolCreateInfo pool = {INFO(COMMAND_POOL_CREATE),
                                    .queueFamilyIndex = job->device->queue_family};
    VkCommandBufferAllocateInfo commands = {INFO(COMMAND_BUFFER_ALLOCATE), .commandBufferCount = 1};
    CREATE(job, CommandPool, &pool, &commands.commandPool);
    CALL(job, AllocateCommandBuffers, device, &commands, &job->commands);
    CALL(job, BeginCommandBuffer, job->commands,
         &(VkCommandBufferBeginInfo){INFO(COMMAND_BUFFER_BEGIN)});
    bind_buffers(job, draw, buffers);
    record_draw(job, draw);
    CALL(job, EndCommandBuffer, job->commands);

    VkQueue queue;
    VkFence fence;
    VkSubmitInfo submit = {INFO(SUBMIT), .commandBufferCount = 1,
                           .pCommandBuffers = &job->commands};
    job->vk->GetDeviceQueue(device, job->device->queue_family, 0, &queue);
    CREATE(job, Fence, &(VkFenceCreateInfo){INFO(FENCE_CREATE)}, &fence);
    CALL(job, QueueSubmit, queue, 1, &submit, fence);
    CALL(job, WaitForFences, device, 1, &fence, VK_TRUE, UINT64_MAX);
}

static json_t *run_draw(sm_vk_device *device, const json_t *draw)
{
    sm_device_outcome outcome = {0};
    sm_vk_job job = {device, &device->vk, &device->has, &device->arena, .outcome = &outcome};
    sm_vk_buffer *buffers = sm_arena_new(job.arena, sm_vk_buffer, MOST);
    uint32_t count = length(draw, "buffers");
    require(count <= MOST && length(draw, "constants") <= MOST, "a list is too long");
    create_layout(&job, draw);
    create_pipeline(&job, draw);
    submit_draw(&job, draw, buffers);

    json_t *contents = json_array();
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *mapped = (const void *)buffers[i].bytes;
        json_t *words = json_array();
        for (uint32_t j = 0; j < length(item(draw, "buffers", i), "words"); j++)
            json_array_append_new(words, json_integer(mapped[j]));
        json_array_append_new(contents, words);
    }
#define DESTROY(Type)                                   \
    for (uint32_t i = 0; i < job.owned.Type.count; i++) \
        job.vk->Destroy##Type(device->handle, job.owned.Type.items[i], NULL);
    SM_VK_OBJECTS(DESTROY)
    for (uint32_t i = 0; i < job.owned.DeviceMemory.count; i++)
        job.vk->FreeMemory(device->handle, job.owned.DeviceMemory.items[i], NULL);
    return contents;
}

int main(int argc, char **argv)
{
    bool validate = argc == 4 && strcmp(argv[3], "--validate") == 0;
    require(argc == 3 || validate, "usage: draw ICD JOBS.json [--validate]");
    json_error_t syntax;
    json_t *draws = json_load_file(argv[2], 0, &syntax), *results = json_array();
    require(draws, syntax.text);
    sm_error error;
    sm_vk_device *device =
        sm_vk_open_device(&(sm_vulkan_options){.icd = argv[1], .validate = validate}, &error);
    require(device, error.message);
    for (size_t i = 0; i < json_array_size(draws); i++)
        json_array_append_new(results, run_draw(device, json_array_get(draws, i)));
    sm_vk_close_device(device);
    require(json_dumpf(results, stdout, JSON_COMPACT) == 0, "cannot write the results");
    json_decref(results);
    json_decref(draws);
    return 0;
}
