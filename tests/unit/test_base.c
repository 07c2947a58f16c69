#include "support.h"

#include "base/file.h"
#include "base/map.h"
#include "base/random.h"
#include "process/command.h"

TEST(map_agrees_with_an_array)
{
    sm_arena arena = {0};
    sm_map map = {.arena = &arena};
    sm_random random = {1};
    uint32_t model[500] = {0};
    for (uint32_t round = 1; round < 5000; round++) {
        uint32_t key = sm_random_between(&random, 1, SM_COUNT_OF(model) - 1);
        assert_int_equal(sm_map_get(&map, key << 20), model[key]);
        sm_map_put(&map, key << 20, model[key] = round);
    }
    sm_arena_free(&arena);
}

TEST(random_numbers_cover_their_range_from_seed_zero)
{
    sm_random random = {0};
    uint32_t counts[8] = {0};
    for (int i = 0; i < 4000; i++)
        counts[sm_random_between(&random, 2, 5)]++;
    for (uint32_t value = 0; value < SM_COUNT_OF(counts); value++) {
        bool in_range = value >= 2 && value <= 5;
        assert_in_range(counts[value], in_range ? 900 : 0, in_range ? 1100 : 0);
    }
}

TEST(an_extension_is_only_in_the_last_part_of_a_path)
{
    sm_arena arena = {0};
    assert_string_equal(sm_with_extension(&arena, "a.b/c.ssa.spv", ".facts"), "a.b/c.ssa.facts");
    assert_string_equal(sm_with_extension(&arena, "a.b/c", ".facts"), "a.b/c.facts");
    sm_arena_free(&arena);
}

TEST(files_are_written_together_or_not_at_all)
{
    sm_arena arena = {0};
    sm_error error;
    sm_bytes bytes = {0};
    const char *folder = sm_make_scratch_directory(&arena, &error);
    const sm_output outputs[] = {{sm_arena_format(&arena, "%s/kept", folder), "new", 3, false},
                                 {sm_arena_format(&arena, "%s/no/such", folder), "x", 1, false}};
    require(sm_write_file(outputs[0].path, "old", 3, &error), &error);

    assert_false(sm_write_files(outputs, 2, &error));
    assert_true(sm_ends_with(error.message, "/no/such: cannot write: No such file or directory"));
    require(sm_read_file(outputs[0].path, &bytes, &error), &error);
    assert_memory_equal(bytes.items, "old", 3);
    sm_remove_tree(folder);
    assert_false(sm_file_exists(folder));
    sm_vector_free(&bytes);
    sm_arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(map_agrees_with_an_array),
          cmocka_unit_test(random_numbers_cover_their_range_from_seed_zero),
          cmocka_unit_test(an_extension_is_only_in_the_last_part_of_a_path),
          cmocka_unit_test(files_are_written_together_or_not_at_all))
