/* Questions about the entry point, of any stage, and its Input and Output variables. */
#include <string.h>

#include "ir/decorations.h"
#include "ir/operands.h"
#include "ir/types.h"
#include "run/vulkan/job.h"

VkShaderStageFlagBits sm_vk_stage_bit(SpvExecutionModel stage)
{
    static const struct {
        SpvExecutionModel stage;
        VkShaderStageFlagBits bit;
    } bits[] = {
        {SpvExecutionModelVertex, VK_SHADER_STAGE_VERTEX_BIT},
        {SpvExecutionModelTessellationControl, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
        {SpvExecutionModelTessellationEvaluation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
        {SpvExecutionModelGeometry, VK_SHADER_STAGE_GEOMETRY_BIT},
        {SpvExecutionModelFragment, VK_SHADER_STAGE_FRAGMENT_BIT},
        {SpvExecutionModelGLCompute, VK_SHADER_STAGE_COMPUTE_BIT},
        {SpvExecutionModelTaskEXT, VK_SHADER_STAGE_TASK_BIT_EXT},
        {SpvExecutionModelMeshEXT, VK_SHADER_STAGE_MESH_BIT_EXT},
        {SpvExecutionModelRayGenerationKHR, VK_SHADER_STAGE_RAYGEN_BIT_KHR},
        {SpvExecutionModelIntersectionKHR, VK_SHADER_STAGE_INTERSECTION_BIT_KHR},
        {SpvExecutionModelAnyHitKHR, VK_SHADER_STAGE_ANY_HIT_BIT_KHR},
        {SpvExecutionModelClosestHitKHR, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR},
        {SpvExecutionModelMissKHR, VK_SHADER_STAGE_MISS_BIT_KHR},
        {SpvExecutionModelCallableKHR, VK_SHADER_STAGE_CALLABLE_BIT_KHR},
    };
    for (size_t i = 0; i < SM_COUNT_OF(bits); i++)
        if (bits[i].stage == stage)
            return bits[i].bit;
    return 0;
}

const sm_inst *sm_vk_mode(const sm_vk_job *job, SpvExecutionMode mode)
{
    const sm_module *m = job->m;
    sm_for_children(inst, m, sm_at(m, SM_EXECUTION_MODES))
        if (sm_arg(m, inst, 0) == sm_arg(m, job->interface->entry_point, 1) &&
            sm_arg(m, inst, 1) == mode)
            return inst;
    return NULL;
}

bool sm_vk_is_listed(const sm_vk_job *job, sm_id variable)
{
    sm_for_notes(note, job->m, variable)
        if (note.user == job->interface->entry_point)
            return true;
    return false;
}

uint32_t sm_vk_element_count(const sm_vk_job *job, sm_id type)
{
    const sm_inst *array = sm_def_as(job->m, type, SpvOpTypeArray);
    if (!array)
        return sm_element_count(job->m, type);
    uint32_t length;
    sm_error unheeded;
    /* A length that is unknown then exceeds every limit. */
    return sm_specialized_length(job->m, &job->inputs->specializations, array, &length, &unheeded)
               ? length
               : UINT32_MAX;
}

static bool is_per_patch(const sm_module *m, sm_id variable, sm_id type)
{
    while (sm_op_of(m, type) == SpvOpTypeArray)
        type = sm_element_type(m, type, 0);
    sm_for_decorations(decoration, m, type)
        if (decoration.kind == SpvDecorationPatch)
            return true;
    return sm_has_decoration(m, variable, SpvDecorationPatch);
}

static bool is_arrayed(const sm_vk_job *job, SpvStorageClass storage, sm_id variable, sm_id type)
{
    bool is_input = storage == SpvStorageClassInput;
    if (sm_op_of(job->m, type) != SpvOpTypeArray || is_per_patch(job->m, variable, type))
        return false;
    switch (job->interface->stage) {
    case SpvExecutionModelTessellationControl:
        return true;
    case SpvExecutionModelTessellationEvaluation:
    case SpvExecutionModelGeometry:
        return is_input;
    case SpvExecutionModelMeshEXT:
        return !is_input;
    default:
        return sm_has_decoration(job->m, variable, SpvDecorationPerVertexKHR);
    }
}

sm_vk_variables sm_vk_list_variables(sm_vk_job *job, SpvStorageClass storage)
{
    const sm_module *m = job->m;
    sm_vk_variables list = {0};
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        if (inst->op != SpvOpVariable || sm_arg(m, inst, 0) != storage ||
            !sm_vk_is_listed(job, inst->id))
            continue;
        sm_vk_variable v = {inst->id, sm_pointee_type(m, inst->type), 0, SpvBuiltInMax};
        if (is_arrayed(job, storage, v.id, v.type)) {
            v.vertices = sm_vk_element_count(job, v.type);
            v.type = sm_element_type(m, v.type, 0);
        }
        uint32_t before = list.count;
        sm_for_decorations(decoration, m, v.type)
            if (decoration.kind == SpvDecorationBuiltIn)
                sm_list_push(job->arena, &list,
                             (sm_vk_variable){v.id, sm_element_type(m, v.type, decoration.member),
                                              v.vertices, decoration.value});
        sm_find_decoration(m, v.id, SpvDecorationBuiltIn, &v.built_in);
        if (list.count == before)
            sm_list_push(job->arena, &list, v);
    }
    return list;
}

static void add_paths(sm_vk_job *job, sm_vk_path path, sm_vk_paths *paths)
{
    if (!sm_is_composite_type(job->m, path.type)) {
        sm_list_push(job->arena, paths, path);
        return;
    }
    bool is_vector = sm_op_of(job->m, path.type) == SpvOpTypeVector;
    for (uint32_t i = 0, count = sm_vk_element_count(job, path.type); i < count; i++) {
        uint32_t *indices = sm_arena_new(job->arena, uint32_t, path.depth + 1);
        if (path.depth)
            memcpy(indices, path.indices, path.depth * sizeof *indices);
        indices[path.depth] = i;
        sm_id element = sm_element_type(job->m, path.type, i);
        add_paths(job, (sm_vk_path){element, path.depth + 1, indices, is_vector ? i : 0}, paths);
    }
}

sm_vk_paths sm_vk_list_paths(sm_vk_job *job, sm_id type)
{
    sm_vk_paths paths = {0};
    add_paths(job, (sm_vk_path){.type = type}, &paths);
    return paths;
}

sm_vk_paths sm_vk_paths_of_ports(sm_vk_job *job, const sm_ports *ports)
{
    sm_vk_paths paths = {0};
    for (uint32_t i = 0; i < ports->count; i++) {
        sm_id type = sm_pointee_of(job->m, ports->items[i].variable);
        if (ports->items[i].position == 0)
            add_paths(job, (sm_vk_path){.type = type}, &paths);
    }
    return paths;
}

uint32_t sm_vk_patch_size(sm_vk_job *job)
{
    const sm_inst *stated = sm_vk_mode(job, SpvExecutionModeOutputVertices);
    if (stated && job->interface->stage == SpvExecutionModelTessellationEvaluation)
        return sm_arg(job->m, stated, 2);
    /* GLSL declares inputs with the greatest size, and HLSL with the true one. */
    sm_vk_variables inputs = sm_vk_list_variables(job, SpvStorageClassInput);
    for (uint32_t i = 0; i < inputs.count; i++)
        if (inputs.items[i].vertices && inputs.items[i].vertices < 32)
            return inputs.items[i].vertices;
    return 4;
}
