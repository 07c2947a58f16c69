/* Reaches the fields of any protobuf message through its descriptor. */
#ifndef SM_SEQUENCE_MESSAGE_H
#define SM_SEQUENCE_MESSAGE_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/vector.h"
#include "formats.pb-c.h"

/* formats.proto has only 32-bit numbers, booleans, enumerations and messages. */
typedef union {
    uint32_t number;
    ProtobufCMessage *message;
} sm_field_value;

ProtobufCMessage *sm_new_message(sm_arena *arena, const ProtobufCMessageDescriptor *descriptor);

/* How many values the field holds. A single one that is 0 or absent counts as none. */
size_t sm_field_count(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field);
sm_field_value sm_field_get(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                            size_t index);

/* Makes room for `count` values in a repeated field. */
void sm_field_resize(sm_arena *arena, ProtobufCMessage *message,
                     const ProtobufCFieldDescriptor *field, size_t count);
void sm_field_set(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field, size_t index,
                  sm_field_value value);

static inline bool sm_field_is_repeated(const ProtobufCFieldDescriptor *field)
{
    return field->label == PROTOBUF_C_LABEL_REPEATED;
}

static inline bool sm_field_is_alternative(const ProtobufCFieldDescriptor *field)
{
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

ProtobufCMessage *sm_copy_message(sm_arena *arena, const ProtobufCMessage *message);

/* Calls `visit` for every number, at any depth, that may be an id: the format does not say. */
void sm_visit_ids(ProtobufCMessage *message, void (*visit)(void *context, uint32_t *number),
                  void *context);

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
