/* The steps from a module to its result. */
#include <string.h>

#include "run/vulkan/job.h"

bool sm_vk_succeeded(sm_vk_job *job, VkResult result, const char *function)
{
    if (job->device->complaint[0])
        sm_vk_conclude(job->outcome, SM_DEVICE_MISUSED, "%s", job->device->complaint);
    else if (result != VK_SUCCESS)
        sm_vk_conclude(job->outcome,
                       result == VK_ERROR_DEVICE_LOST ? SM_DEVICE_LOST : SM_DEVICE_ERROR,
                       "%s gave %s", function, sm_vk_result_name(result));
    else
        return true;
    return false;
}

static bool begin_commands(sm_vk_job *job)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = job->device->queue_family};
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return SM_VK_CREATE(job, CommandPool, &pool, &buffer.commandPool) &&
           SM_VK_CALL(job, AllocateCommandBuffers, job->device->handle, &buffer, &job->commands) &&
           SM_VK_CALL(job, BeginCommandBuffer, job->commands, &begin);
}

static bool create_targets(sm_vk_job *job, VkImageView *views)
{
    for (uint32_t i = 0; i < job->attachments.count; i++) {
        const sm_vk_attachment *attachment = &job->attachments.items[i];
        sm_part *part = attachment->part;
        views[i] = attachment->view;
        if (!part)
            continue;
        bool is_depth = part->kind == SM_PART_DEPTH;
        sm_vk_image_plan plan = {
            part->image,
            VK_IMAGE_VIEW_TYPE_2D,
            is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                     : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
            .is_depth = is_depth,
            .texels = part->bytes.items,
        };
        plan.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
        sm_vk_image image;
        if (!sm_vk_create_image(job, plan, &image) || !sm_vk_read_image_back(job, &image, part))
            return false;
        views[i] = image.view;
    }
    return true;
}

static bool record_draw(sm_vk_job *job)
{
    VkImageView *views = sm_arena_new(job->arena, VkImageView, job->attachments.count);
    bool is_vertex = job->interface->stage == SpvExecutionModelVertex;
    if (!sm_vk_bind_resources(job, VK_PIPELINE_BIND_POINT_GRAPHICS) ||
        !(is_vertex ? sm_vk_bind_vertices(job) : create_targets(job, views)))
        return false;
    sm_vk_record_barrier(job);
    if (!sm_vk_begin_pass(job, job->pass, views, job->attachments.count,
                          (VkExtent2D){job->inputs->width, job->inputs->height}))
        return false;
    job->vk->CmdBindPipeline(job->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, job->pipeline);
    job->vk->CmdDraw(job->commands, is_vertex ? SM_VERTEX_COUNT : 3, 1, 0, 0);
    job->vk->CmdEndRenderPass(job->commands);
    return true;
}

static bool record_dispatch(sm_vk_job *job)
{
    if (!sm_vk_bind_resources(job, VK_PIPELINE_BIND_POINT_COMPUTE))
        return false;
    sm_vk_record_barrier(job);
    const uint32_t *groups = job->inputs->groups;
    job->vk->CmdBindPipeline(job->commands, VK_PIPELINE_BIND_POINT_COMPUTE, job->pipeline);
    job->vk->CmdDispatch(job->commands, groups[0], groups[1], groups[2]);
    return true;
}

static bool submit_and_wait(sm_vk_job *job)
{
    VkDevice device = job->device->handle;
    VkQueue queue;
    job->vk->GetDeviceQueue(device, job->device->queue_family, 0, &queue);
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &job->commands};
    VkFence fence;
    return SM_VK_CALL(job, EndCommandBuffer, job->commands) &&
           SM_VK_CREATE(job, Fence, &info, &fence) &&
           SM_VK_CALL(job, QueueSubmit, queue, 1, &submit, fence) &&
           SM_VK_CALL(job, WaitForFences, device, 1, &fence, VK_TRUE, UINT64_MAX);
}

static bool run(sm_vk_job *job)
{
    bool computes = job->interface->stage == SpvExecutionModelGLCompute;
    if (!begin_commands(job) || !(computes ? record_dispatch(job) : record_draw(job)))
        return false;
    sm_vk_record_readbacks(job);
    if (!submit_and_wait(job))
        return false;
    for (uint32_t i = 0; i < job->readbacks.count; i++) {
        const sm_vk_readback *readback = &job->readbacks.items[i];
        memcpy(readback->part->bytes.items, readback->buffer.bytes, readback->part->bytes.count);
    }
    if (job->captured.bytes)
        sm_vk_take_captured(job);
    return true;
}

static void release(sm_vk_job *job)
{
    VkDevice device = job->device->handle;
#define DESTROY(Type)                                    \
    for (uint32_t i = 0; i < job->owned.Type.count; i++) \
        job->vk->Destroy##Type(device, job->owned.Type.items[i], NULL);
    SM_VK_OBJECTS(DESTROY)
#undef DESTROY
    for (uint32_t i = 0; i < job->owned.DeviceMemory.count; i++)
        job->vk->FreeMemory(device, job->owned.DeviceMemory.items[i], NULL);
}

void sm_vk_execute(sm_vk_device *device, const sm_launch *launch, sm_result *result,
                   sm_device_outcome *outcome)
{
    sm_result unread = {0};
    sm_vk_job job = {
        .device = device,
        .vk = &device->vk,
        .has = &device->has,
        .arena = &device->arena,
        .m = launch->module,
        .interface = &launch->interface,
        .inputs = launch->inputs,
        .runs = result,
        .result = result ? result : &unread,
        .outcome = outcome,
    };
    sm_arena_reset(job.arena);
    device->complaint[0] = '\0';
    outcome->ending = SM_DEVICE_DONE;
    outcome->message.count = 0;
    if (result || launch->interface.stage == SpvExecutionModelFragment)
        sm_start_result(job.result, launch);

    bool done = sm_vk_check_features(&job) && sm_vk_check_limits(&job) &&
                sm_vk_create_layout(&job) && sm_vk_create_pipeline(&job) && (!result || run(&job));
    release(&job);
    if (done)
        sm_vk_succeeded(&job, VK_SUCCESS, "");
    sm_result_free(&unread);
}
