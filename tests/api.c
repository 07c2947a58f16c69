/* The public API, through the shared library alone. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <spvmorph/spvmorph.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define OK(call) assert_int_equal(call, SPVMORPH_OK)

enum {
    OP_OR = 197,
    OP_XOR = 198,
};

static spvmorph_context *context;
static spvmorph_module *module;
static int warnings;

static void count_warning(void *count, const char *message)
{
    *(int *)count += *message != 0;
}

static void assert_fails(spvmorph_status status, spvmorph_status expected, const char *cause)
{
    assert_int_equal(status, expected);
    assert_non_null(strstr(spvmorph_context_error(context), cause));
}

static void assert_same(const spvmorph_output *a, const spvmorph_output *b)
{
    size_t a_count, b_count;
    const uint32_t *a_words = spvmorph_output_words(a, &a_count),
                   *b_words = spvmorph_output_words(b, &b_count);
    assert_int_equal(a_count, b_count);
    assert_memory_equal(a_words, b_words, a_count * sizeof *a_words);
}

TEST(bad_input_has_a_status_and_a_cause)
{
    spvmorph_module *other = module;
    assert_fails(spvmorph_module_create(context, "junk", 4, NULL, &other), SPVMORPH_BAD_INPUT,
                 "not SPIR-V");
    assert_null(other);
    assert_fails(spvmorph_module_load(context, "/no/such.spv", NULL, &other), SPVMORPH_SYSTEM_ERROR,
                 "/no/such.spv");
    spvmorph_module_options options = {sizeof options, "vulkan1.0"};
    assert_fails(spvmorph_module_load(context, SHADER, &options, &other), SPVMORPH_BAD_INPUT,
                 "vulkan1.0");
    options.environment = "vulkan1.1 --fast";
    assert_fails(spvmorph_module_load(context, SHADER, &options, &other), SPVMORPH_BAD_OPTION,
                 "--fast");
    assert_fails(spvmorph_module_add_facts(context, module, "{", 1), SPVMORPH_BAD_INPUT, "facts");
    static const char misfit[] = "{\"fact\": [{\"blockIsDeadFact\": {\"blockId\": 99999}}]}";
    OK(spvmorph_module_add_facts(context, module, misfit, strlen(misfit)));
    assert_int_equal(warnings, 1);
    spvmorph_output *output;
    assert_fails(spvmorph_replay(context, module, "\xff\xff", 2, NULL, &output), SPVMORPH_BAD_INPUT,
                 "the sequence");
}

TEST(options_may_be_shorter_or_longer_than_ours)
{
    struct {
        spvmorph_fuzz_options known;
        uint64_t later;
    } options;
    memset(&options, 0, sizeof options);
    spvmorph_output *variant;
    assert_fails(spvmorph_fuzz(context, module, &options.known, &variant), SPVMORPH_BAD_OPTION,
                 "size");
    options.known.steps = 7;
    const size_t sizes[][2] = {{sizeof options, 7}, {offsetof(spvmorph_fuzz_options, steps), 500}};
    for (size_t i = 0; i < 2; i++) {
        options.known.size = sizes[i][0];
        OK(spvmorph_fuzz(context, module, &options.known, &variant));
        assert_int_equal(spvmorph_output_entry_count(variant), sizes[i][1]);
        spvmorph_output_destroy(variant);
    }
    options.known.size = sizeof options;
    options.later = 1;
    assert_fails(spvmorph_fuzz(context, module, &options.known, &variant), SPVMORPH_BAD_OPTION,
                 "newer");
}

TEST(a_variant_with_donors_replays)
{
    spvmorph_donors *donors = spvmorph_donors_create();
    spvmorph_donors_add(donors, module);
    spvmorph_fuzz_options options = {sizeof options, .seed = 3, .donors = donors,
                                     .features =
                                         SPVMORPH_FEATURE_INT64 | SPVMORPH_FEATURE_SPIRV_1_5};
    spvmorph_replay_options strictly = {sizeof strictly, .sound = true, .strict = true};
    spvmorph_output *variant, *again;
    size_t size;
    OK(spvmorph_fuzz(context, module, &options, &variant));
    const void *sequence = spvmorph_output_sequence(variant, &size);
    OK(spvmorph_replay(context, module, sequence, size, &strictly, &again));
    assert_same(variant, again);
    spvmorph_output_destroy(again);

    size_t count;
    const uint32_t *words = spvmorph_output_words(variant, &count);
    spvmorph_module *applied;
    OK(spvmorph_module_create(context, words, count * sizeof *words, NULL, &applied));
    assert_fails(spvmorph_replay(context, applied, sequence, size, &strictly, &again),
                 SPVMORPH_BAD_INPUT, "would be skipped");
    spvmorph_module_destroy(applied);
    spvmorph_output_destroy(variant);
    spvmorph_donors_destroy(donors);
}

/* A compiler that takes an exclusive or for an inclusive one. */
static spvmorph_interest is_miscompiled(void *unused, const uint32_t *words, size_t count)
{
    (void)unused;
    uint32_t *copy = memcpy(test_malloc(count * sizeof *words), words, count * sizeof *words);
    for (size_t at = 5; at < count; at += copy[at] >> 16)
        if ((copy[at] & 0xffff) == OP_XOR)
            copy[at] ^= OP_XOR ^ OP_OR;
    spvmorph_context *own = spvmorph_context_create(NULL, NULL);
    spvmorph_module *modules[2];
    spvmorph_result *results[2];
    const char *difference = NULL;
    for (int i = 0; i < 2; i++) {
        OK(spvmorph_module_create(own, i ? copy : words, count * sizeof *words, NULL, &modules[i]));
        OK(spvmorph_run(own, modules[i], NULL, &results[i]));
    }
    assert_int_equal(spvmorph_result_conclusion(results[0]), SPVMORPH_FINISHED);
    spvmorph_result_compare(own, results[0], results[1], &difference);
    bool differs = difference && strstr(difference, "differs");
    for (int i = 0; i < 2; i++) {
        spvmorph_result_destroy(results[i]);
        spvmorph_module_destroy(modules[i]);
    }
    spvmorph_context_destroy(own);
    test_free(copy);
    return differs ? SPVMORPH_INTERESTING : SPVMORPH_BORING;
}

static spvmorph_interest is_never_interesting(void *calls, const uint32_t *words, size_t count)
{
    *(int *)calls += words && count;
    return SPVMORPH_BORING;
}

TEST(a_wrong_result_is_reduced_and_stays_defined)
{
    spvmorph_result *run;
    spvmorph_output *reduced;
    size_t count;
    int calls = 0;
    OK(spvmorph_run(context, module, NULL, &run));
    spvmorph_search_options options = {sizeof options, .keep_defined = run};
    OK(spvmorph_reduce(context, module, is_miscompiled, NULL, &options, &reduced));
    spvmorph_output_words(reduced, &count);
    assert_true(count < 250);
    spvmorph_output_destroy(reduced);
    spvmorph_result_destroy(run);
    assert_fails(spvmorph_reduce(context, module, is_never_interesting, &calls, NULL, &reduced),
                 SPVMORPH_BAD_INPUT, "not interesting");
    assert_int_equal(calls, 1);
}

TEST(a_run_takes_buffers_and_has_a_limit)
{
    static const uint8_t zeros[8192];
    spvmorph_binding binding = {0, 1, 0, zeros, sizeof zeros};
    spvmorph_run_options options = {sizeof options, .bindings = &binding, .binding_count = 1};
    spvmorph_result *run;
    const char *name;
    size_t size;
    OK(spvmorph_run(context, module, &options, &run));
    assert_non_null(spvmorph_result_part(run, 0, &name, &size));
    assert_string_equal(name, "buffer 0:1");
    assert_int_equal(size, sizeof zeros);
    assert_null(spvmorph_result_part(run, 9, &name, &size));
    spvmorph_result_destroy(run);
    options.step_limit = 10;
    OK(spvmorph_run(context, module, &options, &run));
    assert_int_equal(spvmorph_result_conclusion(run), SPVMORPH_OUT_OF_STEPS);
    assert_true(*spvmorph_result_explanation(run));
    spvmorph_result_destroy(run);
}

TEST(each_mutator_changes_the_module_and_keeps_it_valid)
{
    const char *settings[] = {"validate_after_each_fuzzer_pass=true", NULL};
    spvmorph_mutator_options options = {sizeof options, .seed = 1, .settings = settings};
    spvmorph_mutator *mutator;
    for (spvmorph_mutator_kind kind = SPVMORPH_FUZZ_MUTATOR; kind <= SPVMORPH_REDUCE_MUTATOR;
         kind++) {
        bool changed = false;
        size_t count;
        spvmorph_module *child;
        OK(spvmorph_mutator_create(context, module, kind, &options, &mutator));
        assert_int_equal(spvmorph_mutator_mutate(mutator, &changed), SPVMORPH_COMPLETE);
        assert_true(changed);
        assert_string_equal(spvmorph_mutator_errors(mutator), "");
        const uint32_t *words = spvmorph_mutator_words(mutator, &count);
        OK(spvmorph_module_create(context, words, count * sizeof *words, NULL, &child));
        assert_fails(spvmorph_mutator_dump(context, mutator, "/dev/null"), SPVMORPH_SYSTEM_ERROR,
                     "/dev/null");
        spvmorph_module_destroy(child);
        spvmorph_mutator_destroy(mutator);
    }
    settings[0] = "opt_batch_size=-1";
    assert_fails(spvmorph_mutator_create(context, module, SPVMORPH_OPT_MUTATOR, &options, &mutator),
                 SPVMORPH_BAD_OPTION, "opt_batch_size");
}

TEST(a_forked_child_leaves_its_parent_s_helper_alone)
{
    spvmorph_mutator *mutator;
    OK(spvmorph_mutator_create(context, module, SPVMORPH_OPT_MUTATOR, NULL, &mutator));
    pid_t child = fork();
    if (!child) {
        bool has_mutated = spvmorph_mutator_mutate(mutator, NULL) == SPVMORPH_COMPLETE;
        spvmorph_context_destroy(context);
        _exit(!has_mutated);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(waitpid(-1, &status, WNOHANG), 0);
    assert_int_equal(spvmorph_mutator_mutate(mutator, NULL), SPVMORPH_COMPLETE);
    spvmorph_mutator_destroy(mutator);
}

TEST(a_pipeline_tells_the_host_what_has_changed)
{
    spvmorph_module *vertex;
    spvmorph_output *output, *again;
    spvmorph_changes *changes;
    spvmorph_pipeline *pipeline = spvmorph_pipeline_create(), *copy = spvmorph_pipeline_create();
    const spvmorph_attribute attributes[] = {{SPVMORPH_FLOAT32X3, 0, 0},
                                             {SPVMORPH_UINT8X2, 13, 1},
                                             {SPVMORPH_SINT16X4, 16, 2},
                                             {SPVMORPH_UNORM8X2, 24, 3},
                                             {SPVMORPH_FLOAT16X2, 26, 4}};
    OK(spvmorph_module_load(context, VERTEX_SHADER, NULL, &vertex));
    OK(spvmorph_pipeline_add_shuffle(context, pipeline, UINT64_MAX));
    OK(spvmorph_pipeline_add_robustness(context, pipeline, false, true));
    OK(spvmorph_pipeline_add_first_index_offset(context, pipeline, (spvmorph_binding_point){1, 7}));
    OK(spvmorph_pipeline_add_remap(
        context, pipeline, &(spvmorph_remapping){{0, 0}, {0, 5}, SPVMORPH_KEEP_ACCESS}, 1, false));
    OK(spvmorph_pipeline_add_single_entry_point(context, pipeline, "main", "vertex"));
    OK(spvmorph_pipeline_add_vertex_pulling(context, pipeline, "main", 2,
                                            &(spvmorph_vertex_buffer){32, true, attributes, 5}, 1));
    OK(spvmorph_pipeline_add_rename(context, pipeline, NULL));
    OK(spvmorph_transform(context, vertex, pipeline, &output, &changes));

    assert_string_equal(spvmorph_changes_name(changes, "main"), "tint_symbol");
    assert_string_equal(spvmorph_changes_name(changes, "absent"), "absent");
    const spvmorph_host_binding *moved = spvmorph_changes_binding(changes, 0),
                                *indices = spvmorph_changes_binding(changes, 1),
                                *pulled = spvmorph_changes_binding(changes, 2);
    assert_null(spvmorph_changes_binding(changes, 3));
    assert_true(moved->content == SPVMORPH_ORIGINAL_CONTENT && moved->at.binding == 5);
    assert_true(indices->has_first_vertex && indices->first_instance_offset == 4);
    assert_true(pulled->at.set == 2 && pulled->layout.per_instance);
    assert_memory_equal(pulled->layout.attributes, attributes, sizeof attributes);
    assert_non_null(strstr(spvmorph_changes_json(changes), "\"sint16x4\""));

    const char *json = spvmorph_changes_configuration(changes);
    assert_non_null(strstr(json, "\"exempt\": [\"storage\"]"));
    OK(spvmorph_pipeline_add_json(context, copy, json, strlen(json)));
    OK(spvmorph_transform(context, vertex, copy, &again, NULL));
    assert_same(output, again);
    spvmorph_output_destroy(again);
    spvmorph_output_destroy(output);
    spvmorph_changes_destroy(changes);

    assert_fails(spvmorph_transform(context, module, pipeline, &output, &changes),
                 SPVMORPH_BAD_INPUT, "no vertex entry point is named 'main'");
    assert_true(!output && !changes);
    spvmorph_pipeline_destroy(copy);
    spvmorph_pipeline_destroy(pipeline);
    spvmorph_module_destroy(vertex);
}

TEST(a_pipeline_refuses_bad_steps_and_draws_good_ones)
{
    static const char half_bad[] = "{\"transforms\": [{\"transform\": \"rename\"}, {}]}";
    spvmorph_pipeline *pipeline = spvmorph_pipeline_create();
    const spvmorph_vertex_buffer buffer = {4, false, &(spvmorph_attribute){.format = 30}, 1};
    assert_fails(spvmorph_pipeline_add_rename(context, pipeline, "cobol"), SPVMORPH_BAD_OPTION,
                 "cobol");
    assert_fails(spvmorph_pipeline_add_single_entry_point(context, pipeline, NULL, NULL),
                 SPVMORPH_BAD_OPTION, "NULL");
    assert_fails(spvmorph_pipeline_add_vertex_pulling(context, pipeline, "main", 0, &buffer, 1),
                 SPVMORPH_BAD_OPTION, "enumeration");
    assert_fails(spvmorph_pipeline_add_json(context, pipeline, half_bad, strlen(half_bad)),
                 SPVMORPH_BAD_INPUT, "transforms[1]");
    OK(spvmorph_pipeline_add_drawn(context, pipeline, SPVMORPH_SHUFFLE,
                                   spvmorph_seed_from_bytes("ab", 2)));
    assert_int_not_equal(spvmorph_seed_from_bytes("ab", 2), spvmorph_seed_from_bytes("ba", 2));

    spvmorph_output *output;
    spvmorph_changes *changes;
    OK(spvmorph_transform(context, module, pipeline, &output, &changes));
    assert_non_null(strstr(spvmorph_changes_configuration(changes), "\"seed\""));
    assert_null(strstr(spvmorph_changes_configuration(changes), "rename"));
    spvmorph_changes_destroy(changes);
    spvmorph_output_destroy(output);
    spvmorph_pipeline_destroy(pipeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_has_a_status_and_a_cause),
        cmocka_unit_test(options_may_be_shorter_or_longer_than_ours),
        cmocka_unit_test(a_variant_with_donors_replays),
        cmocka_unit_test(a_wrong_result_is_reduced_and_stays_defined),
        cmocka_unit_test(a_run_takes_buffers_and_has_a_limit),
        cmocka_unit_test(each_mutator_changes_the_module_and_keeps_it_valid),
        cmocka_unit_test(a_forked_child_leaves_its_parent_s_helper_alone),
        cmocka_unit_test(a_pipeline_tells_the_host_what_has_changed),
        cmocka_unit_test(a_pipeline_refuses_bad_steps_and_draws_good_ones),
    };
    context = spvmorph_context_create(count_warning, &warnings);
    int failures = spvmorph_module_load(context, SHADER, NULL, &module) != SPVMORPH_OK ||
                   cmocka_run_group_tests(tests, NULL, NULL);
    spvmorph_module_destroy(module);
    spvmorph_context_destroy(context);
    return failures;
}
