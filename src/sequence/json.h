/* The proto3 JSON form of any message in formats.proto. */
#ifndef SM_SEQUENCE_JSON_H
#define SM_SEQUENCE_JSON_H

#include "base/error.h"
#include "base/text.h"
#include "sequence/message.h"

/* Jansson's tree of a file within our limits, or NULL. */
struct json_t *sm_parse_json(const sm_bytes *json, sm_error *error);
/* Its errors name the file. */
struct json_t *sm_read_json(const char *path, sm_error *error);

/* Takes camelCase or snake_case keys and plain or quoted numbers. An unknown key is an error. */
ProtobufCMessage *sm_message_from_json(sm_arena *arena,
                                       const ProtobufCMessageDescriptor *descriptor,
                                       const sm_bytes *json, sm_error *error);

/* Appends it in spirv-fuzz's layout. */
void sm_message_to_json(const ProtobufCMessage *message, sm_text *json);

enum {
    SM_LONGEST_NAME = 64 /* in formats.proto, with its terminator */
};

/* Writes a field's name as JSON has it, without a terminator, and gives the end. */
char *sm_put_camel_case(char *out, const char *name);

#endif
