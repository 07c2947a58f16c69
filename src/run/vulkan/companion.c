/* Writes, as assembly, the shaders that a pipeline needs besides the job's. Variables that face the
 * job's shader get its types, since Vulkan matches stages by type as well as location. */
#include <assert.h>
#include <inttypes.h>

#include "ir/decorations.h"
#include "ir/features.h"
#include "ir/types.h"
#include "run/vulkan/job.h"
#include "tools/spirv_tools.h"

typedef const char *name;

typedef struct {
    sm_vk_job *job;
    SpvExecutionModel stage;
    sm_text capabilities, extensions, interface, modes, annotations, globals, body;
    uint32_t next_id;
} writer;

#define TEXT(w, ...) sm_arena_format((w)->job->arena, __VA_ARGS__)

static name fresh(writer *w)
{
    return TEXT(w, "%%n%u", w->next_id++);
}

/* Adds an instruction to the body, and gives its id. */
#define EMIT(w, ...) emit(w, TEXT(w, __VA_ARGS__))

static name emit(writer *w, const char *instruction)
{
    name id = fresh(w);
    sm_text_format(&w->body, "%s = %s\n", id, instruction);
    return id;
}

static void enable(writer *w, const char *capability)
{
    const char *line = TEXT(w, "OpCapability %s\n", capability);
    if (!strstr(sm_text_string(&w->capabilities), line))
        sm_text_add(&w->capabilities, line);
}

/* Declares it unless that name is there already. */
static name declare(writer *w, name id, const char *definition)
{
    if (!strstr(sm_text_string(&w->globals), TEXT(w, "%s = ", id)))
        sm_text_format(&w->globals, "%s = %s\n", id, definition);
    return id;
}

static const sm_scalar float32 = {SM_FLOAT, 32}, int32 = {SM_SIGNED, 32};

static name scalar_type(writer *w, sm_scalar scalar)
{
    bool is_float = scalar.encoding == SM_FLOAT;
    if (scalar.width != 32)
        enable(w, scalar.width < 32 ? "StorageInputOutput16" : is_float ? "Float64" : "Int64");
    name id = TEXT(w, "%%%c%u", "usf"[scalar.encoding], scalar.width);
    return declare(w, id,
                   is_float
                       ? TEXT(w, "OpTypeFloat %u", scalar.width)
                       : TEXT(w, "OpTypeInt %u %d", scalar.width, scalar.encoding == SM_SIGNED));
}

/* `kind` is Vector or Matrix. */
static name repeated_type(writer *w, const char *kind, name element, uint32_t count)
{
    return declare(w, TEXT(w, "%sx%u", element, count),
                   TEXT(w, "OpType%s %s %u", kind, element, count));
}

static name constant(writer *w, sm_scalar scalar, uint64_t bits)
{
    name type = scalar_type(w, scalar);
    const char *high = scalar.width == 64 ? TEXT(w, " !%u", (uint32_t)(bits >> 32)) : "";
    return declare(w, TEXT(w, "%s_is_%" PRIx64, type, bits),
                   TEXT(w, "OpConstant %s !%u%s", type, (uint32_t)bits, high));
}

static name real(writer *w, double value)
{
    return constant(w, float32, sm_float_bits(value, 32));
}

static name array_type(writer *w, name element, uint32_t length)
{
    return declare(w, TEXT(w, "%s_times_%u", element, length),
                   TEXT(w, "OpTypeArray %s %s", element, constant(w, int32, length)));
}

static name pointer_type(writer *w, const char *storage, name type)
{
    return declare(w, TEXT(w, "%s_in_%s", type, storage),
                   TEXT(w, "OpTypePointer %s %s", storage, type));
}

static name vec4(writer *w)
{
    return repeated_type(w, "Vector", scalar_type(w, float32), 4);
}

static void copy_decorations(writer *w, sm_id from, name to)
{
    sm_for_decorations(decoration, w->job->m, from) {
        const char *text = NULL;
        if (decoration.kind == SpvDecorationLocation)
            text = TEXT(w, "Location %u", decoration.value);
        else if (decoration.kind == SpvDecorationComponent)
            text = TEXT(w, "Component %u", decoration.value);
        else if (decoration.kind == SpvDecorationBlock)
            text = "Block";
        else if (decoration.kind == SpvDecorationPatch && w->stage != SpvExecutionModelFragment)
            text = "Patch";
        else if (decoration.kind == SpvDecorationPerPrimitiveEXT &&
                 w->stage == SpvExecutionModelFragment)
            text = "PerPrimitiveEXT";
        if (text && decoration.member == SM_NO_MEMBER)
            sm_text_format(&w->annotations, "OpDecorate %s %s\n", to, text);
        else if (text)
            sm_text_format(&w->annotations, "OpMemberDecorate %s %u %s\n", to, decoration.member,
                           text);
    }
}

static name mirror_type(writer *w, sm_id type)
{
    const sm_module *m = w->job->m;
    uint32_t op = sm_op_of(m, type), count = sm_vk_element_count(w->job, type);
    if (!sm_is_composite_type(m, type))
        return scalar_type(w, sm_scalar_of(m, type));
    if (op != SpvOpTypeStruct) {
        name element = mirror_type(w, sm_element_type(m, type, 0));
        return op == SpvOpTypeArray
                   ? array_type(w, element, count)
                   : repeated_type(w, op == SpvOpTypeVector ? "Vector" : "Matrix", element, count);
    }
    const char *definition = "OpTypeStruct";
    for (uint32_t i = 0; i < count; i++)
        definition = TEXT(w, "%s %s", definition, mirror_type(w, sm_element_type(m, type, i)));
    name id = declare(w, fresh(w), definition);
    copy_decorations(w, type, id);
    return id;
}

static name variable(writer *w, const char *storage, name type, const char *decoration)
{
    name id =
        declare(w, fresh(w), TEXT(w, "OpVariable %s %s", pointer_type(w, storage, type), storage));
    sm_text_format(&w->interface, " %s", id);
    if (decoration)
        sm_text_format(&w->annotations, "OpDecorate %s %s\n", id, decoration);
    return id;
}

static name load_built_in(writer *w, name type, const char *built_in)
{
    return EMIT(w, "OpLoad %s %s", type,
                variable(w, "Input", type, TEXT(w, "BuiltIn %s", built_in)));
}

static void store(writer *w, name pointer, name value)
{
    sm_text_format(&w->body, "OpStore %s %s\n", pointer, value);
}

/* `vertex` is an index for a variable that has an element for each, and otherwise empty. */
static name point_to(writer *w, const char *storage, name base, name vertex, const sm_vk_path *path)
{
    const char *indices = vertex;
    for (uint32_t i = 0; i < path->depth; i++)
        indices = TEXT(w, "%s %s", indices, constant(w, int32, path->indices[i]));
    if (!*indices)
        return base;
    return EMIT(w, "OpAccessChain %s %s %s", pointer_type(w, storage, mirror_type(w, path->type)),
                base, indices);
}

/* Stages that feed the job's. */

/* One of three values, for the first, the second and any other vertex. */
static name choose(writer *w, sm_scalar scalar, const double values[3])
{
    sm_scalar wide = sm_vk_widened(scalar);
    name chosen = constant(w, wide, sm_vk_widened_bits(values[2], scalar));
    for (int i = 1; i >= 0; i--)
        chosen = EMIT(w, "OpSelect %s %%is_vertex_%d %s %s", scalar_type(w, wide), i,
                      constant(w, wide, sm_vk_widened_bits(values[i], scalar)), chosen);
    if (wide.width == scalar.width)
        return chosen;
    return EMIT(w, "Op%cConvert %s %s", "USF"[scalar.encoding], scalar_type(w, scalar), chosen);
}

/* The triangle's corners are at 0 and at twice the target's width and height. */
static void corner_values(const sm_vk_job *job, const sm_vk_variable *v, uint32_t position,
                          double values[3])
{
    for (uint32_t i = 0; i < 3; i++)
        values[i] = v->built_in == SpvBuiltInMax ? position + i + 1 : 0;
    for (uint32_t i = 0; v->built_in == SpvBuiltInMax && i < job->interface->inputs.count; i++) {
        const sm_port *port = &job->interface->inputs.items[i];
        const sm_stage_input *input = port->variable == v->id && port->position == position
                                          ? sm_find_stage_input(job->inputs, port)
                                          : NULL;
        if (!input)
            continue;
        values[0] = input->values[0];
        /* A flat input ignores the other corners, and were all alike the driver could fold it. */
        for (uint32_t axis = 1; axis < 3 && !port->flat; axis++)
            values[axis] = input->values[0] + 2 * input->values[axis];
    }
}

/* `vertices` is 0 unless the output has an element for each. */
static name output(writer *w, name type, uint32_t vertices, const char *decoration)
{
    return variable(w, "Output", vertices ? array_type(w, type, vertices) : type, decoration);
}

static void write_output(writer *w, name type, uint32_t vertices, name index,
                         const char *decoration, name value)
{
    name pointer = output(w, type, vertices, decoration);
    if (vertices)
        pointer =
            EMIT(w, "OpAccessChain %s %s %s", pointer_type(w, "Output", type), pointer, index);
    store(w, pointer, value);
}

static void feed_input(writer *w, const sm_vk_variable *v, uint32_t vertices, name index)
{
    bool clips = v->built_in == SpvBuiltInClipDistance,
         culls = v->built_in == SpvBuiltInCullDistance;
    const char *distance = clips ? "ClipDistance" : "CullDistance";
    if ((clips && sm_has_capability(w->job->m, SpvCapabilityClipDistance)) ||
        (culls && sm_has_capability(w->job->m, SpvCapabilityCullDistance)))
        enable(w, distance);
    else if (v->built_in != SpvBuiltInMax)
        return;
    vertices = v->vertices ? vertices : 0;
    name id = output(w, mirror_type(w, v->type), vertices,
                     clips || culls ? TEXT(w, "BuiltIn %s", distance) : NULL);
    copy_decorations(w, v->id, id);
    sm_vk_paths paths = sm_vk_list_paths(w->job, v->type);
    for (uint32_t i = 0; i < paths.count; i++) {
        double values[3];
        corner_values(w->job, v, i, values);
        name value = choose(w, sm_scalar_of(w->job->m, paths.items[i].type), values);
        store(w, point_to(w, "Output", id, vertices ? index : "", &paths.items[i]), value);
    }
}

/* A vertex shader, or with `vertices` a tessellation control shader. */
static void write_producer(writer *w, uint32_t vertices, bool feeds)
{
    name index = load_built_in(w, scalar_type(w, int32), vertices ? "InvocationId" : "VertexIndex");
    for (uint32_t i = 0; i < 2; i++)
        sm_text_format(&w->body, "%%is_vertex_%u = OpIEqual %s %s %s\n", i,
                       declare(w, "%bool", "OpTypeBool"), index, constant(w, int32, i));
    name x = choose(w, float32, (double[]){-1, 1, -1}),
         y = choose(w, float32, (double[]){-1, -1, 1});
    write_output(
        w, vec4(w), vertices, index, "BuiltIn Position",
        EMIT(w, "OpCompositeConstruct %s %s %s %s %s", vec4(w), x, y, real(w, 0), real(w, 1)));
    bool has_size = !vertices || sm_has_capability(w->job->m, SpvCapabilityTessellationPointSize);
    if (has_size && vertices)
        enable(w, "TessellationPointSize");
    if (has_size)
        write_output(w, scalar_type(w, float32), vertices, index, "BuiltIn PointSize", real(w, 1));
    sm_vk_variables inputs = sm_vk_list_variables(w->job, SpvStorageClassInput);
    for (uint32_t i = 0; feeds && i < inputs.count; i++)
        feed_input(w, &inputs.items[i], vertices, index);
}

/* Stages that use what the job's gives. */

static name as_float(writer *w, name value, sm_scalar scalar)
{
    name type = scalar_type(w, float32);
    if (scalar.encoding == SM_FLOAT)
        return scalar.width == 32 ? value : EMIT(w, "OpFConvert %s %s", type, value);
    if (scalar.width < 32)
        value = EMIT(w, "OpSConvert %s %s", scalar_type(w, int32), value);
    return EMIT(w, "OpConvertSToF %s %s", type, value);
}

static name add_input(writer *w, name sum, const sm_vk_variable *v, name vertex)
{
    bool is_fragment = w->stage == SpvExecutionModelFragment;
    bool is_arrayed = v->vertices && !is_fragment;
    name type = mirror_type(w, v->type);
    if (is_arrayed)
        type = array_type(w, type, w->job->has->limits.maxTessellationPatchSize);
    name id = variable(w, "Input", type,
                       v->built_in == SpvBuiltInPosition ? "BuiltIn Position"
                       : is_fragment                     ? "Flat"
                                                         : NULL);
    copy_decorations(w, v->id, id);
    sm_vk_paths paths = sm_vk_list_paths(w->job, v->type);
    for (uint32_t i = 0; i < paths.count; i++) {
        sm_scalar scalar = sm_scalar_of(w->job->m, paths.items[i].type);
        name pointer = point_to(w, "Input", id, is_arrayed ? vertex : "", &paths.items[i]);
        name value = as_float(w, EMIT(w, "OpLoad %s %s", scalar_type(w, scalar), pointer), scalar);
        sum = EMIT(w, "OpFAdd %s %s %s", scalar_type(w, float32), sum, value);
    }
    return sum;
}

/* Gives out the sum of the job's outputs, so that none of them is dead. */
static void write_consumer(writer *w, bool consumes, name vertex, const char *decoration)
{
    sm_vk_variables outputs = sm_vk_list_variables(w->job, SpvStorageClassOutput);
    name sum = real(w, 1);
    for (uint32_t i = 0; consumes && i < outputs.count; i++) {
        const sm_vk_variable *v = &outputs.items[i];
        if (v->built_in == SpvBuiltInMax ||
            (v->built_in == SpvBuiltInPosition && w->stage != SpvExecutionModelFragment))
            sum = add_input(w, sum, v, vertex);
    }
    write_output(
        w, vec4(w), 0, NULL, decoration,
        EMIT(w, "OpCompositeConstruct %s %s %s %s %s", vec4(w), sum, sum, sum, real(w, 1)));
}

/* The stages, one by one. */

static void add_mode(writer *w, const char *mode)
{
    sm_text_format(&w->modes, "OpExecutionMode %%main %s\n", mode);
}

/* Either tessellation stage may state each of these, so we state what the job's does not. */
static void add_tessellation_modes(writer *w)
{
    const sm_vk_job *job = w->job;
    enable(w, "Tessellation");
    if (!sm_vk_mode(job, SpvExecutionModeTriangles) && !sm_vk_mode(job, SpvExecutionModeQuads) &&
        !sm_vk_mode(job, SpvExecutionModeIsolines))
        add_mode(w, "Quads");
    if (!sm_vk_mode(job, SpvExecutionModeSpacingEqual) &&
        !sm_vk_mode(job, SpvExecutionModeSpacingFractionalEven) &&
        !sm_vk_mode(job, SpvExecutionModeSpacingFractionalOdd))
        add_mode(w, "SpacingEqual");
    if (!sm_vk_mode(job, SpvExecutionModeVertexOrderCw) &&
        !sm_vk_mode(job, SpvExecutionModeVertexOrderCcw))
        add_mode(w, "VertexOrderCw");
}

static void write_control(writer *w)
{
    uint32_t vertices = sm_vk_patch_size(w->job);
    add_tessellation_modes(w);
    add_mode(w, TEXT(w, "OutputVertices %u", vertices));
    write_producer(w, vertices, true);
    name level = choose(w, float32, (double[]){2, 3, 4});
    for (uint32_t count = 2; count <= 4; count += 2) {
        name type = array_type(w, scalar_type(w, float32), count);
        name id =
            output(w, type, 0, count == 2 ? "BuiltIn TessLevelInner" : "BuiltIn TessLevelOuter");
        sm_text_format(&w->annotations, "OpDecorate %s Patch\n", id);
        name pair = TEXT(w, "%s %s", level, level);
        store(w, id, EMIT(w, "OpCompositeConstruct %s %s %s", type, pair, count == 4 ? pair : ""));
    }
}

static void write_evaluation(writer *w)
{
    add_tessellation_modes(w);
    const sm_inst *stated = sm_vk_mode(w->job, SpvExecutionModeOutputVertices);
    if (!stated)
        add_mode(w, "OutputVertices 1");
    /* Any vertex may be the one that is read. */
    name type = scalar_type(w, int32),
         count = constant(w, int32, stated ? sm_arg(w->job->m, stated, 2) : 1);
    name vertex = EMIT(w, "OpSMod %s %s %s", type, load_built_in(w, type, "PrimitiveId"), count);
    write_consumer(w, true, vertex, "BuiltIn Position");
    if (sm_vk_mode(w->job, SpvExecutionModePointMode) &&
        w->job->has->core.shaderTessellationAndGeometryPointSize) {
        enable(w, "TessellationPointSize");
        write_output(w, scalar_type(w, float32), 0, NULL, "BuiltIn PointSize", real(w, 1));
    }
}

static void enable_meshes(writer *w)
{
    enable(w, "MeshShadingEXT");
    sm_text_add(&w->extensions, "OpExtension \"SPV_EXT_mesh_shader\"\n");
}

static void write_mesh(writer *w)
{
    const sm_scalar uint32 = {SM_UNSIGNED, 32};
    enable_meshes(w);
    add_mode(w, "LocalSize 1 1 1");
    add_mode(w, "OutputVertices 1");
    add_mode(w, "OutputPrimitivesEXT 1");
    add_mode(w, "OutputTrianglesEXT");
    name zero = constant(w, uint32, 0), one = constant(w, uint32, 1);
    name triangle = repeated_type(w, "Vector", scalar_type(w, uint32), 3);
    sm_text_format(&w->body, "OpSetMeshOutputsEXT %s %s\n", one, one);
    write_output(w, triangle, 1, zero, "BuiltIn PrimitiveTriangleIndicesEXT",
                 declare(w, "%corners", TEXT(w, "OpConstantNull %s", triangle)));
    write_output(w, vec4(w), 1, zero, "BuiltIn Position",
                 declare(w, "%origin", TEXT(w, "OpConstantNull %s", vec4(w))));
}

/* It is never run, so any address will do for the scene. */
static void write_ray_generation(writer *w)
{
    enable(w, "RayTracingKHR");
    sm_text_add(&w->extensions, "OpExtension \"SPV_KHR_ray_tracing\"\n");
    name word = scalar_type(w, (sm_scalar){SM_UNSIGNED, 32});
    name launch = load_built_in(w, repeated_type(w, "Vector", word, 3), "LaunchIdKHR");
    name any = EMIT(w, "OpCompositeExtract %s %s 2", word, launch);
    if (w->job->interface->stage == SpvExecutionModelCallableKHR) {
        sm_text_format(&w->body, "OpExecuteCallableKHR %s %s\n", any,
                       variable(w, "CallableDataKHR", vec4(w), NULL));
        return;
    }
    name address = EMIT(w, "OpVectorShuffle %s %s %s 0 1", repeated_type(w, "Vector", word, 2),
                        launch, launch);
    name scene = EMIT(w, "OpConvertUToAccelerationStructureKHR %s %s",
                      declare(w, "%scene", "OpTypeAccelerationStructureKHR"), address);
    name ray = EMIT(w, "OpConvertUToF %s %s",
                    repeated_type(w, "Vector", scalar_type(w, float32), 3), launch);
    sm_text_format(&w->body, "OpTraceRayKHR %s %s %s %s %s %s %s %s %s %s %s\n", scene, any, any,
                   any, any, any, ray, real(w, 0), ray, real(w, 1),
                   variable(w, "RayPayloadKHR", vec4(w), NULL));
}

/* Gives the name of the execution model. */
static const char *write_stage(writer *w)
{
    SpvExecutionModel tested = w->job->interface->stage;
    switch (w->stage) {
    case SpvExecutionModelVertex:
        write_producer(w, 0, tested != SpvExecutionModelTessellationEvaluation);
        return "Vertex";
    case SpvExecutionModelTessellationControl:
        write_control(w);
        return "TessellationControl";
    case SpvExecutionModelTessellationEvaluation:
        write_evaluation(w);
        return "TessellationEvaluation";
    case SpvExecutionModelMeshEXT:
        write_mesh(w);
        return "MeshEXT";
    case SpvExecutionModelRayGenerationKHR:
        write_ray_generation(w);
        return "RayGenerationKHR";
    default:
        if (tested == SpvExecutionModelMeshEXT)
            enable_meshes(w);
        add_mode(w, "OriginUpperLeft");
        write_consumer(w, tested != SpvExecutionModelTessellationControl, NULL, "Location 0");
        return "Fragment";
    }
}

void sm_vk_write_companion(sm_vk_job *job, SpvExecutionModel stage, sm_words *words)
{
    writer w = {job, .stage = stage};
    enable(&w, "Shader");
    const char *model = write_stage(&w);
    const char *text =
        TEXT(&w,
             "; Version: 1.4\n%s%sOpMemoryModel Logical GLSL450\n"
             "OpEntryPoint %s %%main \"main\"%s\n%s%s%s"
             "%%void = OpTypeVoid\n%%procedure = OpTypeFunction %%void\n"
             "%%main = OpFunction %%void None %%procedure\n%%start = OpLabel\n"
             "%sOpReturn\nOpFunctionEnd\n",
             sm_text_string(&w.capabilities), sm_text_string(&w.extensions), model,
             sm_text_string(&w.interface), sm_text_string(&w.modes), sm_text_string(&w.annotations),
             sm_text_string(&w.globals), sm_text_string(&w.body));
    sm_error error;
    bool has_version, assembled = sm_assemble(text, strlen(text), words, &has_version, &error);
    assert(assembled);
    sm_text *texts[] = {&w.capabilities, &w.extensions, &w.interface, &w.modes,
                        &w.annotations,  &w.globals,    &w.body};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++)
        sm_vector_free(texts[i]);
}
