#include "run/generate.h"

#include "base/map.h"
#include "base/random.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "run/number.h"

enum {
    SAMPLED_SIDE = 16,
    LAYERS = 4, /* enough for any generated uniform to index */
    RUNTIME_LENGTH = 1024,
    RUNTIME_BYTES = 256 * 1024, /* at which that length gives way */
};

/* Sets that keep other values apart from those of buffers. */
enum {
    SPECIALIZATIONS = 1 << 30,
    STAGE_INPUTS,
};

static uint64_t mixed(uint64_t key, uint64_t part)
{
    sm_random random = {key};
    random.state = sm_random_next(&random) ^ part;
    return sm_random_next(&random);
}

static uint64_t key_of(uint64_t seed, uint32_t set, uint32_t binding, uint32_t element)
{
    return mixed(mixed(seed, (uint64_t)set << 32 | binding), element);
}

/* Few bits keep sums and products exact, and few negatives keep roots and powers defined. */
static double plausible_float(sm_random *random, uint8_t place)
{
    /* The diagonal outweighs the rest of its row, so the matrix has an inverse. */
    if (place == SM_ON_DIAGONAL)
        return sm_random_between(random, 4, 7) / 4.0;
    if (place == SM_OFF_DIAGONAL)
        return (sm_random_below(random, 7) - 2.0) / 16;
    double magnitude = sm_random_between(random, 1, 32) / 16.0;
    return sm_random_chance(random, 3) ? -magnitude : magnitude;
}

/* One that serves as an index, a count, a flag or a divisor. */
static double plausible_parameter(sm_random *random)
{
    static const uint8_t choices[] = {0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3};
    return choices[sm_random_below(random, SM_COUNT_OF(choices))];
}

/* Data are many, so among them even a rare zero would be divided by. */
static double plausible_datum(sm_random *random)
{
    return sm_random_between(random, 1, 15);
}

void sm_generate_fields(uint64_t seed, const sm_layout *layout, bool is_storage, sm_bound *bound)
{
    uint64_t key = key_of(seed, bound->set, bound->binding, bound->element);
    for (uint32_t i = 0; i < layout->fields.count; i++) {
        sm_field field = layout->fields.items[i];
        sm_random random = {mixed(key, field.offset)};
        double value = field.scalar.encoding == SM_FLOAT ? plausible_float(&random, field.place)
                       : is_storage                      ? plausible_datum(&random)
                                                         : plausible_parameter(&random);
        sm_write_bits(bound->bytes.items + field.offset, field.scalar.width,
                      sm_number_bits(value, field.scalar));
    }
}

void sm_generate_texels(uint64_t seed, sm_bound *bound)
{
    uint64_t key = key_of(seed, bound->set, bound->binding, bound->element);
    sm_scalar channel = sm_texel_format_of(bound->image.format)->channel;
    for (uint32_t offset = 0; offset < bound->bytes.count; offset += channel.width / 8u) {
        sm_random random = {mixed(key, offset)};
        double value;
        if (channel.encoding == SM_FLOAT)
            value = sm_random_between(&random, 1, 16) / 16.0;
        else if (sm_is_normalized(channel))
            value = sm_random_between(&random, 1, (uint32_t)sm_channel_scale(channel));
        else
            value = plausible_datum(&random);
        sm_write_bits(bound->bytes.items + offset, channel.width, sm_number_bits(value, channel));
    }
}

sm_stage_input sm_generate_stage_input(uint64_t seed, SpvExecutionModel stage, const sm_port *port)
{
    sm_stage_input input = {port->location, port->component, {0}};
    sm_random random = {key_of(seed, STAGE_INPUTS, port->location, port->component)};
    bool is_float = port->scalar.encoding == SM_FLOAT;
    if (stage == SpvExecutionModelVertex) {
        for (uint32_t i = 0; i < SM_VERTEX_COUNT; i++)
            input.values[i] =
                is_float ? sm_random_between(&random, 1, 32) / 16.0 : plausible_parameter(&random);
    } else if (!is_float) {
        input.values[0] = plausible_parameter(&random);
    } else {
        /* At the pixel centres of a 32x32 target this gives odd multiples of 1/256 in (0, 1), so no
         * multiple below 16 falls between the texels of a 16x16 image. Neighbouring components
         * slope differently, so that their derivatives are independent. */
        input.values[0] = (2 * sm_random_below(&random, 16) + 1) / 128.0;
        for (uint32_t axis = 0; axis < 2; axis++) {
            double slope = axis == port->component % 2 ? 0.5 : 0.25;
            bool falls = sm_random_chance(&random, 50);
            input.values[1 + axis] = falls ? -slope : slope;
            input.values[0] += falls ? slope : 0;
        }
    }
    return input;
}

static uint64_t nudged(sm_random *random, uint64_t bits, sm_scalar scalar)
{
    if (scalar.encoding == SM_BOOLEAN)
        return sm_random_below(random, 2);
    double value = sm_number_value(bits, scalar);
    if (scalar.encoding == SM_FLOAT)
        return sm_number_bits(value * sm_random_between(random, 2, 5) / 4, scalar);
    /* A count may have to stay within its default. Small numbers mostly choose a mode. */
    if (value > 2)
        return bits - sm_random_below(random, 2);
    return value < 0 ? bits : sm_random_between(random, value > 0, value > 0 ? 2 : 1);
}

/* Marks the constants that a type, an execution mode or the workgroup's size is made from. */
static sm_map sizing_constants(sm_arena *arena, const sm_module *m)
{
    sm_map sizing = {.arena = arena};
    for (const sm_inst *inst = sm_maybe_at(m, sm_at(m, SM_GLOBALS)->last); inst;
         inst = sm_prev(m, inst)) {
        bool sizes = sm_declares_type(inst);
        if (sm_is_constant_op(inst->op)) {
            sizes = sm_map_get(&sizing, inst->id) ||
                    sm_has_decoration(m, inst->id, SpvDecorationBuiltIn);
            sm_for_notes(note, m, inst->id)
                sizes |= note.user->op == SpvOpExecutionModeId;
            if (sizes)
                sm_map_add(&sizing, inst->id);
        }
        for (uint32_t i = 0; sizes && i < inst->arg_count; i++)
            if (sm_arg_is_id(m, inst, i))
                sm_map_add(&sizing, sm_arg(m, inst, i));
    }
    return sizing;
}

static bool find_spec_id(const sm_module *m, const sm_inst *inst, uint32_t *id)
{
    return inst->op >= SpvOpSpecConstantTrue && inst->op <= SpvOpSpecConstant &&
           sm_find_decoration(m, inst->id, SpvDecorationSpecId, id) && *id != UINT32_MAX;
}

void sm_generate_specializations(sm_inputs *inputs, const sm_module *m)
{
    if (!inputs->seed)
        return;
    sm_arena arena = {0};
    sm_map sizing = sizing_constants(&arena, m), settled = {.arena = &arena};
    uint32_t id;
    for (uint32_t i = 0; i < inputs->specializations.count; i++)
        if (inputs->specializations.items[i].id != UINT32_MAX)
            sm_map_add(&settled, inputs->specializations.items[i].id + 1);
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS))
        if (find_spec_id(m, inst, &id) && sm_map_get(&sizing, inst->id))
            sm_map_add(&settled, id + 1);
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        uint64_t bits;
        if (!find_spec_id(m, inst, &id) || !sm_specialized_value(m, NULL, inst->id, &bits) ||
            !sm_map_add(&settled, id + 1))
            continue;
        sm_random random = {key_of(inputs->seed, SPECIALIZATIONS, id, 0)};
        sm_vector_push(&inputs->specializations,
                       (sm_specialization){id, nudged(&random, bits, sm_scalar_of(m, inst->type))});
    }
    sm_arena_free(&arena);
}

/* How far invocations or pixels reach along an axis. */
static uint32_t reach(const sm_launch *launch, uint32_t axis)
{
    if (launch->interface.stage == SpvExecutionModelGLCompute)
        return launch->inputs->groups[axis] * launch->interface.local_size[axis];
    return axis == 0 ? launch->inputs->width : axis == 1 ? launch->inputs->height : 1;
}

static uint32_t runtime_length(const sm_launch *launch, uint32_t stride)
{
    uint32_t invocations = reach(launch, 0) * reach(launch, 1) * reach(launch, 2);
    return SM_MAX(invocations, SM_MIN(RUNTIME_LENGTH, RUNTIME_BYTES / stride));
}

static SpvImageFormat default_format(const sm_module *m, const sm_resource *resource)
{
    const sm_inst *image = sm_def(m, resource->type);
    sm_scalar scalar = sm_scalar_of(m, sm_arg(m, image, SM_IMAGE_SAMPLED_TYPE));
    if (sm_arg(m, image, SM_IMAGE_FORMAT) != SpvImageFormatUnknown)
        return (SpvImageFormat)sm_arg(m, image, SM_IMAGE_FORMAT);
    if (scalar.encoding != SM_FLOAT && scalar.width == 64)
        return scalar.encoding == SM_SIGNED ? SpvImageFormatR64i : SpvImageFormatR64ui;
    if (scalar.encoding != SM_FLOAT || resource->kind == SM_STORAGE_IMAGE ||
        resource->kind == SM_STORAGE_TEXEL_BUFFER)
        return sm_wide_format_for(scalar);
    return resource->compared ? SpvImageFormatR32f : SpvImageFormatRgba8;
}

sm_image_shape sm_default_image(const sm_launch *launch, const sm_resource *resource)
{
    const sm_module *m = launch->module;
    const sm_inst *image = sm_def(m, resource->type);
    uint32_t dim = sm_arg(m, image, SM_IMAGE_DIMENSIONS);
    bool arrayed = sm_arg(m, image, SM_IMAGE_ARRAYED),
         multisampled = sm_arg(m, image, SM_IMAGE_MULTISAMPLED);
    sm_image_shape shape = {default_format(m, resource), SAMPLED_SIDE, SAMPLED_SIDE, LAYERS};
    if (dim == SpvDimBuffer)
        return (sm_image_shape){shape.format, runtime_length(launch, 1), 1, 1};
    if (dim == SpvDimSubpassData)
        return (sm_image_shape){shape.format, launch->inputs->width, launch->inputs->height, 1};
    /* These are addressed by texel, mostly that of the invocation. */
    if (resource->kind == SM_STORAGE_IMAGE || multisampled) {
        shape.width = SM_MIN(SM_MAX(reach(launch, 0), 2 * SAMPLED_SIDE), SM_MAX_IMAGE_SIDE);
        shape.height = SM_MIN(SM_MAX(reach(launch, 1), 2 * SAMPLED_SIDE), SM_MAX_IMAGE_SIDE);
        shape.layers = SM_MIN(SM_MAX(reach(launch, 2), LAYERS), SM_MAX_IMAGE_SIDE);
    }
    if (dim == SpvDim1D)
        shape.height = 1;
    if (dim == SpvDimCube) {
        shape.width = shape.height = SM_MAX(shape.width, shape.height);
        shape.layers = arrayed ? 6 * LAYERS : 6;
    } else if (!arrayed && dim != SpvDim3D) {
        shape.layers = 1;
    }
    return shape;
}

uint64_t sm_default_buffer_size(const sm_launch *launch, const sm_resource *resource,
                                const sm_layout *layout)
{
    uint64_t size = layout->extent, stride = layout->runtime_stride;
    if (stride)
        size += stride * runtime_length(launch, layout->runtime_stride);
    uint64_t unit = resource->kind == SM_UNIFORM_BUFFER ? 16 : 4;
    return (SM_MAX(size, 1) + unit - 1) / unit * unit;
}
