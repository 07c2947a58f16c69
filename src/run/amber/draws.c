/* What a fragment or a vertex shader is drawn with, and where its outputs go. */
#include "run/amber/writer.h"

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

static void attach_colour(sm_amber_writer *w, uint32_t location, SpvImageFormat format)
{
    sm_text_format(&w->declarations, "BUFFER colour_%u FORMAT ", location);
    sm_amber_name_type(sm_amber_type_of_texel(format), true, &w->declarations);
    sm_text_add(&w->declarations, "\n");
    sm_text_format(&w->pipeline, "  BIND BUFFER colour_%u AS color LOCATION %u\n", location,
                   location);
}

static void attach_targets(sm_amber_writer *w)
{
    const sm_result *parts = w->expected ? w->expected : w->job.result;
    uint32_t colours = 0;
    for (uint32_t i = 0; i < parts->count; i++) {
        const sm_part *part = &parts->items[i];
        const char *name = "depth";
        uint32_t channels = SM_AMBER_ALL_CHANNELS;
        if (part->kind == SM_PART_COLOUR) {
            /* Amber allows no gaps. */
            for (; colours <= part->location; colours++)
                attach_colour(w, colours, part->image.format);
            name = sm_arena_format(w->job.arena, "colour_%u", part->location);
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

bool sm_amber_draw_triangle(sm_amber_writer *w)
{
    uint32_t width = w->job.inputs->width, height = w->job.inputs->height;
    sm_words words = {0};
    sm_vk_write_companion(&w->job, SpvExecutionModelVertex, &words);
    /* It needs nothing newer than 1.3, which is what Amber's default of Vulkan 1.1 takes. */
    bool ok = sm_amber_write_shader(w, "vertex", "triangle", &words, 3);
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

static bool supply_attribute(sm_amber_writer *w, uint32_t location, sm_scalar scalar)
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
    const char *name = sm_arena_format(w->job.arena, "attribute_%u", location);
    sm_text_format(&w->pipeline, "  VERTEX_DATA %s LOCATION %u\n", name, location);
    return sm_amber_declare_buffer(w, name, sm_amber_type_of_texel(sm_wide_format_for(scalar)),
                                   true,
                                   &(sm_bytes){(uint8_t *)values, sizeof values, sizeof values});
}

/* Adds what the capturing shader must store for one port of one vertex. */
static void add_captured(const sm_amber_writer *w, const sm_port *port, uint32_t vertex,
                         sm_part *captured)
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

static bool is_first_at_location(const sm_ports *ports, const sm_port *port)
{
    for (const sm_port *earlier = ports->items; earlier < port; earlier++)
        if (earlier->built_in == SpvBuiltInMax && earlier->location == port->location)
            return false;
    return port->built_in == SpvBuiltInMax;
}

bool sm_amber_draw_points(sm_amber_writer *w)
{
    const sm_ports *inputs = &w->job.interface->inputs, *outputs = &w->job.interface->outputs;
    bool has_attribute = false;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const sm_port *port = &inputs->items[i];
        if (!is_first_at_location(inputs, port))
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
    sm_amber_expect("outputs", &captured, SM_AMBER_ALL_CHANNELS, &w->checks);
    sm_vector_free(&captured.bytes);
    sm_vector_free(&captured.written);
    return true;
}
