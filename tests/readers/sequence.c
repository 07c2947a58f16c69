#include "harness.h"

#include <string.h>

#include "engine/replay.h"
#include "ir/binary.h"
#include "sequence/facts_file.h"
#include "sequence/json.h"

/* What is printed as JSON reads back as the same. */
static void check_printing(sm_arena *arena, const sm_sequence *sequence)
{
    sm_text first = {0}, second = {0};
    sm_sequence again;
    sm_error error;
    sm_message_to_json(&sequence->whole->base, &first);
    sm_bytes json = bytes_at((const uint8_t *)first.items, first.count);
    assert(sm_decode_json_sequence(arena, &json, &again, &error));
    sm_message_to_json(&again.whole->base, &second);
    assert(strcmp(sm_text_string(&first), sm_text_string(&second)) == 0);
    for (uint32_t i = 0; i < sequence->count; i++)
        sm_format_entry(sequence->entries[i], &second);
    sm_vector_free(&first);
    sm_vector_free(&second);
}

static void replay(const sm_sequence *sequence)
{
    sm_state *s = fresh_state();
    sm_steps steps = {0};
    sm_words words = {0};
    sm_assume_facts(&s->facts, &s->module, &sequence->facts, "in.transformations",
                    (sm_warnings){0});
    s->first_overflow_id = sequence->whole->first_borrowed_id;
    sm_steps_of(sequence, true, &steps);
    sm_replay(s, &steps, UINT32_MAX, (sm_inspector){0}, NULL);
    sm_module_write(&s->module, &words);
    sm_vector_free(&steps);
    sm_vector_free(&words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sm_arena arena = {0};
    sm_bytes bytes = bytes_at(data, size);
    sm_sequence sequence;
    sm_error error;
    if (sm_decode_sequence(&arena, &bytes, &sequence, &error) ||
        sm_decode_json_sequence(&arena, &bytes, &sequence, &error)) {
        check_printing(&arena, &sequence);
        replay(&sequence);
    }
    sm_arena_free(&arena);
    return 0;
}
