#include "sequence/pack.h"

#include <string.h>

enum {
    LONGEST_VARINT = 10
};

/* Room for a key and a value. Bytes may alias the vector, so they go through a plain pointer. */
static inline uint8_t *end_with_room(sm_bytes *bytes)
{
    sm_vector_reserve(bytes, (size_t)bytes->count + 2 * (size_t)LONGEST_VARINT);
    return bytes->items + bytes->count;
}

static inline void end_at(sm_bytes *bytes, const uint8_t *out)
{
    bytes->count = (uint32_t)(out - bytes->items);
}

static inline uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline uint8_t *put_key(sm_bytes *bytes, uint32_t number, ProtobufCWireType wire_type)
{
    return put_varint(end_with_room(bytes), number << 3 | wire_type);
}

/* One byte is left for the length, which is enough for most. */
uint32_t sm_open_field(sm_bytes *bytes, uint32_t number)
{
    end_at(bytes, put_key(bytes, number, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) + 1);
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
    put_varint(bytes->items + start - 1, size);
}

void sm_pack_number(sm_bytes *bytes, uint32_t number, uint64_t value)
{
    end_at(bytes, put_varint(put_key(bytes, number, PROTOBUF_C_WIRE_TYPE_VARINT), value));
}

static uint64_t as_varint(const ProtobufCFieldDescriptor *field, uint32_t number)
{
    if (field->type == PROTOBUF_C_TYPE_BOOL)
        return number != 0;
    return field->type == PROTOBUF_C_TYPE_ENUM ? (uint64_t)(int32_t)number : number;
}

static void pack_list(sm_bytes *bytes, const ProtobufCMessage *message,
                      const ProtobufCFieldDescriptor *field, size_t count)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        for (size_t i = 0; i < count; i++)
            sm_pack_field(bytes, field->id, sm_field_get(message, field, i).message);
        return;
    }
    uint32_t start = sm_open_field(bytes, field->id);
    for (size_t i = 0; i < count; i++) {
        uint64_t value = as_varint(field, sm_field_get(message, field, i).number);
        end_at(bytes, put_varint(end_with_room(bytes), value));
    }
    sm_close_field(bytes, start);
}

/* Recursion is as deep as the format's messages nest. */
void sm_pack_field(sm_bytes *bytes, uint32_t number, const ProtobufCMessage *message)
{
    uint32_t start = sm_open_field(bytes, number);
    const ProtobufCFieldDescriptor *field = message->descriptor->fields;
    for (const ProtobufCFieldDescriptor *end = field + message->descriptor->n_fields; field < end;
         field++) {
        size_t count = sm_field_count(message, field);
        if (!count)
            continue;
        if (sm_field_is_repeated(field))
            pack_list(bytes, message, field, count);
        else if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            sm_pack_field(bytes, field->id, sm_field_get(message, field, 0).message);
        else
            sm_pack_number(bytes, field->id,
                           as_varint(field, sm_field_get(message, field, 0).number));
    }
    for (unsigned i = 0; i < message->n_unknown_fields; i++) {
        const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
        end_at(bytes, put_key(bytes, unknown->tag, unknown->wire_type));
        sm_vector_append(bytes, unknown->data, unknown->len);
    }
    sm_close_field(bytes, start);
}
