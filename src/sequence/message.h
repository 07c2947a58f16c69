/* Reaches the fields of any protobuf message through its descriptor. */
#ifndef SM_SEQUENCE_MESSAGE_H
#define SM_SEQUENCE_MESSAGE_H

#include <stdbool.h>
#include <string.h>

#include "base/arena.h"
#include "base/vector.h"
#include "formats.pb-c.h"

/* formats.proto has only 32-bit numbers, booleans, enumerations and messages. */
typedef union {
    uint32_t number;
    ProtobufCMessage *message;
} sm_field_value;

ProtobufCMessage *sm_new_message(sm_arena *arena, const ProtobufCMessageDescriptor *descriptor);

static inline bool sm_field_is_repeated(const ProtobufCFieldDescriptor *field)
{
    return field->label == PROTOBUF_C_LABEL_REPEATED;
}

static inline bool sm_field_is_alternative(const ProtobufCFieldDescriptor *field)
{
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

static inline size_t sm_value_size(const ProtobufCFieldDescriptor *field)
{
    return field->type == PROTOBUF_C_TYPE_MESSAGE ? sizeof(void *) : sizeof(uint32_t);
}

static inline void *sm_member_at(const ProtobufCMessage *message, unsigned offset)
{
    return (char *)message + offset;
}

static inline void *sm_value_at(const ProtobufCMessage *message,
                                const ProtobufCFieldDescriptor *field, size_t index)
{
    void *member = sm_member_at(message, field->offset);
    return sm_field_is_repeated(field) ? *(char **)member + index * sm_value_size(field) : member;
}

static inline sm_field_value sm_field_get(const ProtobufCMessage *message,
                                          const ProtobufCFieldDescriptor *field, size_t index)
{
    sm_field_value value = {.message = NULL};
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        memcpy(&value, sm_value_at(message, field, index), sizeof value.message);
    else
        memcpy(&value, sm_value_at(message, field, index), sizeof value.number);
    return value;
}

/* How many values the field holds. A single one that is 0 or absent counts as none. */
static inline size_t sm_field_count(const ProtobufCMessage *message,
                                    const ProtobufCFieldDescriptor *field)
{
    if (sm_field_is_repeated(field))
        return *(size_t *)sm_member_at(message, field->quantifier_offset);
    if (sm_field_is_alternative(field))
        return *(uint32_t *)sm_member_at(message, field->quantifier_offset) == field->id;
    sm_field_value value = sm_field_get(message, field, 0);
    return field->type == PROTOBUF_C_TYPE_MESSAGE ? value.message != NULL : value.number != 0;
}

/* Makes room for `count` values in a repeated field. */
void sm_field_resize(sm_arena *arena, ProtobufCMessage *message,
                     const ProtobufCFieldDescriptor *field, size_t count);
void sm_field_set(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field, size_t index,
                  sm_field_value value);

ProtobufCMessage *sm_copy_message(sm_arena *arena, const ProtobufCMessage *message);

/* Calls `visit` for every number, at any depth, that may be an id: the format does not say. */
void sm_visit_ids(ProtobufCMessage *message, void (*visit)(void *context, uint32_t *number),
                  void *context);

/* The alternative of `message Transformation` with that number, or NULL. */
static inline const ProtobufCFieldDescriptor *sm_kind_field(uint32_t kind)
{
    return protobuf_c_message_descriptor_get_field(&sm__transformation__descriptor, kind);
}

/* The name of an enumeration's value, or NULL. */
const char *sm_enum_name(const ProtobufCFieldDescriptor *field, uint32_t value);
bool sm_enum_value(const ProtobufCFieldDescriptor *field, const char *name, uint32_t *value);

enum {
    SM_MAX_UNPACKED_MIB = 256
};

/* NULL if the bytes are malformed, or would take more memory than that. */
ProtobufCMessage *sm_decode_message(sm_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                                    const sm_bytes *bytes, bool *is_too_large);

#endif
