/* Cases for the kinds that rewrite an instruction which a .test file cannot state: marks, untrusted
 * facts, and features that an older validator refuses. */
#include "facts/marks.h"
#include "ir/decorations.h"
#include "morph/descriptors.h"
#include "morph/step.h"
#include "support.h"

static const char sample[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %40 \"main\" OpExecutionMode %40 LocalSize 1 1 1\n"
    "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeBool %4 = OpTypeInt 32 0\n"
    "%5 = OpTypeFloat 32 %6 = OpTypeVector %5 2 %7 = OpTypeStruct %4 %4\n"
    "%8 = OpTypePointer Function %6 %9 = OpTypePointer Function %5\n"
    "%10 = OpConstant %4 0 %11 = OpConstant %4 1 %12 = OpConstant %5 1\n"
    "%13 = OpConstantComposite %6 %12 %12\n"
    "%40 = OpFunction %1 None %2 %41 = OpLabel %42 = OpVariable %8 Function\n"
    "%20 = OpIAdd %4 %10 %11 %21 = OpDot %5 %13 %13 %22 = OpFOrdLessThan %3 %21 %12\n"
    "%23 = OpCompositeExtract %5 %13 1 %24 = OpAccessChain %9 %42 %20\n"
    "OpSelectionMerge %44 None OpBranchConditional %22 %43 %44 %43 = OpLabel OpBranch %44\n"
    "%44 = OpLabel %25 = OpPhi %4 %10 %41 %11 %43 OpReturn OpFunctionEnd\n";

enum {
    FLOAT = 5,
    ONE = 11,
    SUM = 20,
    DOT,
    LESS,
    LANE,
    CHAIN,
    PHI,
    MAIN = 40,
    BLOCK,
    FRESH = 100,

    FP_FAST_MATH_DEFAULT = 6028,
};

static sm_id fresh_ids[] = {FRESH, FRESH + 1, FRESH + 2, FRESH + 3, FRESH + 4, FRESH + 5};

/* Applies the entry if it is fine. */
static sm_answer offer(sm_shader *s, uint32_t kind, ProtobufCMessage *message)
{
    sm_entry entry = {kind, message};
    sm_answer answer = sm_check_entry(&s->state, entry).answer;
    if (answer == SM_FINE)
        sm_apply_entry(&s->state, entry, answer);
    return answer;
}

#define OFFER(s, name, ...) offer(s, SM_KIND_##name, &(sm_##name##_entry){__VA_ARGS__}.base)

static Sm__InstructionDescriptor *describe(sm_shader *s, sm_id id)
{
    return sm_describe(&s->state.module, sm_def(&s->state.module, id));
}

static sm_answer expand_dot(sm_shader *s)
{
    return OFFER(s, replace_linear_algebra_instruction, .instruction_descriptor = describe(s, DOT),
                 .n_fresh_ids = SM_COUNT_OF(fresh_ids), .fresh_ids = fresh_ids);
}

static void mark(sm_shader *s, sm_id user, uint32_t index)
{
    sm_mark_use(&s->state.module, sm_def(&s->state.module, user), index);
}

static bool is_marked(const sm_shader *s, sm_id user, uint32_t index)
{
    return sm_is_marked(&s->state.module, sm_def(&s->state.module, user), index);
}

TEST(marks_follow_operands_that_move)
{
    sm_shader s = shader_from_text(sample);
    mark(&s, SUM, 0);
    mark(&s, PHI, 0);
    OFFER(&s, swap_commutable_operands, .instruction_descriptor = describe(&s, SUM));
    OFFER(&s, permute_phi_operands, .result_id = PHI, .n_permutation = 2,
          .permutation = (uint32_t[]){1, 0});
    assert_true(is_marked(&s, SUM, 1) && !is_marked(&s, SUM, 0));
    assert_true(is_marked(&s, PHI, 2) && !is_marked(&s, PHI, 0));
    sm_shader_free(&s);
}

TEST(marks_spread_to_the_steps_that_replace_an_instruction)
{
    sm_shader s = shader_from_text(sample);
    mark(&s, SUM, 1);
    mark(&s, DOT, 0);
    assert_int_equal(expand_dot(&s), SM_FINE);
    assert_int_equal(OFFER(&s, replace_add_sub_mul_with_carrying_extended, .result_id = SUM,
                           .struct_fresh_id = 2 * FRESH),
                     SM_FINE);
    assert_true(is_marked(&s, FRESH, 0) && is_marked(&s, FRESH + 5, 1) && is_marked(&s, DOT, 1));
    assert_true(is_marked(&s, 2 * FRESH, 1) && is_marked(&s, SUM, 0));
    assert_false(is_marked(&s, LESS, 0));
    sm_shader_free(&s);
}

TEST(deadness_must_be_trusted)
{
    for (sm_trust trust = SM_UNTRUSTED; trust <= SM_TRUSTED; trust++) {
        sm_shader s = shader_from_text(sample);
        sm_answer expected = trust == SM_TRUSTED ? SM_FINE : SM_UNSOUND;
        sm_add_claim(&s.state.facts, &s.state.module, SM_DEAD, BLOCK, trust);
        assert_int_equal(OFFER(&s, add_relaxed_decoration, .result_id = SUM), expected);
        assert_int_equal(OFFER(&s, toggle_access_chain_instruction,
                               .instruction_descriptor = describe(&s, CHAIN)),
                         expected);
        sm_shader_free(&s);
    }
}

TEST(fast_math_modes_are_respected)
{
    sm_shader s = shader_from_text(sample);
    sm_module *m = &s.state.module;
    sm_decorate(m, DOT, SpvDecorationFPFastMathMode);
    sm_decorate(m, LESS, SpvDecorationFPFastMathMode);
    assert_int_equal(OFFER(&s, add_no_contraction_decoration, .result_id = DOT), SM_UNSOUND);
    assert_int_equal(expand_dot(&s), SM_UNSOUND);
    assert_int_equal(OFFER(&s, invert_comparison_operator, .operator_id = LESS, .fresh_id = FRESH),
                     SM_UNSOUND);

    sm_insert(m, sm_end_of_section(SM_EXECUTION_MODES), SpvOpExecutionModeId, 0, 0,
              SM_OPERANDS(MAIN, FP_FAST_MATH_DEFAULT, FLOAT, ONE));
    assert_int_equal(OFFER(&s, add_no_contraction_decoration, .result_id = SUM), SM_UNSOUND);
    sm_shader_free(&s);
}

/* BFloat16, for one, has a dot product but no other arithmetic. */
TEST(floats_with_an_encoding_are_left_alone)
{
    sm_shader s = shader_from_text(sample);
    sm_append_args(&s.state.module, sm_def(&s.state.module, FLOAT), SM_OPERANDS(0));
    assert_int_equal(expand_dot(&s), SM_UNSOUND);
    assert_int_equal(OFFER(&s, make_vector_operation_dynamic, .instruction_result_id = LANE,
                           .constant_index_id = ONE),
                     SM_UNSOUND);
    sm_shader_free(&s);
}

RUN_TESTS(cmocka_unit_test(marks_follow_operands_that_move),
          cmocka_unit_test(marks_spread_to_the_steps_that_replace_an_instruction),
          cmocka_unit_test(deadness_must_be_trusted),
          cmocka_unit_test(fast_math_modes_are_respected),
          cmocka_unit_test(floats_with_an_encoding_are_left_alone))
