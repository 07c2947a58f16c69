/* How a hunt's weights move. */
#include "engine/fuzzer.h"
#include "hunt/learning.h"
#include "shader/corpus.h"
#include "support.h"

enum {
    SHADERS = 3,
    DRAWS = 3000,
};

static sm_kind_set only(uint32_t row)
{
    sm_kind_set set = {.count = 1};
    set.has[row] = true;
    return set;
}

TEST(weight_goes_to_what_is_new_and_leaves_what_repeats)
{
    sm_merit shaders[SHADERS] = {0};
    sm_learning learning = {shaders, .shader_count = SHADERS};
    sm_random random = {1};
    const sm_kind_set fruitful = only(SM_ROW_add_dead_break), dull = only(SM_ROW_add_dead_continue);
    for (int i = 0; i < 3; i++) {
        sm_learn_of_shader(&learning, 0, true);
        sm_learn_of_kinds(&learning, &fruitful, true);
    }
    for (int i = 0; i < DRAWS; i++)
        if (sm_draw_shader(&learning, &random) == 2) {
            sm_learn_of_shader(&learning, 2, false);
            sm_learn_of_kinds(&learning, &dull, false);
        }
    assert_true(shaders[0].variants > shaders[1].variants * 3 / 2);
    assert_true(shaders[1].variants > shaders[2].variants * 3);
    assert_true(shaders[2].variants > DRAWS / 50);

    for (int i = 0; i < 20; i++) {
        uint8_t weights[SM_KIND_COUNT];
        sm_draw_kind_weights(&learning, &random, true, weights);
        assert_true(weights[SM_ROW_add_dead_break] > weights[SM_ROW_add_dead_block]);
        assert_true(weights[SM_ROW_add_dead_block] > weights[SM_ROW_add_dead_continue]);
        assert_true(weights[SM_ROW_add_dead_continue] > 0);
    }
}

TEST(a_light_kind_is_in_fewer_variants)
{
    sm_corpus corpus = {0};
    sm_fuzzer fuzzer = {0};
    sm_error error;
    sm_fuzz_options options = {0};
    uint32_t with_light = 0, with_heavy = 0;
    options.weights[SM_ROW_set_selection_control] = 10;
    options.weights[SM_ROW_set_loop_control] = 200;
    require(sm_corpus_add_built_in(&corpus, (sm_load_options){0}, &error), &error);
    for (uint64_t seed = 0; seed < 100; seed++) {
        require(sm_fuzz(&fuzzer, &corpus.items->state, seed, 400, &options, &error), &error);
        with_light += fuzzer.proposer.applied[SM_ROW_set_selection_control] > 0;
        with_heavy += fuzzer.proposer.applied[SM_ROW_set_loop_control] > 0;
    }
    assert_true(with_heavy > 4 * with_light);
    sm_fuzzer_free(&fuzzer);
    sm_corpus_free(&corpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weight_goes_to_what_is_new_and_leaves_what_repeats),
        cmocka_unit_test(a_light_kind_is_in_fewer_variants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
