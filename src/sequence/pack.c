#include "sequence/pack.h"

#include <string.h>

enum {
    LONGEST_VARINT = 10
};

static inline void put_varint(sm_bytes *bytes, uint64_t value)
{
    sm_vector_reserve(bytes, (size_t)bytes->count + LONGEST_VARINT);
    uint8_t *out = bytes->items + bytes->count;
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    bytes->count = (uint32_t)(out - bytes->items);
}

static void put_key(sm_bytes *bytes, uint32_t number, ProtobufCWireType wire_type)
{
    put_varint(bytes, number << 3 | wire_type);
}

/* One byte is left for the length, which is enough for most. */
uint32_t sm_open_field(sm_bytes *bytes, uint32_t number)
{
    put_key(bytes, number, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    put_varint(bytes, 0);
    return bytes->count;
}

void sm_close_field(sm_bytes *bytes, uint32_t start)
{
    uint32_t size = bytes->count - start, extra = 0;
    for (uint32_t rest = size >> 7; rest; rest >>= 7)
        extra++;
    if (extra) {
        sm_vector_append(bytes, NULL, extra);
        memmove(bytes->items + start + extra, bytes->items + start, size);
    }
    bytes->count = start - 1;
    put_varint(bytes, size);
    bytes->count += size;
}

void sm_pack_number(sm_bytes *bytes, uint32_t number, uint32_t value)
{
    put_key(bytes, number, PROTOBUF_C_WIRE_TYPE_VARINT);
    put_varint(bytes, value);
}

static uint64_t as_varint(const ProtobufCFieldDescriptor *field, uint32_t number)
{
    if (field->type == PROTOBUF_C_TYPE_BOOL)
        return number != 0;
    return field->type == PROTOBUF_C_TYPE_ENUM ? (uint64_t)(int32_t)number : number;
}

static void pack_values(sm_bytes *bytes, const ProtobufCMessage *message,
                        const ProtobufCFieldDescriptor *field, size_t count)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        for (size_t i = 0; i < count; i++)
            sm_pack_field(bytes, field->id, sm_field_get(message, field, i).message);
    } else if (sm_field_is_repeated(field)) {
        uint32_t start = sm_open_field(bytes, field->id);
        for (size_t i = 0; i < count; i++)
            put_varint(bytes, as_varint(field, sm_field_get(message, field, i).number));
        sm_close_field(bytes, start);
    } else {
        put_key(bytes, field->id, PROTOBUF_C_WIRE_TYPE_VARINT);
        put_varint(bytes, as_varint(field, sm_field_get(message, field, 0).number));
    }
}

/* Recursion is as deep as the format's messages nest. */
void sm_pack_field(sm_bytes *bytes, uint32_t number, const ProtobufCMessage *message)
{
    uint32_t start = sm_open_field(bytes, number);
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    for (const ProtobufCFieldDescriptor *field = descriptor->fields;
         field < descriptor->fields + descriptor->n_fields; field++) {
        size_t count = sm_field_count(message, field);
        if (count)
            pack_values(bytes, message, field, count);
    }
    for (unsigned i = 0; i < message->n_unknown_fields; i++) {
        const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
        put_key(bytes, unknown->tag, unknown->wire_type);
        sm_vector_append(bytes, unknown->data, unknown->len);
    }
    sm_close_field(bytes, start);
}
