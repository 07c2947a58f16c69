/* The .transformations format: recording entries, and reading them back. */
#ifndef SM_SEQUENCE_SEQUENCE_H
#define SM_SEQUENCE_SEQUENCE_H

#include "base/error.h"
#include "base/text.h"
#include "sequence/message.h"

enum {
    SM_MAX_ENTRIES = 500000
};

/* One transformation: its number in `message Transformation`, and the message of that kind. */
typedef struct {
    uint32_t kind;
    const ProtobufCMessage *message;
} sm_entry;

/* A sequence on its way out, kept as the bytes of its file. A zeroed one is empty. */
typedef struct {
    sm_bytes bytes;
    uint32_t count;
} sm_recording;

static inline void sm_recording_clear(sm_recording *recording)
{
    recording->bytes.count = recording->count = 0;
}

void sm_record_entry(sm_recording *recording, sm_entry entry);
void sm_record_facts(sm_recording *recording, const Sm__FactSequence *facts);
void sm_record_first_borrowed_id(sm_recording *recording, uint32_t id);

/* A sequence that has been read. Its parts live in the arena that it was read into. */
typedef struct {
    sm_entry *entries;
    uint32_t count;
    Sm__FactSequence facts;
    const Sm__TransformationSequence *whole;
} sm_sequence;

bool sm_decode_sequence(sm_arena *arena, const sm_bytes *bytes, sm_sequence *sequence,
                        sm_error *error);
bool sm_decode_json_sequence(sm_arena *arena, const sm_bytes *json, sm_sequence *sequence,
                             sm_error *error);

/* Reads the JSON form if the name ends in "json". Errors name the file. */
bool sm_read_sequence(sm_arena *arena, const char *path, sm_sequence *sequence, sm_error *error);

/* NULL for a number that the format lacks. */
const char *sm_kind_name(uint32_t kind);

/* Appends one line for people: `kind field=value ...`, with lists in brackets, the fields of an
 * inner message in parentheses, and zeros left out. */
void sm_format_entry(sm_entry entry, sm_text *line);

#endif
