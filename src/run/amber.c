/* The bindings and the generated stages are the Vulkan executor's, so that a driver is given by
 * Amber what it was given by us. */
#include "run/amber.h"

#include <ctype.h>
#include <strings.h>

#include "ir/binary.h"
#include "ir/features.h"
#include "run/amber_features.h"
#include "run/amber_values.h"
#include "run/vulkan/job.h"
#include "tools/spirv_tools.h"

enum {
    ALL_CHANNELS = 0xf
};

typedef struct {
    sm_vk_job job; /* without a device */
    const sm_result *expected;
    sm_error *error;
    sm_text declarations, pipeline, commands, checks;
} writer;

#define TEXT(w, ...) sm_arena_format((w)->job.arena, __VA_ARGS__)

static bool write_shader(writer *w, const char *stage, const char *name, const sm_words *words,
                         uint32_t minor_version)
{
    sm_text assembly = {0};
    bool ok = sm_disassemble(words, SM_BARE_LINES, &assembly, w->error);
    sm_text_format(&w->declarations, "\nSHADER %s %s SPIRV-ASM TARGET_ENV spv1.%u\n", stage, name,
                   minor_version);
    /* Amber ends the shader at "END" even within a string, where a backslash changes nothing. */
    const char *rest = sm_text_string(&assembly);
    for (const char *end; (end = strstr(rest, "END")); rest = end + strlen("END"))
        sm_text_format(&w->declarations, "%.*sEN\\D", (int)(end - rest), rest);
    sm_text_format(&w->declarations, "%sEND\n\n", rest);
    sm_vector_free(&assembly);
    return ok;
}

static bool is_identifier(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalpha((unsigned char)*c) && *c != '_' && (c == name || !isdigit((unsigned char)*c)))
            return false;
    return *name && strcasecmp(name, "nan") != 0;
}

static bool attach_shader(writer *w, const char *stage)
{
    sm_vk_job *job = &w->job;
    if (!is_identifier(job->interface->name))
        return sm_fail_input(w->error, "Amber cannot spell the name of the entry point");
    sm_text_format(&w->pipeline, "  ATTACH shader ENTRY_POINT %s", job->interface->name);
    VkSpecializationInfo constants = sm_vk_specialization(job);
    for (uint32_t i = 0; i < constants.mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &constants.pMapEntries[i];
        if (entry->size != sizeof(uint32_t))
            return sm_fail_input(w->error,
                                 "Amber cannot specialize constant %u, which is not of 32 bits",
                                 entry->constantID);
        sm_text_format(
            &w->pipeline, " \\\n    SPECIALIZE %u AS uint32 %u", entry->constantID,
            (uint32_t)sm_read_bits((const uint8_t *)constants.pData + entry->offset, 32));
    }
    sm_text_add(&w->pipeline, "\n");
    sm_words words = {0};
    if (job->interface->stage == SpvExecutionModelVertex)
        sm_vk_write_capturing_shader(job, &job->bindings.items[job->bindings.count - 1].resource,
                                     &words);
    else
        sm_module_write(job->m, &words);
    bool ok = write_shader(w, stage, "shader", &words, sm_minor_version(job->m));
    sm_vector_free(&words);
    return ok;
}

/* Resources. */

static bool declare_buffer(writer *w, const char *name, sm_amber_type type, bool has_texels,
                           const sm_bytes *bytes)
{
    if (!bytes->count)
        return sm_fail_input(w->error, "Amber has no empty buffers");
    sm_text_format(&w->declarations, "BUFFER %s DATA_TYPE ", name);
    sm_amber_name_type(type, has_texels, &w->declarations);
    return sm_amber_write_content(type, bytes, false, &w->declarations, w->error);
}

static bool declare_image(writer *w, const char *name, const sm_vk_binding *binding,
                          const sm_bound *bound)
{
    const sm_module *m = w->job.m;
    const sm_inst *image = sm_def(m, binding->resource.type);
    uint32_t dimensions = sm_arg(m, image, SM_VK_IMAGE_DIMENSIONS);
    if (dimensions > SpvDim3D || sm_arg(m, image, SM_VK_IMAGE_ARRAYED) ||
        sm_arg(m, image, SM_VK_IMAGE_MULTISAMPLED))
        return sm_fail_input(w->error,
                             "Amber cannot fill a cube, an arrayed or a multisampled image, "
                             "or an input attachment");
    sm_amber_type type = sm_amber_type_of_texel(bound->image.format);
    sm_text *text = &w->declarations;
    sm_text_format(text, "IMAGE %s FORMAT ", name);
    if (!(binding->uses & SM_VK_COMPARES))
        sm_amber_name_type(type, true, text);
    else if (bound->image.format == SpvImageFormatR32f)
        sm_text_add(text, "D32_SFLOAT");
    else
        return sm_fail_input(w->error, "depth comparison needs an r32f image");
    sm_text_format(text, " DIM_%uD WIDTH %u", dimensions + 1, bound->image.width);
    if (dimensions >= SpvDim2D)
        sm_text_format(text, " HEIGHT %u", bound->image.height);
    if (dimensions == SpvDim3D)
        sm_text_format(text, " DEPTH %u", bound->image.layers);
    return sm_amber_write_content(type, &bound->bytes, true, text, w->error);
}

static bool supply(writer *w, const char *name, const sm_vk_binding *binding, uint32_t element)
{
    const sm_resource *resource = &binding->resource;
    const sm_bound *bound = sm_find_bound(w->job.inputs, resource->set, resource->binding, element);
    if (!bound)
        return sm_fail_input(w->error, "the inputs have nothing for it");
    const sm_part *part = w->expected ? sm_part_for_resource(w->expected, resource, element) : NULL;
    if (part)
        sm_amber_expect(name, part, ALL_CHANNELS, &w->checks);
    if (sm_holds_block(resource))
        return declare_buffer(w, name, sm_amber_type_of_buffer(bound->bytes.count, part), false,
                              &bound->bytes);
    if (resource->kind == SM_UNIFORM_TEXEL_BUFFER || resource->kind == SM_STORAGE_TEXEL_BUFFER)
        return declare_buffer(w, name, sm_amber_type_of_texel(bound->image.format), true,
                              &bound->bytes);
    return declare_image(w, name, binding, bound);
}

static bool bind(writer *w, const sm_vk_binding *binding)
{
    static const char *const roles[] = {
        [SM_UNIFORM_BUFFER] = "uniform",
        [SM_STORAGE_BUFFER] = "storage",
        [SM_SAMPLED_IMAGE] = "sampled_image",
        [SM_COMBINED_IMAGE] = "combined_image_sampler",
        [SM_STORAGE_IMAGE] = "storage_image",
        [SM_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
        [SM_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
        [SM_INPUT_ATTACHMENT] = NULL, /* declare_image refuses it */
    };
    const sm_resource *r = &binding->resource;
    const char *sampler = TEXT(w, "sampler_%u_%u", r->set, r->binding);
    bool is_sampler = r->kind == SM_SAMPLER, compares = binding->uses & SM_VK_COMPARES;
    if (is_sampler || r->kind == SM_COMBINED_IMAGE) {
        if (compares && binding->uses & SM_VK_SAMPLES)
            return sm_fail_input(w->error, "it is used both with and without depth comparison");
        sm_text_format(&w->declarations, "SAMPLER %s%s\n", sampler,
                       compares ? " COMPARE on COMPARE_OP less_or_equal" : "");
    }
    sm_text_format(&w->pipeline, "  BIND %s%s", is_sampler ? "SAMPLER" : "BUFFER",
                   r->count > 1 ? "_ARRAY" : "");
    for (uint32_t element = 0; element < r->count; element++) {
        const char *name =
            is_sampler ? sampler
            : binding->captures
                ? "outputs"
                : TEXT(w, "%s_%u_%u%s", sm_holds_block(r) ? "buffer" : "image", r->set, r->binding,
                       r->count > 1 ? TEXT(w, "_%u", element) : "");
        if (!is_sampler && !binding->captures && !supply(w, name, binding, element))
            return false;
        sm_text_format(&w->pipeline, " %s", name);
    }
    if (!is_sampler)
        sm_text_format(&w->pipeline, " AS %s", roles[r->kind]);
    if (r->kind == SM_COMBINED_IMAGE)
        sm_text_format(&w->pipeline, " SAMPLER %s", sampler);
    sm_text_format(&w->pipeline, " DESCRIPTOR_SET %u BINDING %u\n", r->set, r->binding);
    return true;
}

static bool bind_push_constants(writer *w)
{
    const sm_resource *pushed = w->job.pushed;
    const sm_bound *bound =
        pushed ? sm_find_bound(w->job.inputs, pushed->set, pushed->binding, 0) : NULL;
    if (!bound)
        return !pushed || sm_fail_input(w->error, "the inputs have no push constants");
    sm_bytes padded = {0};
    sm_vector_copy(&padded, &bound->bytes);
    sm_vector_cover(&padded, (bound->bytes.count - !!bound->bytes.count) | 3);
    sm_text_add(&w->pipeline, "  BIND BUFFER pushed AS push_constant\n");
    bool ok =
        declare_buffer(w, "pushed", sm_amber_type_of_buffer(padded.count, NULL), false, &padded);
    sm_vector_free(&padded);
    return ok;
}

static bool bind_resources(writer *w)
{
    for (uint32_t i = 0; i < w->job.bindings.count; i++) {
        const sm_vk_binding *binding = &w->job.bindings.items[i];
        if (!bind(w, binding))
            return sm_fail_within(
                w->error, "%s",
                sm_name_binding(binding->resource.set, binding->resource.binding, 0).text);
    }
    return bind_push_constants(w);
}

/* Fragment shaders. */

/* Amber has no write masks, so the other channels are undefined. */
static uint32_t written_channels(const sm_ports *outputs, uint32_t location)
{
    uint32_t channels = 0;
    for (uint32_t i = 0; i < outputs->count; i++)
        if (outputs->items[i].built_in == SpvBuiltInMax && outputs->items[i].location == location)
            channels |= 1u << outputs->items[i].component;
    return channels;
}

static void attach_colour(writer *w, uint32_t location, SpvImageFormat format)
{
    sm_text_format(&w->declarations, "BUFFER colour_%u FORMAT ", location);
    sm_amber_name_type(sm_amber_type_of_texel(format), true, &w->declarations);
    sm_text_add(&w->declarations, "\n");
    sm_text_format(&w->pipeline, "  BIND BUFFER colour_%u AS color LOCATION %u\n", location,
                   location);
}

static void attach_targets(writer *w)
{
    const sm_result *parts = w->expected ? w->expected : w->job.result;
    uint32_t colours = 0;
    for (uint32_t i = 0; i < parts->count; i++) {
        const sm_part *part = &parts->items[i];
        const char *name = "depth";
        uint32_t channels = ALL_CHANNELS;
        if (part->kind == SM_PART_COLOUR) {
            /* Amber allows no gaps. */
            for (; colours <= part->location; colours++)
                attach_colour(w, colours, part->image.format);
            name = TEXT(w, "colour_%u", part->location);
            channels = written_channels(&w->job.interface->outputs, part->location);
        } else if (part->kind == SM_PART_DEPTH) {
            sm_text_add(&w->declarations, "BUFFER depth FORMAT D32_SFLOAT\n");
            sm_text_add(&w->pipeline, "  BIND BUFFER depth AS depth_stencil\n  DEPTH\n    TEST on\n"
                                      "    WRITE on\n    COMPARE_OP always\n  END\n");
            sm_text_add(&w->commands, "CLEAR_DEPTH pipeline 1.0\n");
        } else {
            continue;
        }
        if (w->expected)
            sm_amber_expect(name, part, channels, &w->checks);
    }
}

static bool draw_triangle(writer *w)
{
    uint32_t width = w->job.inputs->width, height = w->job.inputs->height;
    sm_words words = {0};
    sm_vk_write_companion(&w->job, SpvExecutionModelVertex, &words);
    /* It needs nothing newer than 1.3, which is what Amber's default of Vulkan 1.1 takes. */
    bool ok = write_shader(w, "vertex", "triangle", &words, 3);
    sm_vector_free(&words);
    sm_text_add(&w->declarations,
                "# Amber needs vertex data. The indices make the triangle face the front.\n"
                "BUFFER unused DATA_TYPE float SIZE 3 FILL 0\n"
                "BUFFER corners DATA_TYPE uint32 DATA 0 2 1 END\n");
    sm_text_format(&w->pipeline,
                   "  ATTACH triangle\n  VERTEX_DATA unused LOCATION 0\n  INDEX_DATA corners\n"
                   "  FRAMEBUFFER_SIZE %u %u\n  VIEWPORT 0.0 0.0 SIZE %u.0 %u.0\n",
                   width, height, 2 * width, 2 * height);
    attach_targets(w);
    sm_text_add(&w->commands,
                "CLEAR_COLOR pipeline 0 0 0 0\nCLEAR pipeline\n"
                "RUN pipeline DRAW_ARRAY AS TRIANGLE_LIST INDEXED START_IDX 0 COUNT 3\n");
    return ok;
}

/* Vertex shaders. */

static bool supply_attribute(writer *w, uint32_t location, sm_scalar scalar)
{
    const sm_ports *ports = &w->job.interface->inputs;
    uint32_t values[SM_VERTEX_COUNT][4] = {{0}};
    for (uint32_t i = 0; i < ports->count; i++) {
        const sm_port *port = &ports->items[i];
        if (port->built_in != SpvBuiltInMax || port->location != location)
            continue;
        if (port->scalar.width == 64)
            return sm_fail_input(w->error, "location %u: we give Amber no 64-bit attributes",
                                 location);
        const sm_stage_input *input = sm_find_stage_input(w->job.inputs, port);
        for (uint32_t vertex = 0; input && vertex < SM_VERTEX_COUNT; vertex++)
            values[vertex][port->component] =
                (uint32_t)sm_vk_widened_bits(input->values[vertex], port->scalar);
    }
    const char *name = TEXT(w, "attribute_%u", location);
    sm_text_format(&w->pipeline, "  VERTEX_DATA %s LOCATION %u\n", name, location);
    return declare_buffer(w, name, sm_amber_type_of_texel(sm_wide_format_for(scalar)), true,
                          &(sm_bytes){(uint8_t *)values, sizeof values, sizeof values});
}

/* Adds what the capturing shader must store for one port of one vertex. */
static void add_captured(const writer *w, const sm_port *port, uint32_t vertex, sm_part *captured)
{
    const sm_part *part = sm_part_for_port(w->expected, port);
    uint32_t offset = vertex * part->stride + 4 * port->component;
    uint64_t bits = sm_read_bits(part->bytes.items + offset, port->scalar.width);
    if (port->scalar.width < 32)
        bits = sm_vk_widened_bits(sm_number_value(bits, port->scalar), port->scalar);
    for (uint32_t i = 0; i < part->written.count; i++) {
        sm_written written = part->written.items[i];
        if (written.offset != offset)
            continue;
        written.offset = captured->bytes.count;
        written.scalar = sm_vk_widened(port->scalar);
        sm_vector_push(&captured->written, written);
    }
    sm_vector_append(&captured->bytes, &bits, sizeof bits);
}

static bool draw_points(writer *w)
{
    const sm_ports *inputs = &w->job.interface->inputs, *outputs = &w->job.interface->outputs;
    bool has_attribute = false;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const sm_port *port = &inputs->items[i];
        const char *line = TEXT(w, " LOCATION %u\n", port->location);
        if (port->built_in != SpvBuiltInMax || strstr(w->pipeline.items, line))
            continue;
        if (!supply_attribute(w, port->location, port->scalar))
            return false;
        has_attribute = true;
    }
    /* Amber needs one. */
    if (!has_attribute && !supply_attribute(w, 0, (sm_scalar){SM_FLOAT, 32}))
        return false;
    sm_text_format(&w->declarations,
                   "# An added entry point stores each vertex's outputs here, 8 bytes a scalar.\n"
                   "BUFFER outputs DATA_TYPE uint32 SIZE %zu FILL 0\n",
                   sm_vk_captured_size(&w->job) / sizeof(uint32_t));
    sm_text_add(&w->pipeline, "  FRAMEBUFFER_SIZE 1 1\n");
    sm_text_format(&w->commands, "RUN pipeline DRAW_ARRAY AS POINT_LIST START_IDX 0 COUNT %u\n",
                   SM_VERTEX_COUNT);
    sm_part captured = {0};
    for (uint32_t vertex = 0; w->expected && vertex < SM_VERTEX_COUNT; vertex++)
        for (uint32_t i = 0; i < outputs->count; i++)
            add_captured(w, &outputs->items[i], vertex, &captured);
    sm_amber_expect("outputs", &captured, ALL_CHANNELS, &w->checks);
    sm_vector_free(&captured.bytes);
    sm_vector_free(&captured.written);
    return true;
}

static bool write_sections(writer *w)
{
    const uint32_t *groups = w->job.inputs->groups;
    SpvExecutionModel stage = w->job.interface->stage;
    if (stage != SpvExecutionModelGLCompute && stage != SpvExecutionModelFragment &&
        stage != SpvExecutionModelVertex)
        return sm_fail_input(w->error, "only compute, fragment and vertex shaders can be run");
    if (!sm_vk_list_bindings(&w->job))
        return sm_fail_input(w->error, "%s", sm_text_string(&w->job.outcome->message));
    if (stage == SpvExecutionModelFragment)
        return attach_shader(w, "fragment") && bind_resources(w) && draw_triangle(w);
    if (stage == SpvExecutionModelVertex)
        return attach_shader(w, "vertex") && bind_resources(w) && draw_points(w);
    sm_text_format(&w->commands, "RUN pipeline %u %u %u\n", groups[0], groups[1], groups[2]);
    return attach_shader(w, "compute") && bind_resources(w);
}

static void join_sections(const writer *w, const sm_launch *launch, sm_text *script)
{
    uint32_t minor = sm_minor_version(launch->module);
    sm_text_format(script, "#!amber\n# Run it with: amber -d -v 1.%u FILE\n",
                   minor <= 3   ? 1
                   : minor <= 5 ? 2
                                : 3);
    sm_amber_request_features(launch, script);
    sm_text_format(script,
                   "SET ENGINE_DATA fence_timeout_ms 60000\n%s\nPIPELINE %s pipeline\n%sEND\n\n%s",
                   w->declarations.items,
                   launch->interface.stage == SpvExecutionModelGLCompute ? "compute" : "graphics",
                   w->pipeline.items, w->commands.items);
    if (w->checks.count)
        sm_text_format(script, "\n# IDX counts bytes. GE and LE bound what Vulkan lets vary.\n%s",
                       w->checks.items);
}

bool sm_write_amber(const sm_launch *launch, const sm_result *expected, sm_text *script,
                    sm_error *error)
{
    sm_arena arena = {0};
    sm_result start = {0};
    sm_device_outcome outcome = {0};
    writer w = {{.arena = &arena,
                 .m = launch->module,
                 .interface = &launch->interface,
                 .inputs = launch->inputs,
                 .runs = true,
                 .result = &start,
                 .outcome = &outcome},
                expected,
                .error = error};
    sm_start_result(&start, launch);
    bool ok = write_sections(&w);
    if (ok)
        join_sections(&w, launch, script);
    sm_text *texts[] = {&w.declarations, &w.pipeline, &w.commands, &w.checks, &outcome.message};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++)
        sm_vector_free(texts[i]);
    sm_result_free(&start);
    sm_arena_free(&arena);
    return ok;
}
