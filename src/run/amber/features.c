/* What an AmberScript asks of the device. */
#include <string.h>

#include "ir/operands.h"
#include "run/amber/writer.h"

/* `group` is "core", a version ("v12"), or an extension. `feature` may be NULL. */
typedef struct {
    const char *group, *feature;
} need;

/* clang-format off */
#define NOTHING {NULL, NULL}
#define FEATURE(group, name) {#group, #name}
#define EXTENDED(name) {#name, NULL}
#define SUBGROUP_OPERATION(bit) NOTHING

static const struct {
    uint32_t capability; /* SpvCapabilityMax for an extension */
    const char *name;
    need need;
} rows[] = {
#define CAPABILITY(number, name, ...) {number, name, __VA_ARGS__},
#define EXTENSION(name, ...) {SpvCapabilityMax, "SPV_" #name, __VA_ARGS__},
#include "run/vulkan/needs.def"
};
/* clang-format on */

/* Those that Amber knows besides the core ones. */
static const char *const known_features[] = {
    "BufferDeviceAddressFeatures.bufferDeviceAddress",
    "Float16Int8Features.shaderFloat16",
    "Float16Int8Features.shaderInt8",
    "Storage16BitFeatures.storageBuffer16BitAccess",
    "Storage16BitFeatures.storageInputOutput16",
    "Storage16BitFeatures.storagePushConstant16",
    "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess",
    "Storage8BitFeatures.storageBuffer8BitAccess",
    "Storage8BitFeatures.storagePushConstant8",
    "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess",
    "VariablePointerFeatures.variablePointers",
    "VariablePointerFeatures.variablePointersStorageBuffer",
    "VulkanMemoryModelFeatures.vulkanMemoryModel",
    "VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope",
    "ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory",
};

static void add_once(sm_text *lines, const char *start, const char *name)
{
    sm_text line = {0};
    sm_text_format(&line, "%s%s\n", start, name);
    if (!strstr(sm_text_string(lines), line.items))
        sm_text_add(lines, line.items);
    sm_vector_free(&line);
}

static void request(sm_text *lines, need n)
{
    if (!n.group || sm_ends_with(n.group, "_properties"))
        return;
    if (strcmp(n.group, "core") == 0) {
        add_once(lines, "DEVICE_FEATURE ", n.feature);
        return;
    }
    if (n.group[0] != 'v')
        add_once(lines, "DEVICE_EXTENSION VK_", n.group);
    if (!n.feature)
        return;
    for (size_t i = 0; i < SM_COUNT_OF(known_features); i++)
        if (strcmp(strchr(known_features[i], '.') + 1, n.feature) == 0) {
            add_once(lines, "DEVICE_FEATURE ", known_features[i]);
            return;
        }
    add_once(lines, "# Amber cannot enable this feature, which the shader needs: ", n.feature);
}

static need need_of(uint32_t capability, const char *extension)
{
    for (size_t i = 0; i < SM_COUNT_OF(rows); i++)
        if (rows[i].capability == capability && (!extension || !strcmp(rows[i].name, extension)))
            return rows[i].need;
    return (need)NOTHING;
}

void sm_amber_request_features(const sm_launch *launch, sm_text *script)
{
    const sm_module *m = launch->module;
    const sm_interface *interface = &launch->interface;
    sm_text lines = {0};
    sm_for_children(inst, m, sm_at(m, SM_CAPABILITIES))
        request(&lines, need_of(sm_arg(m, inst, 0), NULL));
    sm_for_children(inst, m, sm_at(m, SM_EXTENSIONS))
        request(&lines, need_of(SpvCapabilityMax, sm_string_arg(m, inst, 0)));
    sm_for_children(inst, m, sm_at(m, SM_EXECUTION_MODES))
        if (sm_arg(m, inst, 1) == SpvExecutionModeLocalSizeId)
            request(&lines, (need)FEATURE(KHR_maintenance4, maintenance4));
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS))
        if (inst->op == SpvOpVariable && sm_arg(m, inst, 0) == SpvStorageClassWorkgroup &&
            inst->arg_count > 1)
            request(&lines, (need)FEATURE(KHR_zero_initialize_workgroup_memory,
                                          shaderZeroInitializeWorkgroupMemory));
    if (interface->stage == SpvExecutionModelVertex)
        request(&lines, (need)FEATURE(core, vertexPipelineStoresAndAtomics));
    for (uint32_t i = 0; i < interface->resources.count; i++)
        if (interface->stage == SpvExecutionModelFragment && interface->resources.items[i].writable)
            request(&lines, (need)FEATURE(core, fragmentStoresAndAtomics));
    sm_text_add(script, sm_text_string(&lines));
    sm_vector_free(&lines);
}
