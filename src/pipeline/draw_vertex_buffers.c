/* Draws vertex buffers that cover a shader's inputs. */
#include "base/map.h"
#include "pipeline/vertex_pulling.h"

enum {
    MOST_BUFFERS = 3,
};

static uint32_t draw_format(sm_drawing *d, sm_scalar scalar)
{
    for (;;) {
        uint32_t format = sm_random_below(&d->random, SM_VERTEX_FORMAT_COUNT);
        if (sm_shader_scalar(sm_vertex_formats[format].scalar).encoding == scalar.encoding ||
            (d->is_wild && sm_random_chance(&d->random, 20)))
            return format;
    }
}

/* While they are drawn, `stride` is where the attributes end. */
static void add_attribute(sm_drawing *d, sm_vertex_buffer *buffer, const sm_port *port)
{
    sm_attribute attribute = {draw_format(d, port->scalar), buffer->stride, port->location};
    if (sm_random_chance(&d->random, 40))
        attribute.offset += sm_random_below(&d->random, 8);
    buffer->stride = attribute.offset + sm_size_of_format(sm_vertex_formats[attribute.format]);
    sm_list_push(&d->m->scratch, &buffer->attributes, attribute);
}

static json_t *draw_buffers(sm_drawing *d, const sm_ports *ports, uint32_t count)
{
    sm_vertex_buffer buffers[MOST_BUFFERS] = {0};
    sm_map covered = {.arena = &d->m->scratch};
    for (uint32_t i = 0; i < ports->count; i++)
        if (sm_map_add(&covered, ports->items[i].location % UINT32_MAX + 1) &&
            !(d->is_wild && sm_random_chance(&d->random, 10)))
            add_attribute(d, &buffers[sm_random_below(&d->random, count)], &ports->items[i]);
    json_t *list = json_array();
    for (sm_vertex_buffer *buffer = buffers; buffer < buffers + count; buffer++) {
        buffer->stride += sm_random_below(&d->random, 8);
        if (!d->is_wild || sm_random_chance(&d->random, 70))
            buffer->stride = (buffer->stride + 3) / 4 * 4;
        if (sm_random_chance(&d->random, 8))
            buffer->stride = 0;
        buffer->per_instance = sm_random_chance(&d->random, 20);
        json_array_append_new(list, sm_vertex_buffer_to_json(buffer));
    }
    return list;
}

static bool has_room(const sm_bound_variables *variables, uint32_t set, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (sm_first_bound_at(variables, (sm_binding_point){set, i}))
            return false;
    return true;
}

/* One that every device has, if any of those has room. */
static uint32_t draw_set(sm_drawing *d, uint32_t count)
{
    sm_bound_variables variables = sm_list_bound_variables(d->m);
    uint32_t start = sm_random_below(&d->random, SM_GUARANTEED_SETS);
    for (uint32_t i = 0;; i++) {
        uint32_t set = i < SM_GUARANTEED_SETS ? (start + i) % SM_GUARANTEED_SETS : i;
        if (d->is_wild || has_room(&variables, set, count))
            return set;
    }
}

bool sm_draw_vertex_pulling(sm_drawing *d, json_t *json)
{
    const sm_inst *entry_point = sm_draw_entry_point(d, SpvExecutionModelVertex);
    sm_ports ports = {0};
    sm_error ignored;
    bool fits = entry_point && sm_put_entry_point_name(d, entry_point, json, "entry_point") &&
                (sm_list_attribute_ports(d->m, entry_point, &ports, &ignored) || d->is_wild);
    if (fits) {
        uint32_t count = sm_random_between(&d->random, 1, MOST_BUFFERS);
        json_object_set_new(json, "set", json_integer(draw_set(d, count)));
        json_object_set_new(json, "buffers", draw_buffers(d, &ports, count));
    }
    sm_vector_free(&ports);
    return fits;
}
