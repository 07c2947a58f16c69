/* Whether the device has the features that a module needs. */
#include <string.h>

#include "ir/binary.h"
#include "ir/features.h"
#include "ir/operands.h"
#include "ir/types.h"
#include "run/vulkan/job.h"
#include "tools/environment.h"

/* Met if the word at `offset` in sm_vk_abilities has a bit of `mask`, or there is no mask. */
typedef struct {
    const char *name;
    uint32_t offset, mask;
} need;

/* clang-format off */
#define AT(member) offsetof(sm_vk_abilities, member)
#define NOTHING {NULL, 0, 0}
#define FEATURE(group, name) {#name, AT(group.name), VK_TRUE}
#define EXTENDED(name) {"VK_" #name, AT(extension.name), VK_TRUE}
#define SUBGROUP_OPERATION(bit) \
    {"VK_SUBGROUP_FEATURE_" #bit, AT(v11_properties.subgroupSupportedOperations), VK_SUBGROUP_FEATURE_##bit}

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

static bool is_met(const sm_vk_job *job, need n)
{
    return !n.mask || *(const uint32_t *)((const char *)job->has + n.offset) & n.mask;
}

static bool require(sm_vk_job *job, need n, const char *purpose)
{
    return is_met(job, n) || sm_vk_unsupported(job, "the device lacks %s, for %s", n.name, purpose);
}

#define REQUIRE(job, group, name, purpose) require(job, (need)FEATURE(group, name), purpose)

static bool check_declaration(sm_vk_job *job, uint32_t capability, const char *extension)
{
    const char *lacking = NULL, *name = NULL;
    for (size_t i = 0; i < SM_COUNT_OF(rows); i++) {
        if (rows[i].capability != capability || (extension && strcmp(rows[i].name, extension) != 0))
            continue;
        if (is_met(job, rows[i].need))
            return true;
        name = rows[i].name;
        lacking = lacking ? sm_arena_format(job->arena, "%s or %s", lacking, rows[i].need.name)
                          : rows[i].need.name;
    }
    if (lacking)
        return sm_vk_unsupported(job, "the device lacks %s, for %s%s", lacking,
                                 extension ? "" : "the capability ", name);
    if (extension)
        return sm_vk_unsupported(job, "we cannot enable the extension %.*s",
                                 (int)strcspn(extension, "\n\r"), extension);
    return sm_vk_unsupported(job, "we cannot enable the capability %u", capability);
}

static bool check_preamble(sm_vk_job *job)
{
    const sm_module *m = job->m;
    uint32_t newest = job->device->minor_version >= 3 ? 6 : 5;
    if (sm_minor_version(m) > newest)
        return sm_vk_unsupported(job, "the device lacks SPIR-V 1.%u", sm_minor_version(m));
    sm_for_children(inst, m, sm_at(m, SM_CAPABILITIES))
        if (!check_declaration(job, sm_arg(m, inst, 0), NULL))
            return false;
    sm_for_children(inst, m, sm_at(m, SM_EXTENSIONS))
        if (!check_declaration(job, SpvCapabilityMax, sm_string_arg(m, inst, 0)))
            return false;
    return true;
}

/* clang-format off */
#define BY_WIDTH(name) {FEATURE(v12_properties, shader##name##Float16), \
    FEATURE(v12_properties, shader##name##Float32), FEATURE(v12_properties, shader##name##Float64)}
/* In the order of their execution modes. */
static const need float_controls[][3] = {BY_WIDTH(DenormPreserve), BY_WIDTH(DenormFlushToZero),
    BY_WIDTH(SignedZeroInfNanPreserve), BY_WIDTH(RoundingModeRTE), BY_WIDTH(RoundingModeRTZ)};
/* clang-format on */

/* `modes` has the mode for each width, or 0. */
static bool are_independent_enough(const uint32_t modes[3], VkShaderFloatControlsIndependence level)
{
    return level == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
           (modes[0] == modes[2] &&
            (level == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY || modes[0] == modes[1]));
}

static bool check_modes(sm_vk_job *job)
{
    const sm_module *m = job->m;
    uint32_t denormals[3] = {0}, roundings[3] = {0};
    sm_for_children(inst, m, sm_at(m, SM_EXECUTION_MODES)) {
        uint32_t mode = sm_arg(m, inst, 1), width = SM_MIN(sm_arg(m, inst, 2) / 32, 2);
        if (mode == SpvExecutionModeLocalSizeId &&
            !REQUIRE(job, KHR_maintenance4, maintenance4, "LocalSizeId"))
            return false;
        if (mode < SpvExecutionModeDenormPreserve || mode > SpvExecutionModeRoundingModeRTZ)
            continue;
        if (!require(job, float_controls[mode - SpvExecutionModeDenormPreserve][width],
                     "an execution mode"))
            return false;
        if (mode != SpvExecutionModeSignedZeroInfNanPreserve &&
            sm_arg(m, inst, 0) == sm_arg(m, job->interface->entry_point, 1))
            (mode < SpvExecutionModeRoundingModeRTE ? denormals : roundings)[width] = mode;
    }
    const VkPhysicalDeviceVulkan12Properties *properties = &job->has->v12_properties;
    if (!are_independent_enough(denormals, properties->denormBehaviorIndependence))
        return sm_vk_unsupported(job, "the device lacks denormBehaviorIndependence");
    return are_independent_enough(roundings, properties->roundingModeIndependence) ||
           sm_vk_unsupported(job, "the device lacks roundingModeIndependence");
}

/* clang-format off */
#define FLOAT(name) FEATURE(EXT_shader_atomic_float, shader##name)
#define FLOAT2(name) FEATURE(EXT_shader_atomic_float2, shader##name)
#define BY_OPERATION(first, place, width) {first(place##Float##width##Atomics), \
    first(place##Float##width##AtomicAdd), FLOAT2(place##Float##width##AtomicMinMax)}
/* By place, width and operation. */
static const need float_atomics[3][3][3] = {
    {BY_OPERATION(FLOAT2, Buffer, 16), BY_OPERATION(FLOAT, Buffer, 32), BY_OPERATION(FLOAT, Buffer, 64)},
    {BY_OPERATION(FLOAT2, Shared, 16), BY_OPERATION(FLOAT, Shared, 32), BY_OPERATION(FLOAT, Shared, 64)},
    {[1] = BY_OPERATION(FLOAT, Image, 32)},
};
static const need wide_atomics[3] = {FEATURE(v12, shaderBufferInt64Atomics),
    FEATURE(v12, shaderSharedInt64Atomics), FEATURE(EXT_shader_image_atomic_int64, shaderImageInt64Atomics)};
/* clang-format on */

static bool check_atomic(sm_vk_job *job, const sm_inst *inst)
{
    const sm_module *m = job->m;
    sm_id pointer = sm_type_of(m, sm_arg(m, inst, 0));
    uint32_t storage = sm_storage_class(m, pointer);
    sm_scalar scalar = sm_scalar_of(m, sm_pointee_type(m, pointer));
    uint32_t place = storage == SpvStorageClassImage ? 2 : storage == SpvStorageClassWorkgroup;
    uint32_t operation = inst->op == SpvOpAtomicFAddEXT ? 1 : inst->op > SpvOpAtomicXor ? 2 : 0;
    if (scalar.encoding == SM_FLOAT)
        return require(job, float_atomics[place][scalar.width / 32][operation], "an atomic");
    return scalar.width != 64 || require(job, wide_atomics[place], "an atomic");
}

static bool check_subgroup_operation(sm_vk_job *job, const sm_inst *inst)
{
    VkShaderStageFlags stage = sm_vk_stage_bit(job->interface->stage);
    const VkPhysicalDeviceVulkan11Properties *properties = &job->has->v11_properties;
    if (!(properties->subgroupSupportedStages & stage))
        return sm_vk_unsupported(job, "the device lacks subgroup operations in this stage");
    if (inst->op >= SpvOpGroupNonUniformQuadBroadcast &&
        !(stage & (VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)))
        return REQUIRE(job, v11_properties, subgroupQuadOperationsInAllStages, "a quad operation");
    return true;
}

static bool check_instruction(sm_vk_job *job, const sm_inst *inst)
{
    const sm_module *m = job->m;
    uint32_t op = inst->op;
    if (job->runs && sm_storage_class(m, inst->type) == SpvStorageClassPhysicalStorageBuffer)
        return sm_vk_unsupported(job, "we supply no addresses of physical storage buffers");
    if (job->runs && op == SpvOpConvertUToAccelerationStructureKHR)
        return sm_vk_unsupported(job, "we supply no acceleration structures");
    if ((op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
        op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT)
        return check_atomic(job, inst);
    if (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap)
        return check_subgroup_operation(job, inst);
    if (op != SpvOpReadClockKHR)
        return true;
    uint64_t scope = 0;
    sm_specialized_value(m, &job->inputs->specializations, sm_arg(m, inst, 0), &scope);
    return scope == SpvScopeDevice ? REQUIRE(job, KHR_shader_clock, shaderDeviceClock, "a clock")
                                   : REQUIRE(job, KHR_shader_clock, shaderSubgroupClock, "a clock");
}

static bool check_instructions(sm_vk_job *job)
{
    const sm_module *m = job->m;
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS))
        if (inst->op == SpvOpVariable && sm_arg(m, inst, 0) == SpvStorageClassWorkgroup &&
            inst->arg_count > 1 &&
            !REQUIRE(job, KHR_zero_initialize_workgroup_memory, shaderZeroInitializeWorkgroupMemory,
                     "an initializer"))
            return false;
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS))
        sm_for_blocks(block, m, function)
            sm_for_children(inst, m, block)
                if (!check_instruction(job, inst))
                    return false;
    return true;
}

/* No capability says which layouts a module has, so on a device that lacks one we must validate. */
static bool check_layouts(sm_vk_job *job)
{
    const sm_vk_abilities *has = job->has;
    bool scalar_workgroups =
        has->KHR_workgroup_memory_explicit_layout.workgroupMemoryExplicitLayoutScalarBlockLayout;
    if (has->v12.scalarBlockLayout &&
        (scalar_workgroups ||
         !sm_has_capability(job->m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR)))
        return true;
    sm_environment environment = {
        job->device->minor_version >= 3 ? "vulkan1.3" : "vulkan1.2",
        .relaxed = {[SM_UNIFORM_BUFFER_STANDARD_LAYOUT] = has->v12.uniformBufferStandardLayout,
                    [SM_SCALAR_BLOCK_LAYOUT] = has->v12.scalarBlockLayout,
                    [SM_WORKGROUP_SCALAR_BLOCK_LAYOUT] = scalar_workgroups,
                    [SM_ALLOW_LOCAL_SIZE_ID] = true},
    };
    sm_words words = {0};
    sm_error error;
    sm_module_write(job->m, &words);
    bool valid = sm_validate(&words, environment, &error);
    sm_vector_free(&words);
    return valid || sm_vk_unsupported(job, "the device lacks scalar block layouts, and without: %s",
                                      error.message);
}

static bool has_output(sm_vk_job *job, SpvBuiltIn built_in)
{
    sm_vk_variables outputs = sm_vk_list_variables(job, SpvStorageClassOutput);
    for (uint32_t i = 0; i < outputs.count; i++)
        if (outputs.items[i].built_in == built_in)
            return true;
    return false;
}

static bool lacks_point_size(sm_vk_job *job)
{
    SpvExecutionModel stage = job->interface->stage;
    if (stage == SpvExecutionModelMeshEXT)
        return sm_vk_mode(job, SpvExecutionModeOutputPoints) &&
               !has_output(job, SpvBuiltInPointSize);
    /* Writing the size is what these capabilities are for. */
    if (!job->has->core.shaderTessellationAndGeometryPointSize)
        return false;
    if (stage == SpvExecutionModelGeometry)
        return sm_vk_mode(job, SpvExecutionModeOutputPoints) &&
               !sm_has_capability(job->m, SpvCapabilityGeometryPointSize);
    return stage == SpvExecutionModelTessellationEvaluation &&
           sm_vk_mode(job, SpvExecutionModePointMode) &&
           !sm_has_capability(job->m, SpvCapabilityTessellationPointSize);
}

static bool check_stores(sm_vk_job *job, VkShaderStageFlags stage)
{
    bool stores = job->runs && stage == VK_SHADER_STAGE_VERTEX_BIT; /* to capture the outputs */
    for (uint32_t i = 0; i < job->interface->resources.count; i++)
        stores |= job->interface->resources.items[i].writable;
    if (!stores || !(stage & VK_SHADER_STAGE_ALL_GRAPHICS))
        return true;
    return stage == VK_SHADER_STAGE_FRAGMENT_BIT
               ? REQUIRE(job, core, fragmentStoresAndAtomics, "stores in this stage")
               : REQUIRE(job, core, vertexPipelineStoresAndAtomics, "stores in this stage");
}

static bool check_stage(sm_vk_job *job)
{
    VkShaderStageFlags stage = sm_vk_stage_bit(job->interface->stage);
    if (!stage)
        return sm_vk_unsupported(job, "we have no pipeline for the execution model %u",
                                 job->interface->stage);
    if (job->runs && !(stage & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT |
                                VK_SHADER_STAGE_COMPUTE_BIT)))
        return sm_vk_unsupported(job, "only compute, fragment and vertex shaders can be run");
    if (job->runs && job->device->only_compiles)
        return sm_vk_unsupported(job, "with RADV_FORCE_FAMILY the driver can only compile");
    if (stage != VK_SHADER_STAGE_COMPUTE_BIT && !job->device->draws)
        return sm_vk_unsupported(job, "the device lacks a queue that draws");
    return (stage != VK_SHADER_STAGE_TASK_BIT_EXT ||
            REQUIRE(job, EXT_mesh_shader, taskShader, "a task shader")) &&
           (!sm_vk_traces_rays(job) ||
            REQUIRE(job, KHR_ray_tracing_pipeline, rayTracingPipeline, "this stage")) &&
           (!lacks_point_size(job) ||
            REQUIRE(job, KHR_maintenance5, maintenance5, "points without a PointSize")) &&
           (!has_output(job, SpvBuiltInPrimitiveShadingRateKHR) ||
            REQUIRE(job, KHR_fragment_shading_rate, primitiveFragmentShadingRate, "an output")) &&
           check_stores(job, stage);
}

bool sm_vk_check_features(sm_vk_job *job)
{
    return check_preamble(job) && check_stage(job) && check_modes(job) && check_instructions(job) &&
           check_layouts(job);
}
