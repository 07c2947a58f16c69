#include "support.h"

/* The store takes facts on trust, so undefined values will do. */
static const char sample[] =
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
    "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeInt 32 1 %4 = OpTypeFloat 32\n"
    "%5 = OpConstant %3 20 %6 = OpTypeArray %3 %5 %7 = OpTypePointer Function %3\n"
    "%10 = OpUndef %3 %11 = OpUndef %3 %12 = OpUndef %3 %13 = OpUndef %3 %14 = OpUndef %3\n"
    "%20 = OpUndef %4 %21 = OpUndef %4 %22 = OpUndef %4 %30 = OpUndef %6 %31 = OpUndef %6\n"
    "%40 = OpFunction %1 None %2 %41 = OpLabel %42 = OpVariable %7 Function\n"
    "%43 = OpLoad %3 %42 OpReturn OpFunctionEnd\n";

enum {
    X = 10,
    Y,
    P,
    R,
    N,
    FLOAT_A = 20,
    FLOAT_B,
    FLOAT_C,
    ARRAY_A = 30,
    ARRAY_B,
    BLOCK = 41,
    VARIABLE,
    LOADED,
};

static sm_trust synonymy(const sm_shader *s, sm_id a, sm_id b)
{
    return sm_synonymy(&s->state.facts, sm_whole(a), sm_whole(b));
}

static bool relate(sm_shader *s, sm_id a, sm_id b, sm_trust trust)
{
    return sm_add_synonym(&s->state.facts, &s->state.module, sm_whole(a), sm_whole(b), trust);
}

static void equate(sm_shader *s, sm_id result, uint32_t op, sm_id p, sm_id q)
{
    const sm_id operands[] = {p, q};
    assert_true(sm_add_equation(&s->state.facts, &s->state.module, result, op,
                                (sm_operands){operands, q ? 2 : 1}, SM_TRUSTED));
}

TEST(each_rule_of_sums_cancels_a_term)
{
    /* P is X `inner` Y, and R is `left` `outer` `right`. R must come out as Y or X, or as -Y. */
    static const struct {
        uint32_t inner, outer;
        sm_id left, right, result;
        bool negated;
    } rules[] = {
        {SpvOpISub, SpvOpIAdd, P, Y, X, false}, {SpvOpISub, SpvOpIAdd, Y, P, X, false},
        {SpvOpIAdd, SpvOpISub, P, X, Y, false}, {SpvOpIAdd, SpvOpISub, P, Y, X, false},
        {SpvOpIAdd, SpvOpISub, X, P, Y, true},  {SpvOpISub, SpvOpISub, P, X, Y, true},
        {SpvOpISub, SpvOpISub, X, P, Y, false}, {SpvOpISub, SpvOpISub, P, Y, 0, false},
        {SpvOpISub, SpvOpIAdd, P, X, 0, false},
    };
    for (size_t i = 0; i < SM_COUNT_OF(rules); i++) {
        sm_shader s = shader_from_text(sample);
        equate(&s, P, rules[i].inner, X, Y);
        equate(&s, R, rules[i].outer, rules[i].left, rules[i].right);
        equate(&s, N, SpvOpSNegate, R, 0);
        for (sm_id term = X; term <= Y; term++) {
            assert_int_equal(synonymy(&s, R, term) == SM_TRUSTED,
                             term == rules[i].result && !rules[i].negated);
            assert_int_equal(synonymy(&s, N, term) == SM_TRUSTED,
                             term == rules[i].result && rules[i].negated);
        }
        sm_shader_free(&s);
    }
}

TEST(conversions_become_synonyms_when_their_operands_do_and_no_more_trusted)
{
    sm_shader s = shader_from_text(sample);
    equate(&s, FLOAT_A, SpvOpConvertSToF, X, 0);
    equate(&s, FLOAT_B, SpvOpConvertSToF, Y, 0);
    equate(&s, FLOAT_C, SpvOpConvertUToF, Y, 0);
    assert_int_equal(synonymy(&s, FLOAT_A, FLOAT_B), SM_UNCLAIMED);
    relate(&s, X, Y, SM_UNTRUSTED);
    assert_int_equal(synonymy(&s, FLOAT_A, FLOAT_B), SM_UNTRUSTED);
    relate(&s, X, P, SM_TRUSTED);
    relate(&s, P, Y, SM_TRUSTED);
    assert_int_equal(synonymy(&s, FLOAT_A, FLOAT_B), SM_TRUSTED);
    assert_int_equal(synonymy(&s, FLOAT_A, FLOAT_C), SM_UNCLAIMED);
    sm_shader_free(&s);
}

TEST(composites_relate_ten_parts_and_the_last)
{
    sm_shader s = shader_from_text(sample);
    relate(&s, ARRAY_A, ARRAY_B, SM_TRUSTED);
    for (uint32_t i = 0; i < 20; i++)
        assert_int_equal(
            sm_synonymy(&s.state.facts, sm_part_of(ARRAY_A, &i), sm_part_of(ARRAY_B, &i)),
            i < 10 || i == 19 ? SM_TRUSTED : SM_UNCLAIMED);
    assert_int_equal(synonymy(&s, X, X), SM_UNCLAIMED);
    sm_shader_free(&s);
}

TEST(irrelevance_and_synonymy_exclude_each_other)
{
    sm_shader s = shader_from_text(sample);
    sm_facts *facts = &s.state.facts;
    const sm_module *m = &s.state.module;
    assert_true(relate(&s, X, Y, SM_TRUSTED));
    assert_false(sm_add_claim(facts, m, SM_IRRELEVANT, X, SM_TRUSTED));
    assert_false(sm_add_claim(facts, m, SM_IRRELEVANT, VARIABLE, SM_TRUSTED));
    assert_false(sm_add_claim(facts, m, SM_DEAD, P, SM_TRUSTED));
    assert_true(sm_add_claim(facts, m, SM_IRRELEVANT, P, SM_TRUSTED));
    assert_false(relate(&s, P, X, SM_TRUSTED));

    assert_true(sm_add_claim(facts, m, SM_DEAD, BLOCK, SM_UNTRUSTED));
    assert_int_equal(sm_irrelevance(facts, m, LOADED), SM_UNTRUSTED);
    assert_int_equal(sm_irrelevance(facts, m, VARIABLE), SM_UNCLAIMED);
    sm_shader_free(&s);
}

TEST(what_an_unsound_entry_records_is_untrusted_in_copies_too)
{
    sm_shader s = shader_from_text(sample);
    relate(&s, X, Y, SM_TRUSTED);
    s.state.facts.distrust_new_facts = true;
    relate(&s, Y, P, SM_TRUSTED);
    sm_add_claim(&s.state.facts, &s.state.module, SM_DEAD, BLOCK, SM_TRUSTED);

    sm_shader copy = {0};
    sm_state_copy(&copy.state, &s.state);
    sm_shader_free(&s);
    assert_int_equal(synonymy(&copy, X, Y), SM_TRUSTED);
    assert_int_equal(synonymy(&copy, X, P), SM_UNTRUSTED);
    assert_int_equal(sm_claim_on(&copy.state.facts, SM_DEAD, BLOCK), SM_UNTRUSTED);
    sm_shader_free(&copy);
}

RUN_TESTS(cmocka_unit_test(each_rule_of_sums_cancels_a_term),
          cmocka_unit_test(conversions_become_synonyms_when_their_operands_do_and_no_more_trusted),
          cmocka_unit_test(composites_relate_ten_parts_and_the_last),
          cmocka_unit_test(irrelevance_and_synonymy_exclude_each_other),
          cmocka_unit_test(what_an_unsound_entry_records_is_untrusted_in_copies_too))
