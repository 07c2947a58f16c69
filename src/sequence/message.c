#include "sequence/message.h"

#include <string.h>

#include "base/text.h"

ProtobufCMessage *sm_new_message(sm_arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    ProtobufCMessage *message = sm_arena_allocate(arena, descriptor->sizeof_message);
    message->descriptor = descriptor;
    return message;
}

void sm_field_resize(sm_arena *arena, ProtobufCMessage *message,
                     const ProtobufCFieldDescriptor *field, size_t count)
{
    *(void **)sm_member_at(message, field->offset) =
        sm_arena_allocate(arena, count * sm_value_size(field));
    *(size_t *)sm_member_at(message, field->quantifier_offset) = count;
}

void sm_field_set(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field, size_t index,
                  sm_field_value value)
{
    memcpy(sm_value_at(message, field, index), &value, sm_value_size(field));
    if (sm_field_is_alternative(field))
        *(uint32_t *)sm_member_at(message, field->quantifier_offset) = field->id;
}

/* In both, recursion is as deep as the format's messages nest. */
ProtobufCMessage *sm_copy_message(sm_arena *arena, const ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    ProtobufCMessage *copy = sm_new_message(arena, descriptor);
    for (const ProtobufCFieldDescriptor *field = descriptor->fields;
         field < descriptor->fields + descriptor->n_fields; field++) {
        size_t count = sm_field_count(message, field);
        if (sm_field_is_repeated(field))
            sm_field_resize(arena, copy, field, count);
        for (size_t i = 0; i < count; i++) {
            sm_field_value value = sm_field_get(message, field, i);
            if (field->type == PROTOBUF_C_TYPE_MESSAGE)
                value.message = sm_copy_message(arena, value.message);
            sm_field_set(copy, field, i, value);
        }
    }
    return copy;
}

void sm_visit_ids(ProtobufCMessage *message, void (*visit)(void *context, uint32_t *number),
                  void *context)
{
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    for (const ProtobufCFieldDescriptor *field = descriptor->fields;
         field < descriptor->fields + descriptor->n_fields; field++) {
        /* The other literals are too small to be taken for fresh ids. */
        bool may_be_id = field->type == PROTOBUF_C_TYPE_UINT32 &&
                         !sm_ends_with(field->name, "opcode") && !sm_ends_with(field->name, "word");
        for (size_t i = 0; i < sm_field_count(message, field); i++) {
            if (field->type == PROTOBUF_C_TYPE_MESSAGE)
                sm_visit_ids(sm_field_get(message, field, i).message, visit, context);
            else if (may_be_id)
                visit(context, sm_value_at(message, field, i));
        }
    }
}

const char *sm_enum_name(const ProtobufCFieldDescriptor *field, uint32_t value)
{
    const ProtobufCEnumValue *found =
        protobuf_c_enum_descriptor_get_value(field->descriptor, (int)value);
    return found ? found->name : NULL;
}

bool sm_enum_value(const ProtobufCFieldDescriptor *field, const char *name, uint32_t *value)
{
    const ProtobufCEnumValue *found =
        protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, name);
    if (found)
        *value = (uint32_t)found->value;
    return found;
}

typedef struct {
    sm_arena *arena;
    size_t size;
} unpacking;

/* Two bytes of input can ask for a hundred of memory. */
static void *allocate_in_arena(void *context, size_t size)
{
    unpacking *u = context;
    u->size += size;
    return u->size > (size_t)SM_MAX_UNPACKED_MIB << 20 ? NULL : sm_arena_allocate(u->arena, size);
}

static void leave_in_arena(void *arena, void *memory)
{
    (void)arena, (void)memory;
}

ProtobufCMessage *sm_decode_message(sm_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                                    const sm_bytes *bytes, bool *is_too_large)
{
    unpacking u = {arena, 0};
    ProtobufCAllocator allocator = {allocate_in_arena, leave_in_arena, &u};
    ProtobufCMessage *message =
        protobuf_c_message_unpack(descriptor, &allocator, bytes->count, bytes->items);
    *is_too_large = u.size > (size_t)SM_MAX_UNPACKED_MIB << 20;
    return message;
}
