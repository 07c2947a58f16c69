#include "sequence/sequence.h"

#include "base/file.h"
#include "sequence/json.h"

enum {
    ENTRY_FIELD = 1,
    FACT_FIELD = 1001,
    LENGTH_DELIMITED = 2,
    LONGEST_HEADER = 10,
};

static uint8_t *put_varint(uint8_t *out, size_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static uint8_t *put_header(uint8_t *out, uint32_t field, size_t size)
{
    return put_varint(put_varint(out, field << 3 | LENGTH_DELIMITED), size);
}

static uint8_t *make_room(sm_bytes *bytes, size_t size)
{
    sm_vector_reserve(bytes, bytes->count + size + 2 * (size_t)LONGEST_HEADER);
    return bytes->items + bytes->count;
}

static void put_message(sm_bytes *bytes, uint8_t *out, const ProtobufCMessage *message)
{
    out += protobuf_c_message_pack(message, out);
    bytes->count = (uint32_t)(out - bytes->items);
}

/* Writes the two outer headers itself: packing a whole Transformation has the library visit every
 * one of its alternatives twice, which costs more than generating the entry. */
void sm_record_entry(sm_recording *recording, sm_entry entry)
{
    size_t size = protobuf_c_message_get_packed_size(entry.message);
    uint8_t inner[LONGEST_HEADER];
    size_t inner_size = (size_t)(put_header(inner, entry.kind, size) - inner);
    uint8_t *out = put_header(make_room(&recording->bytes, size), ENTRY_FIELD, inner_size + size);
    put_message(&recording->bytes, put_header(out, entry.kind, size), entry.message);
    recording->count++;
}

void sm_record_facts(sm_recording *recording, const Sm__FactSequence *facts)
{
    for (size_t i = 0; i < facts->n_fact; i++) {
        size_t size = protobuf_c_message_get_packed_size(&facts->fact[i]->base);
        uint8_t *out = put_header(make_room(&recording->bytes, size), FACT_FIELD, size);
        put_message(&recording->bytes, out, &facts->fact[i]->base);
    }
}

/* Messages that follow each other in a file read as one. */
void sm_record_first_borrowed_id(sm_recording *recording, uint32_t id)
{
    Sm__TransformationSequence tail = SM__TRANSFORMATION_SEQUENCE__INIT;
    tail.first_borrowed_id = id;
    put_message(&recording->bytes, make_room(&recording->bytes, 0), &tail.base);
}

static const ProtobufCFieldDescriptor *kind_field(uint32_t kind)
{
    return protobuf_c_message_descriptor_get_field(&sm__transformation__descriptor, kind);
}

const char *sm_kind_name(uint32_t kind)
{
    return kind_field(kind) ? kind_field(kind)->name : NULL;
}

static bool list_entries(sm_arena *arena, const Sm__TransformationSequence *whole,
                         sm_sequence *sequence, sm_error *error)
{
    if (whole->n_transformation > SM_MAX_ENTRIES)
        return sm_fail_input(error, "its %zu entries are over the limit of %d",
                             whole->n_transformation, SM_MAX_ENTRIES);
    *sequence = (sm_sequence){sm_arena_new(arena, sm_entry, whole->n_transformation),
                              (uint32_t)whole->n_transformation, SM__FACT_SEQUENCE__INIT, whole};
    sequence->facts.n_fact = whole->n_fact;
    sequence->facts.fact = whole->fact;
    for (uint32_t i = 0; i < sequence->count; i++) {
        const Sm__Transformation *entry = whole->transformation[i];
        if (entry->base.n_unknown_fields)
            return sm_fail_input(error,
                                 "entry %u is of kind %u, which this release does not know; the "
                                 "file is damaged or was written by a newer one",
                                 i + 1, entry->base.unknown_fields[0].tag);
        if (!kind_field(entry->kind_case))
            return sm_fail_input(error, "entry %u is empty", i + 1);
        sequence->entries[i] = (sm_entry){
            entry->kind_case, sm_field_get(&entry->base, kind_field(entry->kind_case), 0).message};
    }
    return true;
}

bool sm_decode_sequence(sm_arena *arena, const sm_bytes *bytes, sm_sequence *sequence,
                        sm_error *error)
{
    bool is_too_large;
    const ProtobufCMessage *whole =
        sm_decode_message(arena, &sm__transformation_sequence__descriptor, bytes, &is_too_large);
    if (is_too_large)
        return sm_fail_input(
            error, "too long: the limits are %d entries, and %d MiB once they are unpacked",
            SM_MAX_ENTRIES, SM_MAX_UNPACKED_MIB);
    if (!whole || whole->n_unknown_fields)
        return sm_fail_input(error, "not a sequence of transformations, or a truncated one");
    return list_entries(arena, (const Sm__TransformationSequence *)whole, sequence, error);
}

bool sm_decode_json_sequence(sm_arena *arena, const sm_bytes *json, sm_sequence *sequence,
                             sm_error *error)
{
    const ProtobufCMessage *whole =
        sm_message_from_json(arena, &sm__transformation_sequence__descriptor, json, error);
    return whole && list_entries(arena, (const Sm__TransformationSequence *)whole, sequence, error);
}

bool sm_read_sequence(sm_arena *arena, const char *path, sm_sequence *sequence, sm_error *error)
{
    sm_bytes bytes = {0};
    bool ok = sm_read_file(path, &bytes, error);
    if (ok && !(sm_is_named(path, "json") ? sm_decode_json_sequence(arena, &bytes, sequence, error)
                                          : sm_decode_sequence(arena, &bytes, sequence, error)))
        ok = sm_fail_within(error, "%s", path);
    sm_vector_free(&bytes);
    return ok;
}
