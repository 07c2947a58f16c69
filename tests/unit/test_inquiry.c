/* No sound kind makes a variant that is invalid or has another result, so these are written out. */
#include "support.h"

#include "base/file.h"
#include "hunt/inquiry.h"
#include "hunt/shape.h"

static sm_shader storing(sm_arena *arena, int value)
{
    return shader_from_text(sm_arena_format(
        arena,
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %%1 \"main\" %%2\n"
        "OpExecutionMode %%1 OriginUpperLeft OpDecorate %%2 Location 0\n"
        "%%3 = OpTypeVoid %%4 = OpTypeFunction %%3 %%5 = OpTypeInt 32 0\n"
        "%%6 = OpTypePointer Output %%5 %%2 = OpVariable %%6 Output %%7 = OpConstant %%5 %d\n"
        "%%1 = OpFunction %%3 None %%4 %%8 = OpLabel OpStore %%2 %%7 OpReturn OpFunctionEnd\n",
        value));
}

static void assert_our_bug(bool is_invalid, sm_trial_result kind, const char *signature)
{
    sm_arena arena = {0};
    sm_error error;
    sm_target target = {0};
    const char *folder = sm_make_scratch_directory(&arena, &error);
    require(sm_parse_target(&target, "cmd=cp {in} {out}", &arena, &error) &&
                sm_locate_target(&target, &arena, &error),
            &error);
    sm_shader shader = storing(&arena, 1), variant = storing(&arena, 2);
    if (is_invalid)
        variant.words.items[variant.words.count - 3] = 5;
    sm_original original = {.shader = &shader};
    sm_study_original(&original, 0);

    sm_trial trial = {.folder = folder};
    sm_order order = {&target, target.arguments, shader.environment,
                      .expected = sm_run_of(&original)};
    sm_case c;
    require(sm_run_trial(&trial, &order, &variant.words, &error), &error);
    assert_int_equal(trial.result, kind);
    require(sm_start_case(&c, (sm_specimen){&original, &variant.words, .sequence = &(sm_bytes){0}},
                          &order, &trial, &error),
            &error);
    sm_confirm_case(&(sm_inquiry){&trial, &c, .error = &error});
    assert_int_equal(c.standing, SM_OUR_BUG);
    assert_string_equal(c.signature.text, signature);

    sm_case_free(&c);
    sm_trial_free(&trial);
    sm_original_free(&original);
    sm_shader_free(&shader);
    sm_shader_free(&variant);
    sm_remove_tree(folder);
    sm_arena_free(&arena);
}

TEST(a_faulty_variant_is_our_own_bug_and_no_finding)
{
    assert_our_bug(true, SM_INVALID_OUTPUT, "spvmorph made an invalid module");
    assert_our_bug(false, SM_WRONG_RESULT, "spvmorph made a variant with another result");
}

static bool are_same(const char *a, const char *a_kinds, const char *b, const char *b_kinds)
{
    bool same = sm_is_same_shape((sm_shape){a, a_kinds}, (sm_shape){b, b_kinds});
    assert_int_equal(same, sm_is_same_shape((sm_shape){b, b_kinds}, (sm_shape){a, a_kinds}));
    return same;
}

TEST(wrong_results_are_grouped_by_their_telling_operations)
{
    assert_true(are_same("OpUMod", "a", "OpIAdd OpLoopMerge OpUMod", "b"));
    assert_false(are_same("OpLoopMerge OpUDiv", "a", "OpLoopMerge OpUMod", "a"));
    assert_false(are_same("OpLoopMerge", "a", "OpLoopMerge OpUMod", "a"));
    assert_true(are_same("OpNot OpUMod", "a b", "OpIMul OpUMod", "b c"));
    assert_false(are_same("OpNot OpUMod", "a", "OpIMul OpUMod", "c"));
    assert_true(are_same("--ccp: OpUMod", "a", "OpUMod", "b"));
    assert_false(are_same("--ccp: OpUMod", "a", "--vector-dce: OpUMod", "a"));
}

RUN_TESTS(cmocka_unit_test(a_faulty_variant_is_our_own_bug_and_no_finding),
          cmocka_unit_test(wrong_results_are_grouped_by_their_telling_operations))
