#include "run/vulkan/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"

#define LOADER "libvulkan.so.1"
#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"

enum {
    OLDEST_MINOR_VERSION = 2,
    NEWEST_MINOR_VERSION = 3,
    MOST_LISTED = 64, /* of devices, layers and queue families */
};

const char *sm_vk_result_name(VkResult result)
{
    switch (result) {
#define NAME(result) \
    case result:     \
        return #result
        NAME(VK_ERROR_OUT_OF_HOST_MEMORY);
        NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        NAME(VK_ERROR_INITIALIZATION_FAILED);
        NAME(VK_ERROR_DEVICE_LOST);
        NAME(VK_ERROR_MEMORY_MAP_FAILED);
        NAME(VK_ERROR_LAYER_NOT_PRESENT);
        NAME(VK_ERROR_EXTENSION_NOT_PRESENT);
        NAME(VK_ERROR_FEATURE_NOT_PRESENT);
        NAME(VK_ERROR_INCOMPATIBLE_DRIVER);
        NAME(VK_ERROR_TOO_MANY_OBJECTS);
        NAME(VK_ERROR_FORMAT_NOT_SUPPORTED);
        NAME(VK_ERROR_OUT_OF_POOL_MEMORY);
        NAME(VK_ERROR_INVALID_SHADER_NV);
        NAME(VK_ERROR_VALIDATION_FAILED_EXT);
        NAME(VK_ERROR_UNKNOWN);
#undef NAME
    default:
        return "an unexpected result";
    }
}

static bool set_environment(sm_arena *arena, const char *icd, sm_error *error)
{
    /* A cache would hide the compiler from us, and fill the disk with variants. */
    static const char *const settings[][2] = {
        {"MESA_SHADER_CACHE_DISABLE", "true"},     {"VK_ENABLE_PIPELINE_CACHE", "false"},
        {"ANV_ENABLE_PIPELINE_CACHE", "false"},    {"__GL_SHADER_DISK_CACHE", "0"},
        {"AMD_VK_USE_PIPELINE_CACHE", "0"},        {"NODEVICE_SELECT", "1"},
        {"VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], true);
    setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~", false);
    const char *radv = getenv("RADV_DEBUG");
    if (!radv || !strstr(radv, "nocache"))
        setenv("RADV_DEBUG", sm_arena_format(arena, "nocache,%s", radv ? radv : ""), true);
    if (!icd)
        return true;

    char *path = realpath(icd, NULL);
    if (!path)
        return sm_fail_system(error, "%s", icd);
    /* The loader would search a folder, and split the path at a colon. */
    bool ok = !sm_is_directory(path) && !strchr(path, ':');
    setenv("VK_DRIVER_FILES", path, true);
    setenv("VK_ICD_FILENAMES", path, true);
    unsetenv("VK_ADD_DRIVER_FILES");
    free(path);
    return ok ||
           sm_fail_input(error, "%s: expected a driver's JSON file, with no ':' in its path", icd);
}

/* Has the layers skip the call, so that the driver is not blamed for it. */
static VKAPI_ATTR VkBool32 VKAPI_CALL note_complaint(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)severity, (void)type;
    sm_vk_device *d = context;
    if (d->complaint[0])
        return VK_TRUE;
    const char *id = data->pMessageIdName;
    snprintf(d->complaint, sizeof d->complaint, "%s: %s", id ? id : "", data->pMessage);
    for (char *line_end; (line_end = strchr(d->complaint, '\n'));)
        *line_end = ' ';
    return VK_TRUE;
}

/* The patch of Vulkan that the validation layers know; 0 if they are missing. */
static uint32_t patch_of_layers(const sm_vk_device *d)
{
    VkLayerProperties layers[MOST_LISTED];
    uint32_t count = MOST_LISTED;
    if (d->vk.EnumerateInstanceLayerProperties(&count, layers) < 0)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(layers[i].layerName, VALIDATION_LAYER) == 0)
            return VK_API_VERSION_PATCH(layers[i].specVersion);
    return 0;
}

static VkResult create_instance(sm_vk_device *d, bool validate)
{
    VkValidationFeaturesEXT checks = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            &(VkValidationFeatureEnableEXT){
                VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
        .disabledValidationFeatureCount = 1,
        .pDisabledValidationFeatures =
            &(VkValidationFeatureDisableEXT){
                VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT},
    };
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "spvmorph",
        .apiVersion = VK_MAKE_API_VERSION(0, 1, NEWEST_MINOR_VERSION, 0),
    };
    const char *layer = VALIDATION_LAYER;
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &checks : NULL,
        .pApplicationInfo = &application,
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = &layer,
        .enabledExtensionCount = validate ? SM_COUNT_OF(extensions) : 0,
        .ppEnabledExtensionNames = extensions,
    };
    return d->vk.CreateInstance(&info, NULL, &d->instance);
}

static bool fail_without_driver(const char *icd, const char *cause, sm_error *error)
{
    if (icd)
        return sm_fail_input(error, "%s: not a Vulkan driver that works here (%s)", icd, cause);
    return sm_fail(error, SM_ERROR_SYSTEM,
                   "no Vulkan driver works here (%s); install one, such as mesa-vulkan-drivers",
                   cause);
}

static bool open_instance(sm_vk_device *d, const sm_vulkan_options *options, sm_error *error)
{
    /* Never closed: drivers leave threads and exit handlers behind. */
    void *loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
    PFN_vkGetInstanceProcAddr find = NULL;
    if (loader)
        *(void **)&find = dlsym(loader, "vkGetInstanceProcAddr");
    if (!find)
        return sm_fail(error, SM_ERROR_SYSTEM, "cannot load the Vulkan loader (libvulkan1): %s",
                       dlerror());
#define FIND(name) d->vk.name = (PFN_vk##name)find(d->instance, "vk" #name);
    SM_VK_GLOBAL_FUNCTIONS(FIND)
    if (options->validate && !patch_of_layers(d))
        return sm_fail(error, SM_ERROR_SYSTEM,
                       "the validation layers (vulkan-validationlayers) are not installed");
    VkResult result = create_instance(d, options->validate);
    if (result != VK_SUCCESS) {
        d->instance = VK_NULL_HANDLE;
        return fail_without_driver(options->icd, sm_vk_result_name(result), error);
    }
    SM_VK_INSTANCE_FUNCTIONS(FIND)
#undef FIND

    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = note_complaint,
        .pUserData = d,
    };
    if (options->validate)
        result = d->vk.CreateDebugUtilsMessengerEXT(d->instance, &info, NULL, &d->messenger);
    return result == VK_SUCCESS ||
           sm_fail(error, SM_ERROR_SYSTEM, "cannot hear the layers: %s", sm_vk_result_name(result));
}

static bool is_wanted(const char *wanted, uint32_t index, const char *name)
{
    if (!wanted)
        return true;
    /* A longer number is taken for a model's. */
    bool is_index = strlen(wanted) <= 2 && !wanted[strspn(wanted, "0123456789")];
    return is_index ? strtoul(wanted, NULL, 10) == index : strcasestr(name, wanted) != NULL;
}

static bool choose_device(sm_vk_device *d, const sm_vulkan_options *options, sm_error *error)
{
    VkPhysicalDevice devices[MOST_LISTED];
    uint32_t count = MOST_LISTED;
    if (d->vk.EnumeratePhysicalDevices(d->instance, &count, devices) < 0 || !count)
        return fail_without_driver(options->icd, "it finds no device", error);

    const char *list = "";
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties found;
        d->vk.GetPhysicalDeviceProperties(devices[i], &found);
        list = sm_arena_format(&d->arena, "%s%s%u: %s", list, i ? "; " : "", i, found.deviceName);
        if (!is_wanted(options->device, i, found.deviceName))
            continue;
        d->physical = devices[i];
        d->minor_version = SM_MIN(VK_API_VERSION_MINOR(found.apiVersion), NEWEST_MINOR_VERSION);
        return d->minor_version >= OLDEST_MINOR_VERSION ||
               sm_fail(error, SM_ERROR_SYSTEM, "%s has Vulkan 1.%u, and 1.%u is needed",
                       found.deviceName, d->minor_version, OLDEST_MINOR_VERSION);
    }
    return sm_fail_input(error, "no Vulkan device is '%s'; there are %s", options->device, list);
}

/* A family that draws as well as computes, if there is one. */
static bool choose_queue(sm_vk_device *d, sm_error *error)
{
    VkQueueFamilyProperties families[MOST_LISTED];
    uint32_t count = MOST_LISTED;
    d->vk.GetPhysicalDeviceQueueFamilyProperties(d->physical, &count, families);
    bool found = false;
    for (uint32_t i = 0; i < count && !d->draws; i++) {
        if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT))
            continue;
        found = true;
        d->queue_family = i;
        d->draws = families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT;
    }
    return found || sm_fail(error, SM_ERROR_SYSTEM, "the device has no queue that runs shaders");
}

static void chain(void *head, void *added, uint32_t type)
{
    VkBaseOutStructure first, next;
    memcpy(&first, head, sizeof first);
    next = (VkBaseOutStructure){(VkStructureType)type, first.pNext};
    first.pNext = added;
    memcpy(added, &next, sizeof next);
    memcpy(head, &first, sizeof first);
}

typedef struct {
    const char *name;
    uint32_t core, patch, structure_type;
    size_t flag, features; /* offsets in sm_vk_abilities */
} extension;

#define AT(member) offsetof(sm_vk_abilities, member)
static const extension extensions[] = {
#define PLAIN(name, core) {"VK_" #name, core, 0, 0, AT(extension.name), 0},
#define FEATURED(name, core, type, tag) \
    {"VK_" #name, core, 0, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag, AT(extension.name), AT(name)},
#define RECENT(name, patch, number, ...) \
    {"VK_" #name, 0, patch, 1000000000 + 1000 * (number - 1), AT(extension.name), AT(name)},
#include "run/vulkan/extensions.def"
};

/* Gives how many names it has put in `enabled`. */
static uint32_t choose_extensions(sm_vk_device *d, uint32_t newest_patch,
                                  VkPhysicalDeviceFeatures2 *features, const char **enabled)
{
    uint32_t count = 0, enabled_count = 0;
    d->vk.EnumerateDeviceExtensionProperties(d->physical, NULL, &count, NULL);
    VkExtensionProperties *offered = sm_arena_new(&d->arena, VkExtensionProperties, count);
    d->vk.EnumerateDeviceExtensionProperties(d->physical, NULL, &count, offered);
    for (const extension *e = extensions; e < extensions + SM_COUNT_OF(extensions); e++) {
        bool listed = false;
        for (uint32_t i = 0; i < count && e->patch <= newest_patch; i++)
            listed |= strcmp(offered[i].extensionName, e->name) == 0;
        if (listed)
            enabled[enabled_count++] = e->name;
        else if (!e->core || e->core > d->minor_version)
            continue;
        *(VkBool32 *)((char *)&d->has + e->flag) = VK_TRUE;
        if (e->structure_type)
            chain(features, (char *)&d->has + e->features, e->structure_type);
    }
    return enabled_count;
}

static void read_properties(sm_vk_device *d)
{
    sm_vk_abilities *has = &d->has;
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    chain(&all, &has->v11_properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    chain(&all, &has->v12_properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    if (has->extension.EXT_mesh_shader)
        chain(&all, &has->mesh, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT);
    if (has->extension.KHR_acceleration_structure)
        chain(&all, &has->acceleration,
              VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR);
    d->vk.GetPhysicalDeviceProperties2(d->physical, &all);
    d->vk.GetPhysicalDeviceMemoryProperties(d->physical, &d->memory);
    has->limits = all.properties.limits;

    uint32_t version = all.properties.apiVersion;
    snprintf(d->description, sizeof d->description, "%s, %s %s, Vulkan 1.%u.%u",
             all.properties.deviceName, has->v12_properties.driverName,
             has->v12_properties.driverInfo, VK_API_VERSION_MINOR(version),
             VK_API_VERSION_PATCH(version));
    d->only_compiles =
        has->v12_properties.driverID == VK_DRIVER_ID_MESA_RADV && getenv("RADV_FORCE_FAMILY");
}

/* Robustness changes the code that is compiled, and the rest cost without serving any shader. */
static void drop_unwanted_features(VkPhysicalDeviceFeatures *core, sm_vk_abilities *has)
{
    core->robustBufferAccess = VK_FALSE;
    has->v11.protectedMemory = VK_FALSE;
    has->v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
    has->v12.bufferDeviceAddressMultiDevice = VK_FALSE;
    has->KHR_acceleration_structure.accelerationStructureCaptureReplay = VK_FALSE;
    has->KHR_ray_tracing_pipeline.rayTracingPipelineShaderGroupHandleCaptureReplay = VK_FALSE;
    has->KHR_ray_tracing_pipeline.rayTracingPipelineShaderGroupHandleCaptureReplayMixed = VK_FALSE;
}

static bool create_device(sm_vk_device *d, bool validate, sm_error *error)
{
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    chain(&features, &d->has.v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    chain(&features, &d->has.v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    /* The layers refuse extensions that are newer than they are. */
    uint32_t newest_patch = validate ? patch_of_layers(d) : UINT32_MAX;
    const char *enabled[SM_COUNT_OF(extensions)];
    uint32_t enabled_count = choose_extensions(d, newest_patch, &features, enabled);
    d->vk.GetPhysicalDeviceFeatures2(d->physical, &features);
    drop_unwanted_features(&features.features, &d->has);
    d->has.core = features.features;
    read_properties(d);

    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = d->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = enabled_count,
        .ppEnabledExtensionNames = enabled,
    };
    VkDevice handle;
    VkResult result = d->vk.CreateDevice(d->physical, &info, NULL, &handle);
    if (result == VK_SUCCESS)
        d->handle = handle;
    if (result != VK_SUCCESS || d->complaint[0])
        return sm_fail(error, SM_ERROR_SYSTEM, "cannot open %s: %s", d->description,
                       d->complaint[0] ? d->complaint : sm_vk_result_name(result));
#define FIND(name) d->vk.name = (PFN_vk##name)d->vk.GetDeviceProcAddr(d->handle, "vk" #name);
    SM_VK_DEVICE_FUNCTIONS(FIND)
#undef FIND
    return true;
}

sm_vk_device *sm_vk_open_device(const sm_vulkan_options *options, sm_error *error)
{
    sm_vk_device *d = sm_allocate(sizeof *d);
    if (set_environment(&d->arena, options->icd, error) && open_instance(d, options, error) &&
        choose_device(d, options, error) && choose_queue(d, error) &&
        create_device(d, options->validate, error))
        return d;
    sm_vk_close_device(d);
    return NULL;
}

void sm_vk_close_device(sm_vk_device *device)
{
    if (!device)
        return;
    if (device->handle)
        device->vk.DestroyDevice(device->handle, NULL);
    if (device->messenger)
        device->vk.DestroyDebugUtilsMessengerEXT(device->instance, device->messenger, NULL);
    if (device->instance)
        device->vk.DestroyInstance(device->instance, NULL);
    sm_arena_free(&device->arena);
    free(device);
}
