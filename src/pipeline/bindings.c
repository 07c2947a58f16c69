#include "pipeline/bindings.h"

#include "ir/decorations.h"

static bool is_word(const json_t *value)
{
    return json_is_integer(value) && (uint64_t)json_integer_value(value) <= UINT32_MAX;
}

bool sm_point_from_json(const json_t *object, const char *key, sm_binding_point *point,
                        sm_error *error)
{
    const json_t *pair = json_object_get(object, key);
    const json_t *set = json_array_get(pair, 0), *binding = json_array_get(pair, 1);
    if (json_array_size(pair) != 2 || !is_word(set) || !is_word(binding))
        return sm_fail_input(error, "\"%s\" must be [set, binding], each of 32 bits", key);
    *point = (sm_binding_point){(uint32_t)json_integer_value(set),
                                (uint32_t)json_integer_value(binding)};
    return true;
}

json_t *sm_point_to_json(sm_binding_point point)
{
    return json_pack("[II]", (json_int_t)point.set, (json_int_t)point.binding);
}

bool sm_find_binding(const sm_module *m, sm_id variable, sm_binding_point *point)
{
    return sm_find_decoration(m, variable, SpvDecorationDescriptorSet, &point->set) &&
           sm_find_decoration(m, variable, SpvDecorationBinding, &point->binding);
}

static int order_variables(const void *left, const void *right)
{
    const sm_bound_variable *a = left, *b = right;
    int order = sm_order_points(a->at, b->at);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

sm_bound_variables sm_list_bound_variables(sm_module *m)
{
    sm_bound_variables variables = {0};
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        sm_bound_variable variable = {.id = inst->id};
        if (sm_find_binding(m, inst->id, &variable.at))
            sm_list_push(&m->scratch, &variables, variable);
    }
    if (variables.count)
        qsort(variables.items, variables.count, sizeof *variables.items, order_variables);
    return variables;
}

const sm_bound_variable *sm_first_bound_at(const sm_bound_variables *variables,
                                           sm_binding_point point)
{
    uint32_t low = 0, high = variables->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (sm_order_points(variables->items[middle].at, point) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < variables->count && !sm_order_points(variables->items[low].at, point);
    return found ? &variables->items[low] : NULL;
}
