/* An open Vulkan device, with all the shader features that it has, bar robustness. */
#ifndef SM_RUN_VULKAN_DEVICE_H
#define SM_RUN_VULKAN_DEVICE_H

#include "run/vulkan/api.h"
#include "run/vulkan/vulkan.h"

/* A feature of an extension that is not enabled is false. */
typedef struct {
    VkPhysicalDeviceFeatures core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
#define PLAIN(name, core)
#define FEATURED(name, core, type, tag) VkPhysicalDevice##type name;
#define RECENT(name, patch, number, ...) \
    struct {                             \
        VkStructureType sType;           \
        void *pNext;                     \
        VkBool32 __VA_ARGS__;            \
    } name;
#include "run/vulkan/extensions.def"

    struct {
#define PLAIN(name, ...) VkBool32 name;
#define FEATURED PLAIN
#define RECENT PLAIN
#include "run/vulkan/extensions.def"
    } extension;

    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceVulkan11Properties v11_properties;
    VkPhysicalDeviceVulkan12Properties v12_properties;
    VkPhysicalDeviceMeshShaderPropertiesEXT mesh;
    VkPhysicalDeviceAccelerationStructurePropertiesKHR acceleration;
} sm_vk_abilities;

typedef struct {
    sm_vk_functions vk;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice handle;
    uint32_t minor_version; /* of Vulkan, as far as we use it */
    uint32_t queue_family;
    bool draws, only_compiles;
    sm_vk_abilities has;
    VkPhysicalDeviceMemoryProperties memory;
    char description[1024];
    char complaint[2048]; /* the layers' first since this was last emptied */
    sm_arena arena;       /* for one shader at a time */
} sm_vk_device;

/* Sets variables in this process's environment, which is how the loader and drivers are told. */
sm_vk_device *sm_vk_open_device(const sm_vulkan_options *options, sm_error *error);
void sm_vk_close_device(sm_vk_device *device);

const char *sm_vk_result_name(VkResult result);

#endif
