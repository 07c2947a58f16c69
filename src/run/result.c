#include "run/result.h"

#include "run/number.h"

int sm_order_parts(const sm_part *a, const sm_part *b)
{
    const uint32_t keys[][2] = {{a->kind, b->kind},
                                {a->set, b->set},
                                {a->binding, b->binding},
                                {a->element, b->element},
                                {a->location, b->location}};
    for (size_t i = 0; i < SM_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int by_key(const void *a, const void *b)
{
    return sm_order_parts(a, b);
}

void sm_sort_parts(sm_result *result)
{
    if (result->count)
        qsort(result->items, result->count, sizeof(sm_part), by_key);
}

static sm_part *find_part(const sm_result *result, const sm_part *key)
{
    for (uint32_t i = 0; i < result->count; i++)
        if (sm_order_parts(&result->items[i], key) == 0)
            return &result->items[i];
    return NULL;
}

static sm_part key_for_resource(const sm_resource *resource, uint32_t element)
{
    return (sm_part){sm_holds_block(resource) ? SM_PART_BUFFER : SM_PART_IMAGE, resource->set,
                     resource->binding, .element = element};
}

sm_part *sm_part_for_resource(const sm_result *result, const sm_resource *resource,
                              uint32_t element)
{
    sm_part key = key_for_resource(resource, element);
    return find_part(result, &key);
}

sm_part *sm_part_for_port(const sm_result *result, const sm_port *output)
{
    for (uint32_t i = 0; i < result->count; i++) {
        sm_part *part = &result->items[i];
        bool has_location = part->kind == SM_PART_COLOUR || part->kind == SM_PART_VERTEX_OUTPUT;
        bool is_built_in = part->kind == SM_PART_DEPTH || part->kind == SM_PART_VERTEX_BUILT_IN;
        if (output->built_in == SpvBuiltInMax ? has_location && part->location == output->location
                                              : is_built_in && part->location == output->built_in)
            return part;
    }
    return NULL;
}

static void add_resource(sm_result *result, const sm_launch *launch, const sm_resource *resource)
{
    for (uint32_t element = 0; element < resource->count; element++) {
        sm_part part = key_for_resource(resource, element);
        const sm_bound *bound = sm_find_bound(launch->inputs, part.set, part.binding, element);
        if (!bound || find_part(result, &part))
            continue;
        part.image = bound->image;
        part.stride = sm_texel_size(part.image.format);
        sm_vector_copy(&part.bytes, &bound->bytes);
        sm_vector_push(result, part);
    }
}

void sm_clear_part(sm_part *part, size_t size)
{
    part->bytes.count = 0;
    sm_vector_append(&part->bytes, NULL, size);
    for (size_t at = 0; part->kind == SM_PART_DEPTH && at < size; at += part->stride)
        sm_write_bits(part->bytes.items + at, 32, sm_float_bits(1, 32));
}

static void add_attachment(sm_result *result, const sm_inputs *inputs, const sm_port *port)
{
    sm_part part = {SM_PART_COLOUR, .location = port->location,
                    .image = {inputs->format, inputs->width, inputs->height, 1}};
    if (port->built_in == SpvBuiltInFragDepth) {
        part.kind = SM_PART_DEPTH;
        part.location = port->built_in;
        part.image.format = SpvImageFormatR32f;
    } else if (port->built_in != SpvBuiltInMax) {
        return;
    } else if (port->scalar.encoding != SM_FLOAT) {
        part.image.format = sm_wide_format_for(port->scalar);
    }
    part.stride = sm_texel_size(part.image.format);
    sm_clear_part(&part, sm_image_size(part.image));
    sm_vector_push(result, part);
}

static void add_vertex_output(sm_result *result, const sm_ports *outputs, const sm_port *port)
{
    sm_part part = {SM_PART_VERTEX_OUTPUT, .location = port->location, .stride = 16};
    if (port->built_in != SpvBuiltInMax) {
        part = (sm_part){SM_PART_VERTEX_BUILT_IN, .location = port->built_in};
        for (uint32_t i = 0; i < outputs->count; i++)
            if (outputs->items[i].built_in == port->built_in)
                part.stride = SM_MAX(part.stride, 4 * (outputs->items[i].component + 1));
    }
    sm_clear_part(&part, (size_t)part.stride * SM_VERTEX_COUNT);
    sm_vector_push(result, part);
}

void sm_start_result(sm_result *result, const sm_launch *launch)
{
    const sm_interface *interface = &launch->interface;
    sm_result_free(result);
    for (uint32_t i = 0; i < interface->resources.count; i++)
        if (interface->resources.items[i].writable)
            add_resource(result, launch, &interface->resources.items[i]);
    for (uint32_t i = 0; i < interface->outputs.count; i++) {
        const sm_port *port = &interface->outputs.items[i];
        if (sm_part_for_port(result, port))
            continue;
        if (interface->stage == SpvExecutionModelFragment)
            add_attachment(result, launch->inputs, port);
        else
            add_vertex_output(result, &interface->outputs, port);
    }
    sm_sort_parts(result);
}

void sm_result_free(sm_result *result)
{
    for (uint32_t i = 0; i < result->count; i++) {
        sm_vector_free(&result->items[i].bytes);
        sm_vector_free(&result->items[i].written);
    }
    sm_vector_free(result);
}

const sm_written **sm_index_written(const sm_part *part)
{
    const sm_written **by_byte = sm_allocate(sizeof *by_byte * (part->bytes.count + 1));
    for (uint32_t i = 0; i < part->written.count; i++) {
        const sm_written *written = &part->written.items[i];
        uint32_t end = SM_MIN(written->offset + written->scalar.width / 8u, part->bytes.count);
        for (uint32_t at = written->offset; at < end; at++)
            if (!by_byte[at] || by_byte[at]->certainty <= written->certainty)
                by_byte[at] = written;
    }
    return by_byte;
}

const char *sm_describe_invocation(sm_arena *arena, const sm_launch *launch, uint32_t invocation)
{
    const sm_inputs *inputs = launch->inputs;
    if (launch->interface.stage == SpvExecutionModelVertex)
        return sm_arena_format(arena, "vertex %u", invocation);
    if (launch->interface.stage == SpvExecutionModelFragment)
        return sm_arena_format(arena, "pixel (%u, %u)", invocation % inputs->width,
                               invocation / inputs->width);
    uint32_t local[3], group[3];
    for (uint32_t i = 0; i < 3; i++) {
        local[i] = invocation % launch->interface.local_size[i];
        invocation /= launch->interface.local_size[i];
    }
    for (uint32_t i = 0; i < 3; i++) {
        group[i] = invocation % inputs->groups[i];
        invocation /= inputs->groups[i];
    }
    return sm_arena_format(arena, "invocation (%u, %u, %u) of workgroup (%u, %u, %u)", local[0],
                           local[1], local[2], group[0], group[1], group[2]);
}
