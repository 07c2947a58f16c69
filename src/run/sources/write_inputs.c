/* Writes the inputs format of docs/files.md, with a line for each short run of numbers. It holds
 * no text from the shader. */
#include <inttypes.h>
#include <math.h>

#include "base/map.h"
#include "ir/decorations.h"
#include "run/layout.h"
#include "run/number.h"
#include "run/sources.h"

enum {
    RUN_LENGTH = 16,
    HEX_RUN_LENGTH = 256,
    /* Past this, data go as hexadecimal, which keeps the file within the limits for reading it. */
    MOST_NUMBERS = 200000,
};

typedef struct {
    const sm_launch *launch;
    sm_text *json;
    uint32_t numbers;
} writer;

static void write_scalar(sm_text *json, uint64_t bits, sm_scalar scalar)
{
    double value = sm_number_value(bits, scalar);
    if (scalar.encoding == SM_BOOLEAN)
        sm_text_add(json, bits ? "true" : "false");
    else if (!isfinite(value) || (scalar.encoding == SM_UNSIGNED && bits > INT64_MAX))
        sm_text_format(json, "\"0x%" PRIx64 "\"", bits);
    else if (scalar.encoding == SM_FLOAT && value == 0)
        sm_text_add(json, bits ? "-0.0" : "0");
    else if (scalar.encoding == SM_FLOAT)
        sm_text_format(json, "%.*g", scalar.width == 64 ? 17 : 9, value);
    else
        sm_text_format(json, "%" PRId64,
                       value < 0 ? sm_sign_extended(bits, scalar.width) : (int64_t)bits);
}

static void start_item(sm_text *json, int depth)
{
    sm_text_format(json, "%s\n%*s{", json->items[json->count - 1] == '[' ? "" : ",", depth, "");
}

/* For each byte, the scalar that starts there, if any. */
static sm_scalar *map_scalars(writer *w, const sm_resource *resource, const sm_bound *bound)
{
    sm_scalar *scalars = sm_allocate(sizeof *scalars * (bound->bytes.count + 1));
    sm_layout layout = {0};
    sm_error ignored;
    if (w->numbers + bound->bytes.count / 4 > MOST_NUMBERS)
        return scalars;
    w->numbers += bound->bytes.count / 4;
    if (bound->image.format) {
        sm_scalar channel = sm_texel_format_of(bound->image.format)->channel;
        for (uint32_t at = 0; at < bound->bytes.count; at += channel.width / 8u)
            scalars[at] = channel;
    } else if (sm_lay_out(&layout, w->launch->module, &w->launch->inputs->specializations,
                          resource->type, bound->bytes.count, &ignored)) {
        for (uint32_t i = 0; i < layout.fields.count; i++)
            scalars[layout.fields.items[i].offset] = layout.fields.items[i].scalar;
    }
    sm_vector_free(&layout.fields);
    return scalars;
}

static void write_data(writer *w, const sm_resource *resource, const sm_bound *bound)
{
    const uint8_t *bytes = bound->bytes.items;
    sm_scalar *scalars = map_scalars(w, resource, bound);
    sm_text_add(w->json, ", \"rest\": \"zeros\", \"data\": [");
    for (uint32_t at = 0; at < bound->bytes.count;) {
        sm_scalar scalar = scalars[at];
        if (!scalar.width && !bytes[at]) {
            at++;
            continue;
        }
        start_item(w->json, 6);
        sm_text_format(w->json, "\"offset\": %u, \"%s\": %s", at,
                       scalar.width ? sm_scalar_name(scalar) : "hex", scalar.width ? "[" : "\"");
        for (uint32_t i = 0;
             i < (scalar.width ? RUN_LENGTH : HEX_RUN_LENGTH) && at < bound->bytes.count &&
             scalars[at].width == scalar.width && scalars[at].encoding == scalar.encoding;
             i++, at += SM_MAX(scalar.width / 8u, 1)) {
            if (scalar.width) {
                sm_text_add(w->json, i ? ", " : "");
                write_scalar(w->json, sm_read_bits(bytes + at, scalar.width), scalar);
            } else {
                const char *digits = "0123456789abcdef";
                sm_text_append(w->json, (char[]){digits[bytes[at] / 16], digits[bytes[at] % 16]},
                               2);
            }
        }
        sm_text_add(w->json, scalar.width ? "]}" : "\"}");
    }
    sm_text_add(w->json, "]}");
    free(scalars);
}

static void write_bound(writer *w, const sm_resource *resource, const sm_bound *bound)
{
    sm_image_shape image = bound->image;
    if (resource->kind == SM_PUSH_CONSTANTS) {
        sm_text_add(w->json, ",\n  \"push_constants\": {");
    } else {
        start_item(w->json, 4);
        sm_text_format(w->json, "\"set\": %u, \"binding\": %u, ", bound->set, bound->binding);
    }
    if (bound->element)
        sm_text_format(w->json, "\"element\": %u, ", bound->element);
    if (image.format)
        sm_text_format(w->json, "\"format\": \"%s\", \"size\": [%u, %u, %u]",
                       sm_texel_format_of(image.format)->name, image.width, image.height,
                       image.layers);
    else
        sm_text_format(w->json, "\"size\": %u", bound->bytes.count);
    write_data(w, resource, bound);
}

/* Those of the kinds from `first` to `last`. */
static void write_bounds(writer *w, sm_resource_kind first, sm_resource_kind last)
{
    const sm_inputs *inputs = w->launch->inputs;
    bool *written = sm_allocate(inputs->bound.count + 1);
    for (uint32_t i = 0; i < w->launch->interface.resources.count; i++) {
        const sm_resource *resource = &w->launch->interface.resources.items[i];
        for (uint32_t element = 0;
             resource->kind >= first && resource->kind <= last && element < resource->count;
             element++) {
            const sm_bound *bound =
                sm_find_bound(inputs, resource->set, resource->binding, element);
            if (!bound || bound->blank || written[bound - inputs->bound.items])
                continue;
            written[bound - inputs->bound.items] = true;
            write_bound(w, resource, bound);
        }
    }
    free(written);
}

/* Defaults too, so that there is something to edit. */
static void write_specializations(const sm_launch *launch, sm_text *json)
{
    const sm_module *m = launch->module;
    sm_arena arena = {0};
    sm_map written = {.arena = &arena};
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        uint32_t id;
        uint64_t bits;
        if (!sm_find_decoration(m, inst->id, SpvDecorationSpecId, &id) || id == UINT32_MAX ||
            !sm_specialized_value(m, &launch->inputs->specializations, inst->id, &bits) ||
            !sm_map_add(&written, id + 1))
            continue;
        start_item(json, 4);
        sm_text_format(json, "\"id\": %u, \"value\": ", id);
        write_scalar(json, bits, sm_scalar_of(m, inst->type));
        sm_text_add(json, "}");
    }
    sm_arena_free(&arena);
}

static void write_stage_input(const sm_launch *launch, const sm_stage_input *input, sm_text *json)
{
    start_item(json, 4);
    sm_text_format(json, "\"location\": %u, \"component\": %u, \"values\": [", input->location,
                   input->component);
    uint32_t count = launch->interface.stage == SpvExecutionModelVertex ? SM_VERTEX_COUNT : 3;
    for (uint32_t i = 0; i < count; i++) {
        sm_text_add(json, i ? ", " : "");
        write_scalar(json, sm_float_bits(input->values[i], 64), (sm_scalar){SM_FLOAT, 64});
    }
    sm_text_add(json, "]}");
}

void sm_inputs_to_json(const sm_launch *launch, sm_text *json)
{
    const sm_inputs *inputs = launch->inputs;
    writer w = {launch, json, 0};
    sm_text_add(json, "{\n  \"version\": 1,\n  \"seed\": ");
    write_scalar(json, inputs->seed, (sm_scalar){SM_UNSIGNED, 64});
    sm_text_format(json,
                   ",\n  \"groups\": [%u, %u, %u],\n  \"size\": [%u, %u],\n  \"format\": \"%s\"",
                   inputs->groups[0], inputs->groups[1], inputs->groups[2], inputs->width,
                   inputs->height, sm_texel_format_of(inputs->format)->name);
    sm_text_add(json, ",\n  \"specializations\": [");
    write_specializations(launch, json);
    sm_text_add(json, "],\n  \"stage_inputs\": [");
    for (uint32_t i = 0; i < inputs->stage_inputs.count; i++)
        write_stage_input(launch, &inputs->stage_inputs.items[i], json);
    sm_text_add(json, "]");
    write_bounds(&w, SM_PUSH_CONSTANTS, SM_PUSH_CONSTANTS);
    sm_text_add(json, ",\n  \"buffers\": [");
    write_bounds(&w, SM_UNIFORM_BUFFER, SM_STORAGE_BUFFER);
    sm_text_add(json, "],\n  \"images\": [");
    write_bounds(&w, SM_SAMPLED_IMAGE, SM_INPUT_ATTACHMENT);
    sm_text_add(json, "]\n}\n");
}
