/* Added loops must not multiply a shader's run time without bound. */
#include "support.h"

#include "analysis/flow.h"
#include "engine/fuzzer.h"
#include "ir/constants.h"
#include "morph/control/loop_depth.h"

/* Block 22 lies in a loop of function 20, which block 12 calls from within a loop. */
static const char nested_by_a_call[] =
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
    "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeBool %4 = OpConstantFalse %3\n"
    "%10 = OpFunction %1 None %2 %11 = OpLabel OpBranch %12\n"
    "%12 = OpLabel %14 = OpFunctionCall %1 %20 OpLoopMerge %13 %12 None\n"
    "OpBranchConditional %4 %12 %13 %13 = OpLabel OpReturn OpFunctionEnd\n"
    "%20 = OpFunction %1 None %2 %21 = OpLabel OpBranch %24\n"
    "%24 = OpLabel OpLoopMerge %23 %22 None OpBranch %22\n"
    "%22 = OpLabel OpBranchConditional %4 %24 %23 %23 = OpLabel OpReturn OpFunctionEnd\n";

TEST(the_loops_of_callers_count_unless_the_call_is_dead)
{
    sm_shader shader = shader_from_text(nested_by_a_call);
    sm_state *s = &shader.state;
    assert_int_equal(sm_loop_depth(s, sm_def(&s->module, 13), 4), 0);
    assert_int_equal(sm_loop_depth(s, sm_def(&s->module, 23), 4), 1);
    assert_int_equal(sm_loop_depth(s, sm_def(&s->module, 22), 4), 2);
    assert_int_equal(sm_loop_depth(s, sm_def(&s->module, 22), 1), 1);
    sm_add_claim(&s->facts, &s->module, SM_DEAD, 12, SM_TRUSTED);
    assert_int_equal(sm_loop_depth(s, sm_def(&s->module, 22), 4), 1);
    sm_shader_free(&shader);
}

TEST(what_a_livesafe_function_runs_is_as_deep_as_can_be)
{
    sm_shader shader = shader_from_text(nested_by_a_call);
    sm_state *s = &shader.state;
    sm_add_claim(&s->facts, &s->module, SM_LIVESAFE, 10, SM_TRUSTED);
    assert_int_equal(sm_loop_depth(s, sm_def(&s->module, 23), 4), 4);
    sm_shader_free(&shader);
}

/* 1 for a loop of the shader's own, or one that cannot run. */
static uint32_t added_iterations(sm_module *m, const sm_inst *loop)
{
    uint32_t count = 1;
    if (!sm_is_original(m, loop) && sm_back_edge_block(m, loop)) {
        const sm_inst *branch = sm_terminator(m, sm_back_edge_block(m, loop));
        const sm_inst *test = sm_def(m, sm_arg(m, branch, 0));
        assert_true(sm_int_constant_value(m, sm_arg(m, test, 1), &count));
    }
    return count;
}

static uint64_t most_repeats(sm_module *m, const sm_inst *function)
{
    uint64_t most = 1;
    sm_for_blocks(block, m, function) {
        uint64_t repeats = 1;
        for (const sm_inst *loop = sm_enclosing_loop(m, block); loop;
             loop = sm_enclosing_loop(m, sm_at(m, loop->parent)))
            repeats *= added_iterations(m, loop);
        most = SM_MAX(most, repeats);
    }
    return most;
}

TEST(nested_added_loops_repeat_at_most_1024_times)
{
    sm_corpus corpus = all_shaders();
    sm_fuzzer fuzzer = {0};
    sm_module *m = &fuzzer.state.module;
    sm_fuzz_options options = {0};
    options.only[SM_ROW_add_loop_to_create_int_constant_synonym] = true;
    uint64_t most = 0;
    for (uint32_t seed = 0; seed < corpus.count; seed++) {
        sm_fuzz(&fuzzer, &corpus.items[seed].state, seed, 600, &options, NULL);
        sm_for_children(function, m, sm_at(m, SM_FUNCTIONS)) {
            uint64_t repeats = function->op == SpvOpFunction ? most_repeats(m, function) : 0;
            most = SM_MAX(most, repeats);
        }
    }
    /* More than one loop can give, so some did nest. */
    assert_in_range(most, 33, 1024);
    sm_fuzzer_free(&fuzzer);
    sm_corpus_free(&corpus);
}

RUN_TESTS(cmocka_unit_test(the_loops_of_callers_count_unless_the_call_is_dead),
          cmocka_unit_test(what_a_livesafe_function_runs_is_as_deep_as_can_be),
          cmocka_unit_test(nested_added_loops_repeat_at_most_1024_times))
