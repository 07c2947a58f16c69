#include "support.h"

#include "hunt/target.h"

TEST(words_are_split_as_by_a_shell)
{
    static const char *const expected[] = {"a b", "c\"d", "", "e f", "g\fh", "\v"};
    sm_arena arena = {0};
    sm_word_list words = {0};
    sm_error error;
    assert_true(sm_split_words(" 'a b'\t\"c\\\"d\" ''\r\ne\\ f g\fh \v", &arena, &words, &error));
    assert_int_equal(words.count, SM_COUNT_OF(expected));
    for (uint32_t i = 0; i < words.count; i++)
        assert_string_equal(words.items[i], expected[i]);
    assert_false(sm_split_words("a 'b", &arena, &words, &error));
    sm_arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(words_are_split_as_by_a_shell))
