#include "sequence/json.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"

#include <jansson.h>

enum {
    MOST_CONTAINERS = 1500000,
    MOST_VALUES = 3000000,
};

/* Recursion is as deep as formats.proto nests, whatever the input. */

static ProtobufCMessage *read_message(sm_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                                      json_t *json, sm_error *error);

static bool read_number(const json_t *json, uint32_t *number, sm_error *error)
{
    double value = json_is_number(json) ? json_number_value(json) : -1;
    if (json_is_string(json) && isdigit((unsigned char)*json_string_value(json))) {
        char *end;
        value = strtod(json_string_value(json), &end);
        value = *end ? -1 : value;
    }
    if (!(value >= 0 && value <= UINT32_MAX) || value != (uint32_t)value)
        return sm_fail_input(error, "expected a whole number from 0 to 4294967295 (a float or a "
                                    "negative number is written as its bit pattern)");
    *number = (uint32_t)value;
    return true;
}

static bool read_value(sm_arena *arena, const ProtobufCFieldDescriptor *field, json_t *json,
                       sm_field_value *value, sm_error *error)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return (value->message = read_message(arena, field->descriptor, json, error)) != NULL;
    if (field->type == PROTOBUF_C_TYPE_BOOL) {
        value->number = json_is_true(json);
        return json_is_boolean(json) || sm_fail_input(error, "expected true or false");
    }
    if (field->type == PROTOBUF_C_TYPE_ENUM && json_is_string(json))
        return sm_enum_value(field, json_string_value(json), &value->number) ||
               sm_fail_input(error, "unknown value \"%.80s\"", json_string_value(json));
    return read_number(json, &value->number, error);
}

static bool read_field(sm_arena *arena, ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field, const char *key, json_t *json,
                       sm_error *error)
{
    sm_field_value value = {.message = NULL};
    if (!sm_field_is_repeated(field)) {
        if (!read_value(arena, field, json, &value, error))
            return sm_fail_within(error, "%s", key);
        sm_field_set(message, field, 0, value);
        return true;
    }
    if (!json_is_array(json))
        return sm_fail_input(error, "%s: expected a list in square brackets", key);
    sm_field_resize(arena, message, field, json_array_size(json));
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!read_value(arena, field, json_array_get(json, i), &value, error))
            return sm_fail_within(error, "%s[%zu]", key, i);
        sm_field_set(message, field, i, value);
    }
    return true;
}

static bool is_in_camel_case(const char *key, const char *name)
{
    char camel_case[SM_LONGEST_NAME];
    *sm_put_camel_case(camel_case, name) = '\0';
    return strcmp(key, camel_case) == 0;
}

static const ProtobufCFieldDescriptor *field_named(const ProtobufCMessageDescriptor *descriptor,
                                                   const char *key)
{
    for (unsigned i = 0; i < descriptor->n_fields; i++) {
        const char *name = descriptor->fields[i].name;
        if (*key == *name && (strcmp(key, name) == 0 || is_in_camel_case(key, name)))
            return &descriptor->fields[i];
    }
    return NULL;
}

static bool read_fields(sm_arena *arena, ProtobufCMessage *message, json_t *json, sm_error *error)
{
    if (!json_is_object(json))
        return sm_fail_input(error, "expected an object in braces");
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        const char *key = json_object_iter_key(at);
        const ProtobufCFieldDescriptor *field = field_named(message->descriptor, key);
        if (!field)
            return sm_fail_input(error, "unknown key \"%.80s\"", key);
        if (sm_field_is_alternative(field) && json_object_size(json) > 1)
            return sm_fail_input(error, "an entry must be of exactly one kind");
        if (strcmp(key, field->name) != 0 && json_object_get(json, field->name))
            return sm_fail_input(error, "\"%s\" is also given as \"%s\"", key, field->name);
        json_t *value = json_object_iter_value(at);
        if (!json_is_null(value) && !read_field(arena, message, field, key, value, error))
            return false;
    }
    return true;
}

static ProtobufCMessage *read_message(sm_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                                      json_t *json, sm_error *error)
{
    ProtobufCMessage *message = sm_new_message(arena, descriptor);
    return read_fields(arena, message, json, error) ? message : NULL;
}

/* The parser takes up to a hundred times as much memory as its input. No string of ours holds any
 * of these characters. */
static bool check_size(const sm_bytes *json, sm_error *error)
{
    uint32_t containers = 0, values = 0;
    for (uint32_t i = 0; i < json->count; i++) {
        containers += json->items[i] == '{' || json->items[i] == '[';
        values += json->items[i] == ',';
    }
    return (containers <= MOST_CONTAINERS && values <= MOST_VALUES) ||
           sm_fail_input(error,
                         "too long: the limits for JSON are %d objects and lists, and %d values",
                         MOST_CONTAINERS, MOST_VALUES);
}

json_t *sm_parse_json(const sm_bytes *json, sm_error *error)
{
    if (!check_size(json, error))
        return NULL;
    size_t mark = sm_byte_order_mark_size(json->items, json->count);
    json_error_t problem;
    json_t *root = json_loadb((const char *)json->items + mark, json->count - mark,
                              JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        sm_error_set(error, SM_ERROR_INPUT, "line %d, column %d: invalid JSON: %s", problem.line,
                     problem.column, problem.text);
    return root;
}

json_t *sm_read_json(const char *path, sm_error *error)
{
    sm_bytes bytes = {0};
    json_t *root = NULL;
    if (sm_read_file(path, &bytes, error) && !(root = sm_parse_json(&bytes, error)))
        sm_error_prefix(error, "%s", path);
    sm_vector_free(&bytes);
    return root;
}

ProtobufCMessage *sm_message_from_json(sm_arena *arena,
                                       const ProtobufCMessageDescriptor *descriptor,
                                       const sm_bytes *json, sm_error *error)
{
    json_t *root = sm_parse_json(json, error);
    if (!root)
        return NULL;
    ProtobufCMessage *message = read_message(arena, descriptor, root, error);
    json_decref(root);
    return message;
}
