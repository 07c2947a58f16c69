/* No sound kind makes an invalid variant, so this hands one to the hunt directly. */
#include "support.h"

#include "base/clock.h"
#include "base/file.h"
#include "hunt/campaign.h"

TEST(an_invalid_variant_is_our_own_bug_and_no_finding)
{
    sm_arena arena = {0};
    sm_error error;
    sm_target target;
    const char *folder = sm_make_scratch_directory(&arena, &error);
    sm_hunt_options options = {.folder = folder};
    sm_campaign campaign = {&options, .lock = PTHREAD_MUTEX_INITIALIZER, .last_status = sm_now(),
                            .store = sm_store_create(folder, &error)};
    require(campaign.store && sm_target_open(&target, "spirv-opt", &arena, &error), &error);

    sm_shader shader = shader_from_text("OpCapability Shader OpCapability Linkage\n"
                                        "OpMemoryModel Logical GLSL450 %1 = OpTypeInt 32 0\n");
    sm_words invalid = {0};
    sm_vector_copy(&invalid, &shader.words);
    invalid.items[invalid.count - 1] = 7;
    sm_hunter hunter = {&campaign, .trial.folder = sm_arena_format(&arena, "%s/scratch", folder)};
    require(sm_run_trial(&hunter.trial, &target, &shader, &invalid, &error), &error);
    assert_int_equal(hunter.trial.result, SM_ERROR);
    require(sm_follow_up(&hunter, &target, &shader, &invalid, &(sm_bytes){0}), &hunter.error);

    sm_report report;
    require(sm_store_report(campaign.store, &arena, &report, &error), &error);
    assert_int_equal(report.findings.count, 0);
    assert_true(sm_is_directory(sm_arena_format(&arena, "%s/spvmorph-bugs", folder)));
    sm_store_close(campaign.store);
    sm_trial_free(&hunter.trial);
    sm_vector_free(&invalid);
    sm_shader_free(&shader);
    sm_remove_tree(folder);
    sm_arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(an_invalid_variant_is_our_own_bug_and_no_finding))
