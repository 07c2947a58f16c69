#include "pipeline/changes.h"

void sm_start_host_changes(sm_host_changes *changes, sm_module *m)
{
    sm_host_changes_free(changes);
    changes->names = json_object();
    sm_bound_variables variables = sm_list_bound_variables(m);
    for (uint32_t i = 0; i < variables.count; i++) {
        sm_bound_variable variable = variables.items[i];
        sm_list_push(&changes->arena, &changes->bindings,
                     (sm_host_binding){variable.id, variable.at, .from = variable.at});
    }
}

static int order_bindings(const void *left, const void *right)
{
    const sm_host_binding *a = left, *b = right;
    int order = sm_order_points(a->at, b->at);
    if (!order)
        order = (int)a->content - (int)b->content;
    if (!order)
        order = sm_order_points(a->from, b->from);
    return order ? order : (a->variable > b->variable) - (a->variable < b->variable);
}

void sm_settle_host_changes(sm_host_changes *changes, const sm_module *m)
{
    sm_host_binding *bindings = changes->bindings.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < changes->bindings.count; i++)
        if (sm_find_binding(m, bindings[i].variable, &bindings[i].at))
            bindings[count++] = bindings[i];
    changes->bindings.count = count;
    if (count)
        qsort(bindings, count, sizeof *bindings, order_bindings);
}

bool sm_is_news(const sm_host_changes *changes, uint32_t index)
{
    const sm_host_binding *binding = &changes->bindings.items[index];
    if (binding->content != SM_ORIGINAL_CONTENT)
        return true;
    bool repeats = index && !sm_order_points(binding[-1].at, binding->at) &&
                   !sm_order_points(binding[-1].from, binding->from);
    return !repeats && sm_order_points(binding->at, binding->from);
}

static json_t *binding_to_json(const sm_host_binding *binding)
{
    static const char *const contents[] = {"original", "first-indices", "vertex-buffer"};
    static const char *const offsets[] = {"first_vertex_offset", "first_instance_offset"};
    json_t *json =
        json_pack("{sI sI ss}", "set", (json_int_t)binding->at.set, "binding",
                  (json_int_t)binding->at.binding, "content", contents[binding->content]);
    if (binding->content == SM_ORIGINAL_CONTENT)
        json_object_set_new(json, "from", sm_point_to_json(binding->from));
    for (uint32_t i = 0; i < SM_INDEX_COUNT; i++)
        if (binding->has_index[i])
            json_object_set_new(json, offsets[i], json_integer(binding->index_offset[i]));
    if (binding->content == SM_VERTEX_BUFFER) {
        json_object_set_new(json, "buffer", json_integer(binding->buffer));
        json_object_update_new(json, sm_vertex_buffer_to_json(&binding->layout));
    }
    return json;
}

void sm_put_host_changes(const sm_host_changes *changes, json_t *object)
{
    json_t *bindings = json_array();
    for (uint32_t i = 0; i < changes->bindings.count; i++)
        if (sm_is_news(changes, i))
            json_array_append_new(bindings, binding_to_json(&changes->bindings.items[i]));
    json_object_set(object, "names", changes->names);
    json_object_set_new(object, "bindings", bindings);
}

void sm_host_changes_free(sm_host_changes *changes)
{
    json_decref(changes->names);
    sm_arena_free(&changes->arena);
    *changes = (sm_host_changes){0};
}
