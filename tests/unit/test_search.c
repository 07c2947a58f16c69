#include "support.h"

#include <signal.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "ir/binary.h"
#include "reduce/apart.h"
#include "reduce/reduce.h"

enum {
    ITEMS = 1000
};

/* The "module" is a list of items, of which some must stay. */
typedef struct {
    bool needed[ITEMS], gone[ITEMS], gone_in_candidate[ITEMS];
    uint32_t needed_count;
} items;

static sm_interest has_needed_items(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    const items *all = context;
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->count; i++)
        count += all->needed[module->items[i]];
    return count == all->needed_count ? SM_INTERESTING : SM_BORING;
}

static bool remove_items(void *context, const sm_words *changes, sm_words *module)
{
    items *all = context;
    memcpy(all->gone_in_candidate, all->gone, sizeof all->gone);
    for (uint32_t i = 0; i < changes->count; i++)
        all->gone_in_candidate[changes->items[i]] = true;
    module->count = 0;
    for (uint32_t i = 0; i < ITEMS; i++)
        if (!all->gone_in_candidate[i])
            sm_vector_push(module, i);
    return true;
}

static void adopt_items(void *context, const sm_words *module)
{
    (void)module;
    items *all = context;
    memcpy(all->gone, all->gone_in_candidate, sizeof all->gone);
}

TEST(one_sweep_finds_the_needed_items_in_few_tests)
{
    for (uint32_t seed = 0; seed < 40; seed++) {
        items all = {.needed_count = 8};
        sm_random random = {seed};
        for (uint32_t marked = 0; marked < all.needed_count;) {
            bool *item = &all.needed[sm_random_below(&random, ITEMS)];
            marked += !*item;
            *item = true;
        }
        sm_words whole = {0};
        sm_search search;
        uint32_t jobs = seed % 2 ? 3 : 1;
        remove_items(&all, &(sm_words){0}, &whole);
        assert_true(sm_start_search(&search, (sm_test){has_needed_items, &all, jobs}, &whole));
        sm_changes changes = {
            .count = ITEMS, .context = &all, .build = remove_items, .adopt = adopt_items};
        assert_int_equal(sm_sweep(&search, &changes, ITEMS), ITEMS - all.needed_count);
        assert_in_range(sm_end_search(&search).tests, 1, 100 * jobs);
        for (uint32_t i = 0; i < ITEMS; i++)
            assert_int_not_equal(all.gone[i], all.needed[i]);
        sm_vector_free(&whole);
    }
}

/* It passes the start, and then one candidate in three, whatever is in it. */
static sm_interest passes_by_chance(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    uint32_t *tests = context;
    if (++*tests > 60)
        return SM_GIVE_UP;
    bool passes = *tests == 1 || sm_hash_words(0, module->items, module->count) % 3 == 0;
    return passes ? SM_INTERESTING : SM_BORING;
}

TEST(damaged_modules_are_safe_to_reduce)
{
    sm_corpus corpus = all_shaders();
    sm_words words = {0};
    uint32_t reduced = 0;
    for (uint32_t seed = 0; seed < 300; seed++) {
        sm_random random = {seed};
        sm_vector_copy(&words, &corpus.items[seed % corpus.count].words);
        for (uint32_t left = 1 + seed % 12; left; left--) {
            uint32_t *word =
                &words.items[sm_random_between(&random, SM_HEADER_WORDS, words.count - 1)];
            if (*word < words.items[SM_BOUND_WORD] || seed % 10 == 0)
                *word = sm_random_between(&random, 1, words.items[SM_BOUND_WORD] - 1);
        }
        uint32_t tests = 0, before = words.count;
        sm_reduce(&words, &(sm_reduce_options){.test = {passes_by_chance, &tests, 1},
                                               .may_be_invalid = true});
        reduced += words.count < before;
    }
    assert_in_range(reduced, 250, 300);
    sm_vector_free(&words);
    sm_corpus_free(&corpus);
}

static bool is_zero_or_dies(void *signal_number)
{
    if (*(int *)signal_number > 0)
        raise(*(int *)signal_number);
    return *(int *)signal_number >= 0;
}

TEST(a_question_that_dies_is_answered_with_no)
{
    assert_true(sm_ask_apart(is_zero_or_dies, &(int){0}));
    assert_false(sm_ask_apart(is_zero_or_dies, &(int){-1}));
    assert_false(sm_ask_apart(is_zero_or_dies, &(int){SIGABRT}));
}

RUN_TESTS(cmocka_unit_test(a_question_that_dies_is_answered_with_no),
          cmocka_unit_test(one_sweep_finds_the_needed_items_in_few_tests),
          cmocka_unit_test(damaged_modules_are_safe_to_reduce))
