/* Whether a shader stays within the device's limits. Those on descriptors are in bindings.c. */
#include <inttypes.h>

#include "ir/decorations.h"
#include "ir/types.h"
#include "run/vulkan/job.h"

/* Beyond any limit, yet safe to multiply by an array's length. */
static const uint64_t too_many = 1u << 31;

bool sm_vk_within(sm_vk_job *job, uint64_t wanted, const char *what, uint64_t most,
                  const char *limit)
{
    return wanted <= most ||
           sm_vk_unsupported(job, "%" PRIu64 " %s exceed the device's %s of %" PRIu64, wanted, what,
                             limit, most);
}

#define WITHIN_MESH(job, wanted, what, limit) \
    sm_vk_within(job, wanted, what, (job)->has->mesh.limit, #limit)

typedef struct {
    uint64_t bytes, alignment; /* by the rules of storage buffers, which bound shared memory */
    uint64_t locations;
} footprint;

static uint64_t aligned(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* `budget` bounds the walk, since nested structs may double at each level. */
static footprint footprint_of(const sm_vk_job *job, sm_id type, uint32_t *budget)
{
    uint32_t op = sm_op_of(job->m, type), count = sm_vk_element_count(job, type);
    footprint all = {0, 1, 0};
    if (!*budget)
        return (footprint){too_many, 1, too_many};
    --*budget;
    if (op == SpvOpTypeArray || op == SpvOpTypeMatrix) {
        all = footprint_of(job, sm_element_type(job->m, type, 0), budget);
        all.bytes = aligned(all.bytes, all.alignment) * count;
        all.locations *= count;
    } else if (op == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < count; i++) {
            footprint member = footprint_of(job, sm_element_type(job->m, type, i), budget);
            all.bytes = aligned(all.bytes, member.alignment) + member.bytes;
            all.alignment = SM_MAX(all.alignment, member.alignment);
            all.locations += member.locations;
        }
        all.bytes = aligned(all.bytes, all.alignment);
    } else {
        sm_scalar scalar = sm_scalar_of(job->m, type);
        uint64_t size = scalar.encoding == SM_BOOLEAN ? 4 : scalar.width ? scalar.width / 8 : 8;
        uint32_t lanes = SM_MAX(count, 1);
        all = (footprint){size * lanes, size * (lanes == 3 ? 4 : lanes), size * lanes > 16 ? 2 : 1};
    }
    return (footprint){SM_MIN(all.bytes, too_many), all.alignment, SM_MIN(all.locations, too_many)};
}

static footprint measure(const sm_vk_job *job, sm_id type)
{
    return footprint_of(job, type, &(uint32_t){1 << 16});
}

static uint64_t bytes_in(const sm_vk_job *job, SpvStorageClass storage)
{
    sm_module *m = job->m;
    uint64_t total = 0;
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        if (inst->op != SpvOpVariable || sm_arg(m, inst, 0) != storage ||
            !(sm_id_entry(m, inst->id).first_use || sm_vk_is_listed(job, inst->id)))
            continue;
        sm_id type = sm_pointee_type(m, inst->type);
        footprint size = measure(job, type);
        /* Blocks share their memory. */
        total = sm_is_block_type(m, type) ? SM_MAX(total, size.bytes)
                                          : aligned(total, size.alignment) + size.bytes;
    }
    return total;
}

static uint64_t end_of_locations(const sm_vk_job *job, const sm_vk_variable *variable)
{
    uint32_t start = 0;
    if (sm_find_decoration(job->m, variable->id, SpvDecorationLocation, &start) &&
        !sm_is_block_type(job->m, variable->type))
        return start + measure(job, variable->type).locations;
    uint64_t next = start, end = 0;
    for (uint32_t i = 0, count = sm_vk_element_count(job, variable->type); i < count; i++) {
        sm_for_decorations(decoration, job->m, variable->type)
            if (decoration.kind == SpvDecorationLocation && decoration.member == i)
                next = decoration.value;
        next += measure(job, sm_element_type(job->m, variable->type, i)).locations;
        end = SM_MAX(end, next);
        if (end >= too_many)
            break;
    }
    return end;
}

/* `components` is the lesser limit of the two stages that meet here. */
static bool check_locations(sm_vk_job *job, SpvStorageClass storage, uint32_t components)
{
    sm_vk_variables variables = sm_vk_list_variables(job, storage);
    uint64_t end = 0, clips = 0, culls = 0;
    for (const sm_vk_variable *v = variables.items; variables.count--; v++) {
        if (v->built_in == SpvBuiltInMax)
            end = SM_MAX(end, end_of_locations(job, v));
        else if (v->built_in == SpvBuiltInClipDistance)
            clips = sm_vk_element_count(job, v->type);
        else if (v->built_in == SpvBuiltInCullDistance)
            culls = sm_vk_element_count(job, v->type);
    }
    /* Front ends declare one of each, even for devices that have none. */
    return sm_vk_within(job, end,
                        storage == SpvStorageClassInput ? "input locations" : "output locations",
                        components / 4, "limit") &&
           (clips <= 1 || SM_VK_WITHIN(job, clips, "distances", maxClipDistances)) &&
           (culls <= 1 || SM_VK_WITHIN(job, culls, "distances", maxCullDistances)) &&
           (clips + culls <= 2 ||
            SM_VK_WITHIN(job, clips + culls, "distances", maxCombinedClipAndCullDistances));
}

static bool check_interface(sm_vk_job *job, uint32_t input_components, uint32_t output_components)
{
    return check_locations(job, SpvStorageClassInput, input_components) &&
           check_locations(job, SpvStorageClassOutput, output_components);
}

static uint32_t mode_value(const sm_vk_job *job, SpvExecutionMode mode)
{
    const sm_inst *inst = sm_vk_mode(job, mode);
    return inst ? sm_arg(job->m, inst, 2) : 0;
}

static bool check_workgroup(sm_vk_job *job, const uint32_t *most_size, uint32_t most_invocations,
                            uint32_t most_bytes)
{
    const uint32_t *size = job->interface->local_size;
    for (uint32_t i = 0; i < 3; i++)
        if (!sm_vk_within(job, size[i], "invocations along an axis", most_size[i],
                          "workgroup size"))
            return false;
    uint64_t invocations = (uint64_t)size[0] * size[1] * size[2];
    if (!invocations)
        return sm_vk_unsupported(job, "its workgroup has a size of 0");
    return sm_vk_within(job, invocations, "invocations", most_invocations, "workgroup size") &&
           sm_vk_within(job, bytes_in(job, SpvStorageClassWorkgroup), "bytes", most_bytes,
                        "shared memory size");
}

static bool check_compute(sm_vk_job *job)
{
    const VkPhysicalDeviceLimits *limits = &job->has->limits;
    for (uint32_t i = 0; job->runs && i < 3; i++)
        if (!sm_vk_within(job, job->inputs->groups[i], "workgroups",
                          limits->maxComputeWorkGroupCount[i], "maxComputeWorkGroupCount"))
            return false;
    return check_workgroup(job, limits->maxComputeWorkGroupSize,
                           limits->maxComputeWorkGroupInvocations,
                           limits->maxComputeSharedMemorySize);
}

static bool check_geometry(sm_vk_job *job)
{
    sm_vk_variables outputs = sm_vk_list_variables(job, SpvStorageClassOutput);
    uint64_t vertices = mode_value(job, SpvExecutionModeOutputVertices), components = 0;
    for (uint32_t i = 0; i < outputs.count; i++)
        components += measure(job, outputs.items[i].type).bytes / 4;
    return SM_VK_WITHIN(job, mode_value(job, SpvExecutionModeInvocations), "invocations",
                        maxGeometryShaderInvocations) &&
           SM_VK_WITHIN(job, vertices, "vertices", maxGeometryOutputVertices) &&
           SM_VK_WITHIN(job, vertices * components, "components", maxGeometryTotalOutputComponents);
}

static bool check_stage(sm_vk_job *job)
{
    const VkPhysicalDeviceLimits *l = &job->has->limits;
    const VkPhysicalDeviceMeshShaderPropertiesEXT *mesh = &job->has->mesh;
    uint32_t from_vertex = l->maxVertexOutputComponents,
             to_fragment = l->maxFragmentInputComponents;
    uint32_t to_evaluation = SM_MIN(l->maxTessellationControlPerVertexOutputComponents,
                                    l->maxTessellationEvaluationInputComponents);
    uint32_t vertices = mode_value(job, SpvExecutionModeOutputVertices);
    switch (job->interface->stage) {
    case SpvExecutionModelGLCompute:
        return check_compute(job);
    case SpvExecutionModelVertex:
        return check_interface(job, 4 * l->maxVertexInputAttributes,
                               SM_MIN(from_vertex, to_fragment));
    case SpvExecutionModelFragment:
        return check_interface(job, SM_MIN(from_vertex, to_fragment),
                               4 * SM_MIN(l->maxFragmentOutputAttachments, l->maxColorAttachments));
    case SpvExecutionModelTessellationControl:
        return SM_VK_WITHIN(job, vertices, "vertices", maxTessellationPatchSize) &&
               check_interface(
                   job, SM_MIN(from_vertex, l->maxTessellationControlPerVertexInputComponents),
                   to_evaluation);
    case SpvExecutionModelTessellationEvaluation:
        return SM_VK_WITHIN(job, vertices, "vertices", maxTessellationPatchSize) &&
               check_interface(job, to_evaluation,
                               SM_MIN(l->maxTessellationEvaluationOutputComponents, to_fragment));
    case SpvExecutionModelGeometry:
        return check_interface(job, SM_MIN(from_vertex, l->maxGeometryInputComponents),
                               SM_MIN(l->maxGeometryOutputComponents, to_fragment)) &&
               check_geometry(job);
    case SpvExecutionModelTaskEXT:
        return check_workgroup(job, mesh->maxTaskWorkGroupSize, mesh->maxTaskWorkGroupInvocations,
                               mesh->maxTaskSharedMemorySize) &&
               WITHIN_MESH(job, bytes_in(job, SpvStorageClassTaskPayloadWorkgroupEXT), "bytes",
                           maxTaskPayloadSize);
    case SpvExecutionModelMeshEXT:
        return check_workgroup(job, mesh->maxMeshWorkGroupSize, mesh->maxMeshWorkGroupInvocations,
                               mesh->maxMeshSharedMemorySize) &&
               WITHIN_MESH(job, vertices, "vertices", maxMeshOutputVertices) &&
               WITHIN_MESH(job, mode_value(job, SpvExecutionModeOutputPrimitivesEXT), "primitives",
                           maxMeshOutputPrimitives) &&
               check_interface(job, 0, SM_MIN(mesh->maxMeshOutputComponents, to_fragment));
    default:
        return true;
    }
}

static bool check_offsets(sm_vk_job *job, sm_id constant, int32_t least, uint32_t most)
{
    const sm_module *m = job->m;
    const sm_inst *inst = sm_def(m, constant);
    uint64_t bits;
    if (inst && (inst->op == SpvOpConstantComposite || inst->op == SpvOpSpecConstantComposite)) {
        for (uint32_t i = 0; i < inst->arg_count; i++)
            if (!check_offsets(job, sm_arg(m, inst, i), least, most))
                return false;
    } else if (inst && sm_specialized_value(m, &job->inputs->specializations, constant, &bits)) {
        int64_t offset = sm_sign_extended(bits, sm_bit_width(m, inst->type));
        if (offset < least || offset > most)
            return sm_vk_unsupported(
                job, "a texel offset of %" PRId64 " is outside the device's range of %d to %u",
                offset, least, most);
    }
    return true;
}

/* The position of the mask of image operands; 0 for an instruction that takes no offset. */
static uint32_t image_operands_at(uint32_t op, bool *gathers)
{
    if (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather)
        op -= SpvOpImageSparseSampleImplicitLod - SpvOpImageSampleImplicitLod;
    if (op < SpvOpImageSampleImplicitLod || op > SpvOpImageDrefGather)
        return 0;
    *gathers = op >= SpvOpImageGather;
    /* Samplings come in pairs, and every other pair takes a reference. */
    bool compares = op != SpvOpImageFetch && (op - SpvOpImageSampleImplicitLod) & 2;
    return *gathers || compares ? 3 : 2;
}

static bool check_texel_offset(sm_vk_job *job, const sm_inst *inst)
{
    bool gathers = false;
    uint32_t at = image_operands_at(inst->op, &gathers), mask = sm_arg(job->m, inst, at);
    if (!at || !(mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                         SpvImageOperandsConstOffsetsMask)))
        return true;
    at += 1u + !!(mask & SpvImageOperandsBiasMask) + !!(mask & SpvImageOperandsLodMask) +
          (mask & SpvImageOperandsGradMask ? 2 : 0);
    const VkPhysicalDeviceLimits *l = &job->has->limits;
    return check_offsets(job, sm_arg(job->m, inst, at),
                         gathers ? l->minTexelGatherOffset : l->minTexelOffset,
                         gathers ? l->maxTexelGatherOffset : l->maxTexelOffset);
}

bool sm_vk_check_limits(sm_vk_job *job)
{
    const sm_module *m = job->m;
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS))
        sm_for_blocks(block, m, function)
            sm_for_children(inst, m, block)
                if (!check_texel_offset(job, inst))
                    return false;
    return check_stage(job);
}
