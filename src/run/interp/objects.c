/* Variables, and the memory behind them as a run starts. */
#include <string.h>

#include "ir/decorations.h"
#include "run/interp/channels.h"
#include "run/interp/decoder.h"
#include "run/number.h"

static uint32_t add_object(sm_program *p, sm_object object)
{
    sm_vector_push(&p->objects, object);
    return p->objects.count - 1;
}

static bool allocate_shared(sm_program *p, sm_object *object, uint32_t count)
{
    bool is_writable = object->memory != SM_READ_ONLY_MEMORY;
    size_t each = sizeof(sm_cell) + (is_writable ? sizeof(sm_history) : 0);
    if (!sm_reserve_bytes(p, (uint64_t)count * each))
        return false;
    object->range.count = count;
    object->cells = sm_allocate((count + 1) * sizeof(sm_cell));
    object->histories = is_writable ? sm_allocate((count + 1) * sizeof(sm_history)) : NULL;
    return true;
}

static void fill_buffer(sm_object *buffer)
{
    for (uint32_t i = 0; i < buffer->range.count; i++) {
        sm_field field = buffer->layout.fields.items[i];
        buffer->cells[i] =
            sm_exact(sm_read_bits(buffer->bound->bytes.items + field.offset, field.scalar.width));
    }
}

/* A writable image holds what was stored, and converts when it is read. */
static void fill_image(sm_object *image)
{
    const sm_texel_format *format = sm_texel_format_of(image->bound->image.format);
    sm_scalar channel = format->channel, wide = sm_shader_scalar(channel);
    const uint8_t *bytes = image->bound->bytes.items;
    for (uint32_t i = 0; i < image->range.count; i++) {
        double value = i % 4 == 3;
        if (i % 4 < format->channels) {
            value = sm_number_value(sm_read_bits(bytes, channel.width), channel) /
                    sm_channel_scale(channel);
            bytes += channel.width / 8;
        }
        image->cells[i] = sm_exact(sm_number_bits(value, wide));
        if (!image->histories)
            image->cells[i] = sm_read_channel(&image->cells[i], channel);
    }
}

static void fill(sm_object *object)
{
    if (object->bound->image.format == SpvImageFormatUnknown)
        fill_buffer(object);
    else
        fill_image(object);
}

static bool is_coherent(const sm_module *m, const sm_resource *resource)
{
    uint32_t coherent = 0, is_volatile = 0;
    sm_for_decorations(decoration, m, resource->type) {
        coherent += decoration.kind == SpvDecorationCoherent;
        is_volatile += decoration.kind == SpvDecorationVolatile;
    }
    return sm_has_decoration(m, resource->variable, SpvDecorationCoherent) ||
           sm_has_decoration(m, resource->variable, SpvDecorationVolatile) ||
           SM_MAX(coherent, is_volatile) >= SM_MAX(sm_element_count(m, resource->type), 1);
}

static uint32_t add_descriptor(sm_program *p, const sm_resource *resource, uint32_t element)
{
    const sm_inputs *inputs = p->launch->inputs;
    sm_object object = {.memory = !resource->writable        ? SM_READ_ONLY_MEMORY
                                  : sm_holds_block(resource) ? SM_BUFFER_MEMORY
                                                             : SM_IMAGE_MEMORY,
                        .variable = sm_def(p->m, resource->variable),
                        .descriptors = element ? 0 : resource->count,
                        .is_coherent = is_coherent(p->m, resource),
                        .resource = resource,
                        .bound = sm_find_bound(inputs, resource->set, resource->binding, element)};
    sm_error error;
    if (!object.bound ||
        (sm_holds_block(resource) ? !sm_lay_out(&object.layout, p->m, &inputs->specializations,
                                                resource->type, object.bound->bytes.count, &error)
                                  : !sm_texel_format_of(object.bound->image.format))) {
        p->refusal = "a resource has no input that fits it";
    } else {
        sm_image_shape shape = object.bound->image;
        object.runtime_length = object.layout.runtime_length;
        if (allocate_shared(p, &object,
                            sm_holds_block(resource)
                                ? object.layout.fields.count
                                : 4 * shape.width * shape.height * shape.layers))
            fill(&object);
    }
    return add_object(p, object);
}

/* Gives the first of the resource's objects, which variables of one type and binding share. */
static uint32_t add_descriptors(sm_program *p, const sm_resource *resource)
{
    for (uint32_t i = 1; i < p->objects.count; i++) {
        const sm_resource *other = p->objects.items[i].resource;
        if (!other || other->set != resource->set || other->binding != resource->binding)
            continue;
        if (other->type == resource->type && other->count == resource->count &&
            other->writable == resource->writable) {
            for (uint32_t j = i; j < SM_MIN(i + resource->count, p->objects.count); j++)
                p->objects.items[j].is_coherent &= is_coherent(p->m, resource);
            return i;
        }
        if (other->writable || resource->writable)
            p->refusal = "variables of different types share a writable binding";
    }
    uint32_t first = p->objects.count;
    for (uint32_t i = 0; i < resource->count && !p->refusal; i++)
        add_descriptor(p, resource, i);
    return first;
}

static uint32_t add_bound_variable(sm_program *p, const sm_inst *variable)
{
    const sm_interface *interface = &p->launch->interface;
    const sm_resource *resource = interface->resources.items;
    const sm_resource *end = resource ? resource + interface->resources.count : NULL;
    while (resource != end && resource->variable != variable->id)
        resource++;
    if (resource == end || resource->kind == SM_ACCELERATION_STRUCTURE)
        return 0;
    if (sm_holds_block(resource))
        return add_descriptors(p, resource);

    uint32_t first = resource->kind == SM_SAMPLER ? 0 : add_descriptors(p, resource);
    sm_object handles = {SM_READ_ONLY_MEMORY, variable, .runtime_length = resource->count};
    if (allocate_shared(p, &handles, resource->count))
        for (uint32_t i = 0; first && i < resource->count; i++)
            handles.cells[i] = sm_exact(first + i);
    return add_object(p, handles);
}

static void initialize(sm_program *p, const sm_inst *variable, sm_range range, sm_cell *shared)
{
    const sm_cell *initial =
        variable->arg_count > 1 ? sm_constant_cells(p, sm_arg(p->m, variable, 1)) : NULL;
    sm_cell *cells = shared ? shared : p->cells.items + range.first;
    for (uint32_t i = 0; i < range.count; i++)
        cells[i] = initial ? initial[i] : sm_undefined(variable->self);
}

static uint32_t add_own_variable(sm_program *p, const sm_inst *variable, uint32_t count,
                                 uint32_t storage)
{
    bool is_output = storage == SpvStorageClassOutput;
    sm_range all = sm_new_cells(p, is_output ? 2 * count : count);
    if (p->refusal)
        return 0;
    sm_range range = {all.first, count};
    if (storage == SpvStorageClassInput) {
        sm_make_unknown(p->cells.items + range.first, count);
    } else if (storage != SpvStorageClassFunction) {
        initialize(p, variable, range, NULL);
        sm_list_push(&p->arena, &p->globals, all);
    }
    return add_object(
        p, (sm_object){is_output ? SM_OUTPUT_MEMORY : SM_OWN_MEMORY, variable, .range = range});
}

static uint32_t add_variable(sm_program *p, const sm_inst *variable)
{
    sm_id type = sm_pointee_type(p->m, variable->type);
    uint32_t storage = sm_arg(p->m, variable, 0);
    sm_object shared = {.memory = SM_WORKGROUP_MEMORY, .variable = variable, .is_coherent = true};
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        return add_own_variable(p, variable, sm_cell_count(p, type), storage);
    case SpvStorageClassWorkgroup:
        /* Blocks there alias each other. */
        if (sm_is_block_type(p->m, type) || !allocate_shared(p, &shared, sm_cell_count(p, type)))
            return 0;
        if (variable->arg_count > 1)
            sm_cells_of(p, sm_arg(p->m, variable, 1));
        return add_object(p, shared);
    default:
        return add_bound_variable(p, variable);
    }
}

void sm_decode_variable(sm_program *p, const sm_inst *variable)
{
    uint32_t object = add_variable(p, variable);
    sm_cell pointer = {.certainty = SM_UNKNOWN};
    if (object && !p->refusal)
        pointer = sm_exact(sm_pointer_to(object, p->objects.items[object].range.first));
    sm_define_constant(p, variable, &pointer);
}

static void forget_accesses(sm_object *object)
{
    object->doubted = object->starts_doubted;
    object->reader = 0;
    memset(object->histories, 0, object->range.count * sizeof(sm_history));
    for (uint32_t i = 0; object->atomics && i < object->range.count; i++)
        object->atomics[i] = (sm_atomic_history){.contended = object->atomics[i].contended};
}

void sm_reset_resources(sm_machine *machine)
{
    for (uint32_t i = 0; i < machine->program->objects.count; i++) {
        sm_object *object = &machine->objects[i];
        if (object->histories && object->bound) {
            fill(object);
            forget_accesses(object);
        }
    }
}

void sm_reset_workgroup_memory(sm_machine *machine)
{
    for (uint32_t i = 0; i < machine->program->objects.count; i++) {
        sm_object *object = &machine->objects[i];
        if (object->memory == SM_WORKGROUP_MEMORY) {
            initialize(machine->program, object->variable, object->range, object->cells);
            forget_accesses(object);
            machine->verdict.steps += object->range.count / 4;
        }
    }
}
