#include "pipeline/vertex_format.h"

#include "run/json_fields.h"

/* clang-format off */
#define NARROW(X, name, encoding, width) \
    X(name "x2", encoding, width, 2) X(name "x4", encoding, width, 4)
#define WIDE(X, name, encoding) \
    X(name, encoding, 32, 1) X(name "x2", encoding, 32, 2) \
    X(name "x3", encoding, 32, 3) X(name "x4", encoding, 32, 4)
#define FORMATS(X) \
    NARROW(X, "uint8", SM_UNSIGNED, 8) NARROW(X, "sint8", SM_SIGNED, 8) \
    NARROW(X, "unorm8", SM_UNORM, 8) NARROW(X, "snorm8", SM_SNORM, 8) \
    NARROW(X, "uint16", SM_UNSIGNED, 16) NARROW(X, "sint16", SM_SIGNED, 16) \
    NARROW(X, "unorm16", SM_UNORM, 16) NARROW(X, "snorm16", SM_SNORM, 16) \
    NARROW(X, "float16", SM_FLOAT, 16) \
    WIDE(X, "float32", SM_FLOAT) WIDE(X, "uint32", SM_UNSIGNED) WIDE(X, "sint32", SM_SIGNED)
/* clang-format on */

#define AS_FORMAT(name, encoding, width, components) {{encoding, width}, components},
#define AS_NAME(name, encoding, width, components) (name),

const sm_vertex_format sm_vertex_formats[] = {FORMATS(AS_FORMAT)};
const char *const sm_vertex_format_names[] = {FORMATS(AS_NAME) NULL};
const char *const sm_vertex_step_names[] = {"vertex", "instance", NULL};

static bool read_attribute(json_t *json, sm_attribute *attribute, sm_error *error)
{
    return sm_check_keys(json, " format offset location", error) &&
           sm_require_key(json, "format", error) && sm_require_key(json, "location", error) &&
           sm_choice_from_json(json_object_get(json, "format"), "format", sm_vertex_format_names,
                               &attribute->format, error) &&
           sm_whole_from_json(json, "offset", 0, &attribute->offset, error) &&
           sm_whole_from_json(json, "location", 0, &attribute->location, error);
}

bool sm_vertex_buffer_from_json(json_t *json, sm_vertex_buffer *buffer, sm_arena *arena,
                                sm_error *error)
{
    json_t *attributes;
    if (!sm_check_keys(json, " stride step attributes", error) ||
        !sm_require_key(json, "stride", error) ||
        !sm_whole_from_json(json, "stride", 0, &buffer->stride, error) ||
        !sm_choice_from_json(json_object_get(json, "step"), "step", sm_vertex_step_names,
                             &buffer->per_instance, error) ||
        !sm_list_from_json(json, "attributes", &attributes, error))
        return false;
    if (json_array_size(attributes) > SM_MAX_ATTRIBUTES)
        return sm_fail_input(error, "it exceeds the limit of %d attributes", SM_MAX_ATTRIBUTES);
    for (size_t i = 0; i < json_array_size(attributes); i++) {
        sm_attribute attribute = {0};
        if (!read_attribute(json_array_get(attributes, i), &attribute, error))
            return sm_fail_within(error, "attributes[%zu]", i);
        sm_list_push(arena, &buffer->attributes, attribute);
    }
    return true;
}

json_t *sm_vertex_buffer_to_json(const sm_vertex_buffer *buffer)
{
    json_t *attributes = json_array();
    for (uint32_t i = 0; i < buffer->attributes.count; i++) {
        sm_attribute attribute = buffer->attributes.items[i];
        json_array_append_new(attributes, json_pack("{ss sI sI}", "format",
                                                    sm_vertex_format_names[attribute.format],
                                                    "offset", (json_int_t)attribute.offset,
                                                    "location", (json_int_t)attribute.location));
    }
    return json_pack("{sI ss so}", "stride", (json_int_t)buffer->stride, "step",
                     sm_vertex_step_names[buffer->per_instance], "attributes", attributes);
}
