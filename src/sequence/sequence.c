#include "sequence/sequence.h"

#include "base/file.h"
#include "sequence/json.h"
#include "sequence/pack.h"

/* Of `message TransformationSequence`. */
enum {
    ENTRY_FIELD = 1,
    FACT_FIELD = 1001,
    FIRST_BORROWED_ID_FIELD = 1002,
};

void sm_record_entry(sm_recording *recording, sm_entry entry)
{
    uint32_t start = sm_open_field(&recording->bytes, ENTRY_FIELD);
    sm_pack_field(&recording->bytes, entry.kind, entry.message);
    sm_close_field(&recording->bytes, start);
    recording->count++;
}

void sm_record_facts(sm_recording *recording, const Sm__FactSequence *facts)
{
    for (size_t i = 0; i < facts->n_fact; i++)
        sm_pack_field(&recording->bytes, FACT_FIELD, &facts->fact[i]->base);
}

void sm_record_first_borrowed_id(sm_recording *recording, uint32_t id)
{
    if (id)
        sm_pack_number(&recording->bytes, FIRST_BORROWED_ID_FIELD, id);
}

const char *sm_kind_name(uint32_t kind)
{
    return sm_kind_field(kind) ? sm_kind_field(kind)->name : NULL;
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
        if (!sm_kind_field(entry->kind_case))
            return sm_fail_input(error, "entry %u is empty", i + 1);
        sequence->entries[i] =
            (sm_entry){entry->kind_case,
                       sm_field_get(&entry->base, sm_kind_field(entry->kind_case), 0).message};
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
