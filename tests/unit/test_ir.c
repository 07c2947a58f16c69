#include "support.h"

#include "base/random.h"
#include "facts/marks.h"
#include "ir/audit.h"
#include "ir/binary.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/operands.h"

static const char sample[] = "OpCapability Shader OpCapability Linkage OpCapability Int64\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpName %20 \"a\" OpDecorate %9 RelaxedPrecision\n"
                             "%9 = OpDecorationGroup OpGroupDecorate %9 %20 %21\n"
                             "%1 = OpTypeVoid %2 = OpTypeFunction %1\n"
                             "%3 = OpTypeInt 32 1 %4 = OpTypeInt 64 0\n"
                             "%5 = OpConstant %3 11 %6 = OpConstant %4 11\n"
                             "%10 = OpFunction %1 None %2 %11 = OpLabel\n"
                             "%20 = OpIAdd %3 %5 %5 %21 = OpIMul %3 %20 %5\n"
                             "OpSelectionMerge %12 None OpSwitch %6 %12 11 %13\n"
                             "%13 = OpLabel OpBranch %12 %12 = OpLabel OpReturn OpFunctionEnd\n";

static uint32_t count_uses(const sm_module *m, sm_id id)
{
    uint32_t count = 0;
    sm_for_uses(use, m, id)
        count++;
    return count;
}

TEST(a_literal_is_no_use_and_a_wide_one_is_one_operand)
{
    sm_shader shader = shader_from_text(sample);
    const sm_module *m = &shader.state.module;
    const sm_inst *branch = sm_terminator(m, sm_def(m, 11));
    assert_int_equal(count_uses(m, 11), 0);
    assert_int_equal(count_uses(m, 5), 3);
    assert_int_equal(sm_arg(m, branch, sm_word_of_operand(m, branch, 3)), 13);
    assert_int_equal(sm_operand_of_word(m, branch, 4), 3);
    sm_shader_free(&shader);
}

TEST(a_group_decorates_its_targets_until_they_leave)
{
    sm_shader shader = shader_from_text(sample);
    sm_module *m = &shader.state.module;
    assert_true(sm_has_decoration(m, 20, SpvDecorationRelaxedPrecision));
    sm_remove_names_and_decorations(m, 20);
    assert_int_equal(sm_id_entry(m, 20).first_note, 0);
    assert_true(sm_is_decorated(m, 21));
    sm_remove_names_and_decorations(m, 21);
    assert_int_equal(sm_at(m, sm_at(m, SM_ANNOTATIONS)->last)->op, SpvOpDecorationGroup);
    sm_shader_free(&shader);
}

TEST(many_edits_keep_order_uses_and_index_and_leave_a_copy_alone)
{
    sm_shader shader = shader_from_text(sample);
    sm_module copy = {0};
    sm_module_copy(&copy, &shader.state.module);
    for (uint32_t i = 0; i < 3000; i++) {
        sm_insert(&copy, sm_end_of_section(SM_GLOBALS), SpvOpConstant, 3, 100 + i,
                  SM_OPERANDS(1000 + i));
        sm_insert(&copy, sm_after(sm_def(&copy, 20)), SpvOpIAdd, 3, 5000 + i,
                  SM_OPERANDS(20, 100 + i));
    }
    sm_set_arg(&copy, sm_def(&copy, 100), 0, 7);
    sm_remove(&copy, sm_def(&copy, 5001));
    sm_remove(&copy, sm_def(&copy, 101));

    sm_error error;
    require(sm_audit_module(&copy, &error), &error);
    assert_int_equal(sm_int_constant(&copy, 3, 7), 100);
    assert_int_equal(sm_int_constant(&copy, 3, 1000), 0);
    assert_int_equal(sm_int_constant(&copy, 3, 1001), 0);
    assert_int_equal(sm_int_constant(&copy, 3, 3999), 3099);
    assert_int_equal(count_uses(&copy, 20), 3000);
    assert_int_equal(count_uses(&shader.state.module, 20), 1);

    copy.words.items[sm_def(&copy, 21)->args] = 5;
    assert_false(sm_audit_module(&copy, &error));
    sm_module_free(&copy);
    sm_shader_free(&shader);
}

TEST(a_list_that_keeps_growing_takes_linear_memory)
{
    sm_shader shader = shader_from_text(sample);
    sm_module *m = &shader.state.module;
    sm_inst *branch = sm_terminator(m, sm_def(m, 11));
    for (uint32_t i = 0; i < 1000; i++) {
        sm_append_args(m, branch, SM_OPERANDS(i, 1, 13));
        sm_insert(m, sm_after(sm_def(m, 20)), SpvOpIAdd, 3, 100 + i, SM_OPERANDS(20, 20));
    }
    sm_error error;
    require(sm_audit_module(m, &error), &error);
    assert_int_equal(count_uses(m, 13), 1001);
    assert_in_range(m->words.count, 6000, 20000);
    sm_shader_free(&shader);
}

TEST(marks_follow_their_operands_and_do_not_pass_to_appended_ones)
{
    sm_shader shader = shader_from_text(sample);
    sm_module *m = &shader.state.module;
    sm_inst *list = sm_insert(m, sm_end_of_section(SM_GLOBALS), SpvOpConstantComposite, 3, m->bound,
                              SM_OPERANDS(5, 5));
    sm_mark_use(m, list, 1);
    sm_remove_operands(m, list, 0, 1);
    sm_append_args(m, list, SM_OPERANDS(5));
    assert_true(sm_is_marked(m, list, 0));
    assert_false(sm_is_marked(m, list, 1));
    sm_shader_free(&shader);
}

TEST(either_byte_order_gives_the_same_words)
{
    sm_shader shader = shader_from_text(sample);
    sm_words swapped = {0}, read = {0};
    sm_error error;
    for (uint32_t i = 0; i < shader.words.count; i++)
        sm_vector_push(&swapped, __builtin_bswap32(shader.words.items[i]));
    require(sm_words_from_bytes((uint8_t *)swapped.items, swapped.count * sizeof(uint32_t), &read,
                                &error),
            &error);
    assert_same_words(&read, &shader.words);
    sm_vector_free(&swapped);
    sm_vector_free(&read);
    sm_shader_free(&shader);
}

TEST(damaged_words_are_refused_or_kept_whole)
{
    sm_corpus corpus = all_shaders();
    sm_random random = {1};
    sm_module m = {0};
    sm_words damaged = {0}, written = {0};
    uint32_t accepted = 0, rounds = 4000;
    for (uint32_t round = 0; round < rounds; round++) {
        sm_vector_copy(&damaged, &corpus.items[round % corpus.count].words);
        uint32_t at = sm_random_below(&random, damaged.count);
        if (round % 4 == 0)
            damaged.count = at;
        else
            damaged.items[at] ^= 1u << sm_random_below(&random, round % 2 ? 8 : 32);
        sm_error error;
        if (!sm_module_read(&m, &damaged, &error))
            continue;
        accepted++;
        sm_module_write(&m, &written);
        assert_same_words(&written, &damaged);
    }
    assert_in_range(accepted, rounds / 10, rounds * 9 / 10);
    sm_module_free(&m);
    sm_vector_free(&damaged);
    sm_vector_free(&written);
    sm_corpus_free(&corpus);
}

RUN_TESTS(cmocka_unit_test(a_literal_is_no_use_and_a_wide_one_is_one_operand),
          cmocka_unit_test(a_group_decorates_its_targets_until_they_leave),
          cmocka_unit_test(many_edits_keep_order_uses_and_index_and_leave_a_copy_alone),
          cmocka_unit_test(a_list_that_keeps_growing_takes_linear_memory),
          cmocka_unit_test(marks_follow_their_operands_and_do_not_pass_to_appended_ones),
          cmocka_unit_test(either_byte_order_gives_the_same_words),
          cmocka_unit_test(damaged_words_are_refused_or_kept_whole))
