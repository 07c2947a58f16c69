/* Our packer against protobuf-c's. */
#include "support.h"

#include "engine/fuzzer.h"
#include "shader/donors.h"

/* Reads the bytes, and records what they hold once more. */
static void assert_packed_as_by_library(const sm_bytes *bytes)
{
    sm_arena arena = {0};
    sm_sequence sequence;
    sm_recording ours = {0};
    sm_error error;
    require(sm_decode_sequence(&arena, bytes, &sequence, &error), &error);
    for (uint32_t i = 0; i < sequence.count; i++)
        sm_record_entry(&ours, sequence.entries[i]);
    sm_record_facts(&ours, &sequence.facts);
    sm_record_first_borrowed_id(&ours, sequence.whole->first_borrowed_id);

    size_t size = protobuf_c_message_get_packed_size(&sequence.whole->base);
    uint8_t *theirs = sm_arena_allocate(&arena, size);
    protobuf_c_message_pack(&sequence.whole->base, theirs);
    assert_int_equal(ours.bytes.count, size);
    assert_memory_equal(ours.bytes.items, theirs, size);
    assert_int_equal(bytes->count, size);
    sm_vector_free(&ours.bytes);
    sm_arena_free(&arena);
}

TEST(generated_entries_are_packed_as_by_the_library)
{
    sm_corpus corpus = all_shaders();
    sm_donor_pool donors = sm_new_donor_pool((sm_warnings){0});
    sm_add_donor_corpus(&donors, &corpus);
    const sm_fuzz_options options = {
        .all_kinds = true, .features = SM_ALL_FEATURES, .donors = sm_donors_of(&donors)};
    sm_fuzzer fuzzer = {0};
    for (uint32_t seed = 0; seed < 20; seed++) {
        sm_fuzz(&fuzzer, &corpus.items[seed].state, seed, 1000, &options, NULL);
        sm_record_first_borrowed_id(&fuzzer.recording, seed * 1000);
        assert_packed_as_by_library(&fuzzer.recording.bytes);
    }
    sm_fuzzer_free(&fuzzer);
    sm_donor_pool_free(&donors);
    sm_corpus_free(&corpus);
}

TEST(fields_of_a_newer_release_are_kept)
{
    /* move_block_down of block 7, with a number as field 9 and "ab" as field 10. */
    uint8_t entry[] = {0x0a, 10, 0x0a, 8, 0x08, 7, 0x48, 1, 0x52, 2, 'a', 'b'};
    assert_packed_as_by_library(&(sm_bytes){entry, sizeof entry, sizeof entry});
}

RUN_TESTS(cmocka_unit_test(generated_entries_are_packed_as_by_the_library),
          cmocka_unit_test(fields_of_a_newer_release_are_kept))
