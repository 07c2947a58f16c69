#include "support.h"

#include <string.h>

#include "ir/binary.h"
#include "mutate/breeder.h"
#include "mutate/trimmer.h"

enum {
    ROOM = 1 << 20
};

static sm_corpus shaders(void)
{
    sm_corpus corpus = {0};
    sm_error error;
    require(sm_corpus_add_built_in(&corpus, (sm_load_options){0}, &error), &error);
    return corpus;
}

static void start(sm_breeder *breeder, uint32_t kinds)
{
    sm_error error;
    *breeder = (sm_breeder){.settings = sm_default_mutator_settings()};
    breeder->settings.helper = HELPER;
    breeder->settings.kinds = kinds;
    require(sm_start_breeder(breeder, &error), &error);
}

static sm_raw_input bytes_of(const sm_words *module)
{
    return (sm_raw_input){(const uint8_t *)module->items, module->count * sizeof *module->items};
}

static void breed_into(sm_words *copy, sm_breeder *breeder, const sm_words *parent, uint32_t seed)
{
    const sm_words *child = sm_breed(breeder, bytes_of(parent), ROOM, seed);
    assert_non_null(child);
    sm_vector_copy(copy, child);
}

static void assert_valid(const sm_words *module)
{
    sm_error error;
    assert_non_null(module);
    require(sm_choose_environment(module, &(sm_environment){0}, &error), &error);
}

static uint32_t count_op(const sm_words *module, SpvOp op)
{
    uint32_t count = 0;
    for (uint32_t at = SM_HEADER_WORDS; at < module->count;
         at += module->items[at] >> SpvWordCountShift)
        count += (module->items[at] & SpvOpCodeMask) == op;
    return count;
}

TEST(batches_have_their_size_and_lives_their_limit)
{
    sm_corpus corpus = shaders();
    sm_mutator_settings settings = sm_default_mutator_settings();
    sm_mutator m = {0};
    sm_mutator_setup setup = {SM_FUZZ_MUTATOR, .settings = &settings};
    sm_start_mutator(&m, setup, &corpus.items[0].words);
    sm_mutation done;
    for (uint32_t before = 0; (done = sm_mutate(&m)).status == SM_BATCH_COMPLETE;) {
        assert_true(done.changed);
        assert_true(m.fuzzer.recording.count >= before + 3);
        before = m.fuzzer.recording.count;
    }
    assert_int_equal(done.status, SM_LIMIT_REACHED);
    assert_int_equal(m.fuzzer.recording.count, 2000);
    assert_false(sm_mutate(&m).changed);

    sm_words large = {0};
    sm_vector_copy(&large, &m.words);
    setup.kind = SM_REDUCE_MUTATOR;
    settings.all_finders = true;
    sm_start_mutator(&m, setup, &large);
    assert_int_equal(sm_mutate(&m).status, SM_BATCH_COMPLETE);
    assert_int_equal(m.steps, 3);
    settings.batch_size[SM_REDUCE_MUTATOR] = 0;
    done = sm_mutate(&m);
    assert_int_equal(done.status, m.steps == 500 ? SM_LIMIT_REACHED : SM_STUCK);
    assert_true(m.words.count < large.count / 2);
    assert_valid(&m.words);
    sm_vector_free(&large);
    sm_mutator_free(&m);
    sm_corpus_free(&corpus);
}

TEST(an_input_is_validated_once_and_an_output_never)
{
    sm_corpus corpus = shaders();
    sm_breeder breeder;
    start(&breeder, 1 << SM_FUZZ_MUTATOR | 1 << SM_REDUCE_MUTATOR);
    sm_words outputs[60] = {0}, broken = {0};
    for (uint32_t i = 0; i < SM_COUNT_OF(outputs); i++) {
        const sm_words *parent = i < 30 ? &corpus.items[0].words : &outputs[i - 30];
        breed_into(&outputs[i], &breeder, parent, i);
    }
    assert_int_equal(breeder.validations, 1);
    sm_vector_copy(&broken, &corpus.items[0].words);
    broken.count--;
    assert_false(sm_admit(&breeder, bytes_of(&broken)));
    assert_false(sm_admit(&breeder, bytes_of(&broken)));
    assert_int_equal(breeder.validations, 2);
    for (uint32_t i = 0; i < SM_COUNT_OF(outputs); i++)
        sm_vector_free(&outputs[i]);
    sm_vector_free(&broken);
    sm_breeder_free(&breeder);
    sm_corpus_free(&corpus);
}

TEST(a_mutator_lives_on_until_newer_ones_displace_it)
{
    sm_corpus corpus = shaders();
    sm_breeder breeder;
    start(&breeder, 1 << SM_FUZZ_MUTATOR);
    breeder.settings.cache_size = 2;
    sm_words outputs[3] = {0};
    for (uint32_t i = 0; i < 3; i++)
        breed_into(&outputs[i], &breeder, &corpus.items[0].words, i);
    sm_breed(&breeder, bytes_of(&outputs[1]), ROOM, 77);
    assert_int_equal(breeder.mutator->setup.seed, 1);
    assert_int_equal(breeder.mutator->calls, 2);
    sm_breed(&breeder, bytes_of(&outputs[0]), ROOM, 77);
    assert_int_equal(breeder.mutator->setup.seed, 77);
    for (uint32_t i = 0; i < 3; i++)
        sm_vector_free(&outputs[i]);
    sm_breeder_free(&breeder);
    sm_corpus_free(&corpus);
}

TEST(anything_gives_a_valid_module_that_fits)
{
    static const size_t rooms[] = {200, 4096, 6000, ROOM};
    static const uint32_t header[] = {SpvMagicNumber, 0x10000, 0, 1, 0};
    const sm_raw_input junk[] = {
        {NULL, 0}, {(const uint8_t *)"\n", 1}, {(const uint8_t *)header, sizeof header}};
    sm_breeder breeder;
    start(&breeder, 1 << SM_FUZZ_MUTATOR | 1 << SM_OPT_MUTATOR | 1 << SM_REDUCE_MUTATOR);
    for (uint32_t seed = 0; seed < 24; seed++) {
        const sm_words *child = sm_breed(&breeder, junk[seed % 3], rooms[seed % 4], seed);
        assert_valid(child);
        assert_true(bytes_of(child).size <= rooms[seed % 4]);
    }
    assert_null(sm_breed(&breeder, junk[0], 100, 0));
    sm_breeder_free(&breeder);
}

TEST(a_huge_bound_does_not_last)
{
    sm_corpus corpus = shaders();
    sm_breeder breeder;
    start(&breeder, 1 << SM_FUZZ_MUTATOR);
    corpus.items[0].words.items[SM_BOUND_WORD] = SM_MAX_BOUND;
    const sm_words *child = sm_breed(&breeder, bytes_of(&corpus.items[0].words), ROOM, 0);
    assert_valid(child);
    assert_true(child->items[SM_BOUND_WORD] < 2000);
    sm_breeder_free(&breeder);
    sm_corpus_free(&corpus);
}

TEST(a_crossover_adds_the_other_s_functions_and_calls)
{
    sm_corpus corpus = shaders();
    sm_breeder breeder;
    start(&breeder, 1 << SM_FUZZ_MUTATOR);
    const sm_words *parent = &corpus.items[0].words;
    uint32_t donations = 0, calls = 0;
    for (uint32_t seed = 1; seed <= 10; seed++) {
        const sm_words *child =
            sm_cross(&breeder, bytes_of(parent), bytes_of(&corpus.items[seed].words), ROOM, seed);
        if (!child)
            continue;
        assert_valid(child);
        donations += count_op(child, SpvOpFunction) > count_op(parent, SpvOpFunction);
        calls += breeder.mutator->fuzzer.proposer.applied[SM_ROW_function_call] > 0;
    }
    assert_true(donations >= 8 && calls >= 5);
    assert_null(sm_cross(&breeder, bytes_of(parent), (sm_raw_input){0}, ROOM, 0));
    sm_breeder_free(&breeder);
    sm_corpus_free(&corpus);
}

TEST(trimming_offers_smaller_valid_modules_and_ends)
{
    sm_corpus corpus = shaders();
    sm_trimmer trimmer = {0};
    for (uint32_t i = 0; i < corpus.count; i += 5) {
        const sm_words *module = &corpus.items[i].words;
        uint32_t size = module->count, offers = 0;
        for (bool has_offer = sm_start_trimmer(&trimmer, module); has_offer; offers++) {
            assert_valid(&trimmer.offer);
            assert_true(trimmer.offer.count < size);
            bool accepts = count_op(&trimmer.offer, SpvOpLoopMerge) > 0;
            size = accepts ? trimmer.offer.count : size;
            has_offer = sm_answer_trimmer(&trimmer, accepts);
        }
        assert_true(size < module->count / 2 && offers <= 128);
    }
    sm_trimmer_free(&trimmer);
    sm_corpus_free(&corpus);
}

static uint32_t count_ways_to_inline(const char *body)
{
    sm_arena arena = {0};
    sm_shader shader = shader_from_text(sm_arena_format(
        &arena,
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %%main \"main\" "
        "OpExecutionMode %%main OriginUpperLeft %%void = OpTypeVoid %%type = OpTypeFunction %%void "
        "%%float = OpTypeFloat 32 %%vec4 = OpTypeVector %%float 4 %%zero = OpConstantNull %%vec4 "
        "%%image = OpTypeImage %%float 2D 0 0 0 1 Unknown %%sampler = OpTypeSampler "
        "%%both = OpTypeSampledImage %%image %%i = OpUndef %%image %%s = OpUndef %%sampler "
        "%%main = OpFunction %%void None %%type %%start = OpLabel %s "
        "%%texel = OpImageSampleImplicitLod %%vec4 %%joined %%zero OpReturn OpFunctionEnd "
        "%%f = OpFunction %%void None %%type %%a = OpLabel OpBranch %%b %%b = OpLabel OpReturn "
        "OpFunctionEnd",
        body));
    sm_subject subject = {0};
    sm_opportunities found = {0};
    sm_module_copy(&subject.module, &shader.state.module);
    sm_find_opportunities(&subject, &sm_reductions[SM_REDUCTION_inline_call], NULL, &found);
    uint32_t count = found.count;
    sm_vector_free(&found);
    sm_module_free(&subject.module);
    sm_shader_free(&shader);
    sm_arena_free(&arena);
    return count;
}

TEST(inlining_leaves_a_sampled_image_with_its_use)
{
#define CALL "%call = OpFunctionCall %void %f "
#define JOIN "%joined = OpSampledImage %both %i %s "
    assert_int_equal(count_ways_to_inline(CALL JOIN), 1);
    assert_int_equal(count_ways_to_inline(JOIN CALL), 0);
}

RUN_TESTS(cmocka_unit_test(inlining_leaves_a_sampled_image_with_its_use),
          cmocka_unit_test(batches_have_their_size_and_lives_their_limit),
          cmocka_unit_test(an_input_is_validated_once_and_an_output_never),
          cmocka_unit_test(a_mutator_lives_on_until_newer_ones_displace_it),
          cmocka_unit_test(anything_gives_a_valid_module_that_fits),
          cmocka_unit_test(a_huge_bound_does_not_last),
          cmocka_unit_test(a_crossover_adds_the_other_s_functions_and_calls),
          cmocka_unit_test(trimming_offers_smaller_valid_modules_and_ends))
