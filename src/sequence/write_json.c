/* A line is written through a bare pointer, once there is room for the longest. With printf and
 * growing strings, this took an eighth of a replay's time. */
#include <assert.h>

#include "sequence/json.h"

enum {
    MOST_DEPTH = 32,
    LONGEST_LINE = MOST_DEPTH + 2 * SM_LONGEST_NAME + 16,
};

char *sm_put_camel_case(char *out, const char *name)
{
    const char *start = out;
    for (const char *c = name; *c; c++) {
        bool is_initial = *c == '_' && *++c >= 'a';
        *out++ = (char)(is_initial ? *c - 'a' + 'A' : *c);
        assert(*c && out - start < SM_LONGEST_NAME);
    }
    return out;
}

static char *put_number(char *out, uint32_t number)
{
    for (uint32_t rest = number; rest >= 10; rest /= 10)
        out++;
    char *end = out + 1;
    do
        *out-- = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

static char *start_line(sm_text *json, char *out, bool after_comma, size_t depth)
{
    assert(depth <= MOST_DEPTH);
    json->count = (uint32_t)(out - json->items);
    sm_vector_reserve(json, (size_t)json->count + LONGEST_LINE);
    out = json->items + json->count;
    if (after_comma)
        *out++ = ',';
    *out++ = '\n';
    memset(out, ' ', MOST_DEPTH);
    return out + depth;
}

static char *put_message(sm_text *json, char *out, const ProtobufCMessage *message, size_t depth);

static char *put_value(sm_text *json, char *out, const ProtobufCFieldDescriptor *field,
                       sm_field_value value, size_t depth)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return put_message(json, out, value.message, depth);
    if (field->type == PROTOBUF_C_TYPE_BOOL)
        return stpcpy(out, value.number ? "true" : "false");
    const char *name =
        field->type == PROTOBUF_C_TYPE_ENUM ? sm_enum_name(field, value.number) : NULL;
    assert(!name || strlen(name) < SM_LONGEST_NAME);
    return name ? stpcpy(stpcpy(stpcpy(out, "\""), name), "\"") : put_number(out, value.number);
}

static char *put_field(sm_text *json, char *out, const ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field, size_t depth)
{
    out = stpcpy(sm_put_camel_case(stpcpy(out, "\""), field->name), "\": ");
    if (!sm_field_is_repeated(field))
        return put_value(json, out, field, sm_field_get(message, field, 0), depth);
    *out++ = '[';
    for (size_t i = 0; i < sm_field_count(message, field); i++)
        out = put_value(json, start_line(json, out, i, depth + 1), field,
                        sm_field_get(message, field, i), depth + 1);
    return stpcpy(start_line(json, out, false, depth), "]");
}

static char *put_message(sm_text *json, char *out, const ProtobufCMessage *message, size_t depth)
{
    const ProtobufCFieldDescriptor *field = message->descriptor->fields;
    const ProtobufCFieldDescriptor *end = field + message->descriptor->n_fields;
    if (message->descriptor == &sm__transformation__descriptor) {
        field = sm_kind_field(((const Sm__Transformation *)message)->kind_case);
        end = field ? field + 1 : NULL;
    }
    bool has_fields = false;
    *out++ = '{';
    for (; field != end; field++) {
        if (!sm_field_count(message, field))
            continue;
        out = put_field(json, start_line(json, out, has_fields, depth + 1), message, field,
                        depth + 1);
        has_fields = true;
    }
    return stpcpy(has_fields ? start_line(json, out, false, depth) : out, "}");
}

void sm_message_to_json(const ProtobufCMessage *message, sm_text *json)
{
    sm_vector_reserve(json, (size_t)json->count + LONGEST_LINE);
    const char *end = stpcpy(put_message(json, json->items + json->count, message, 0), "\n");
    json->count = (uint32_t)(end - json->items);
}
