/* The Vulkan functions that we call, which are looked up at run time. */
#ifndef SM_RUN_VULKAN_API_H
#define SM_RUN_VULKAN_API_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* clang-format off */

/* Each has a vkCreate and a vkDestroy, and may use those after it. */
#define SM_VK_OBJECTS(X)                                                                   \
    X(Pipeline) X(ShaderModule) X(DescriptorPool) X(PipelineLayout) X(DescriptorSetLayout) \
    X(Framebuffer) X(RenderPass) X(Sampler) X(ImageView) X(Image) X(BufferView) X(Buffer)  \
    X(CommandPool) X(Fence)

#define SM_VK_GLOBAL_FUNCTIONS(X) X(CreateInstance) X(EnumerateInstanceLayerProperties)

#define SM_VK_INSTANCE_FUNCTIONS(X)                                                              \
    X(DestroyInstance) X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT)          \
    X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties)                            \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) \
    X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceMemoryProperties)               \
    X(GetPhysicalDeviceFormatProperties2) X(GetPhysicalDeviceImageFormatProperties)              \
    X(CreateDevice) X(DestroyDevice) X(GetDeviceProcAddr)

#define SM_VK_DEVICE_FUNCTIONS(X)                                                               \
    X(CreateComputePipelines) X(CreateGraphicsPipelines) X(CreateRayTracingPipelinesKHR)        \
    X(DestroyPipeline) X(CreateShaderModule) X(DestroyShaderModule) X(CreateDescriptorPool)     \
    X(DestroyDescriptorPool) X(CreatePipelineLayout) X(DestroyPipelineLayout)                   \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateFramebuffer)             \
    X(DestroyFramebuffer) X(CreateRenderPass) X(DestroyRenderPass) X(CreateSampler)             \
    X(DestroySampler) X(CreateImageView) X(DestroyImageView) X(CreateImage) X(DestroyImage)     \
    X(CreateBufferView) X(DestroyBufferView) X(CreateBuffer) X(DestroyBuffer)                   \
    X(CreateCommandPool) X(DestroyCommandPool) X(CreateFence) X(DestroyFence)                   \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) X(BindBufferMemory) X(BindImageMemory)         \
    X(GetBufferMemoryRequirements) X(GetImageMemoryRequirements)                                \
    X(GetDescriptorSetLayoutSupport) X(AllocateDescriptorSets) X(UpdateDescriptorSets)          \
    X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) X(GetDeviceQueue)       \
    X(QueueSubmit) X(WaitForFences) X(CmdPipelineBarrier) X(CmdCopyBufferToImage)               \
    X(CmdCopyImageToBuffer) X(CmdBeginRenderPass) X(CmdEndRenderPass) X(CmdClearAttachments)    \
    X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdBindVertexBuffers) X(CmdPushConstants)     \
    X(CmdDispatch) X(CmdDraw)

typedef struct {
#define SM_VK_POINTER(name) PFN_vk##name name;
    SM_VK_GLOBAL_FUNCTIONS(SM_VK_POINTER)
    SM_VK_INSTANCE_FUNCTIONS(SM_VK_POINTER)
    SM_VK_DEVICE_FUNCTIONS(SM_VK_POINTER)
#undef SM_VK_POINTER
} sm_vk_functions;

/* clang-format on */

#endif
