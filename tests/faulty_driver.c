/* A Vulkan driver with a planted miscompilation: it hands the driver that REAL_DRIVER names each
 * shader with OpIAdd in place of OpIMul. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <spirv/unified1/spirv.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

typedef VkResult negotiator(uint32_t *version);
negotiator vk_icdNegotiateLoaderICDInterfaceVersion;
PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);

static PFN_vkGetDeviceProcAddr real_device_function;

static PFN_vkVoidFunction real_export(const char *name)
{
    union {
        void *object;
        PFN_vkVoidFunction function;
    } symbol = {dlsym(dlopen(getenv("REAL_DRIVER"), RTLD_NOW), name)};
    return symbol.function;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    VkShaderModuleCreateInfo spoilt = *info;
    uint32_t *words = malloc(info->codeSize);
    if (!words)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    spoilt.pCode = memcpy(words, info->pCode, info->codeSize);
    for (size_t at = 5; at < info->codeSize / 4; at += words[at] >> SpvWordCountShift)
        if ((words[at] & SpvOpCodeMask) == SpvOpIMul)
            words[at] ^= SpvOpIMul ^ SpvOpIAdd;
    VkResult result = ((PFN_vkCreateShaderModule)real_device_function(
        device, "vkCreateShaderModule"))(device, &spoilt, allocator, module);
    free(words);
    return result;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name)
{
    return strcmp(name, "vkCreateShaderModule") == 0 ? (PFN_vkVoidFunction)create_module
                                                     : real_device_function(device, name);
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    return ((negotiator *)real_export("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    PFN_vkVoidFunction real =
        ((PFN_vkGetInstanceProcAddr)real_export("vk_icdGetInstanceProcAddr"))(instance, name);
    if (!real || strcmp(name, "vkGetDeviceProcAddr") != 0)
        return real;
    real_device_function = (PFN_vkGetDeviceProcAddr)real;
    return (PFN_vkVoidFunction)device_function;
}
