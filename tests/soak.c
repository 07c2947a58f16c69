/* usage: soak [--icd FILE] VARIANTS STEPS FIRST_SEED [SHADER|DIR...]
 *
 * Checks that each shader is written back unchanged, and that each of its variants has exactly
 * STEPS entries, is valid where the shader is, replays from its own sequence to the same words, and
 * gives the shader's result on the interpreter and, with --icd, on that driver.
 * VARIANTS is the total, spread over the shaders; without any, it takes the built-in ones.
 * The shaders are also the donors, and what their runs show is taken for facts.
 * With AS_HUNT set the kinds are weighted as in a hunt, so that our own come thick and fast.
 * With KEEP naming a folder, the sequence of a failure is left there. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "device.h"
#include "engine/fuzzer.h"
#include "engine/replay.h"
#include "hunt/learning.h"
#include "ir/binary.h"
#include "process/parallel.h"
#include "sequence/facts_file.h"
#include "shader/donors.h"
#include "shader/run_facts.h"

enum {
    STEP_LIMIT = 20 * 1000 * 1000 /* of an original, as in a hunt */
};

typedef struct {
    sm_corpus corpus;
    sm_donors donors;
    sm_baseline *baselines;         /* one for each shader */
    const Sm__FactSequence **facts; /* likewise, or NULL */
    sm_vulkan_options driver;

    uint64_t variants, steps, first_seed;
    atomic_uint_fast64_t next, failures;
    atomic_uint_fast64_t interpreted[SM_NOT_JUDGED + 1], on_driver[SM_NOT_JUDGED + 1];
    atomic_uint_fast64_t scalars_of_originals, scalars_of_variants; /* those judged */
    atomic_uint_fast64_t entries[SM_KIND_COUNT], variants_with[SM_KIND_COUNT];
} soak;

typedef struct {
    sm_fuzzer fuzzer;
    sm_state replayed;
    sm_steps steps;
    sm_words variant, again;
    sm_arena arena;
    sm_vulkan *vulkan;
    sm_text why;
} worker;

static bool replays(worker *w, const sm_shader *shader, sm_error *error)
{
    sm_sequence sequence;
    sm_arena_reset(&w->arena);
    if (!sm_decode_sequence(&w->arena, &w->fuzzer.recording.bytes, &sequence, error))
        return false;
    sm_steps_of(&sequence, false, &w->steps);
    sm_state_copy(&w->replayed, &shader->state);
    sm_replay(&w->replayed, &w->steps, UINT32_MAX, (sm_inspector){0}, error);
    sm_keep_applied(&w->steps);
    sm_module_write(&w->replayed.module, &w->again);
    return (w->steps.count == sequence.count && sm_same_words(&w->variant, &w->again)) ||
           sm_fail_input(error, "its sequence does not replay to the same module");
}

/* The entry after which the result first differs, if it then stays different. */
static uint32_t find_culprit(worker *w, const sm_shader *shader, const sm_baseline *baseline)
{
    uint32_t same = 0, different = w->steps.count;
    while (same + 1 < different) {
        uint32_t middle = (same + different) / 2;
        sm_error error;
        sm_tally tally;
        sm_state_copy(&w->replayed, &shader->state);
        sm_replay(&w->replayed, &w->steps, middle, (sm_inspector){0}, &error);
        if (sm_hold_to_baseline(baseline, &w->replayed.module, &tally, &w->why) == SM_DIFFERENT)
            different = middle;
        else
            same = middle;
    }
    return different;
}

static bool keeps_result(soak *s, worker *w, const sm_shader *shader, uint64_t seed,
                         sm_error *error)
{
    const sm_baseline *baseline = &s->baselines[shader - s->corpus.items];
    if (!sm_has_result(baseline))
        return true;
    sm_tally before = sm_tally_result(&baseline->result), after;
    w->why.count = 0;
    sm_likeness likeness = sm_hold_to_baseline(baseline, &w->replayed.module, &after, &w->why);
    s->interpreted[likeness]++;
    s->scalars_of_originals += before.exact + before.approximate;
    s->scalars_of_variants += after.exact + after.approximate;
    if (likeness == SM_DIFFERENT) {
        sm_error_set(error, SM_ERROR_INPUT, "%s", w->why.items);
        uint32_t entry = find_culprit(w, shader, baseline);
        return sm_fail_within(error, "after entry %u (%s)", entry,
                              sm_kind_name(w->steps.items[entry - 1].entry.kind));
    }
    if (w->vulkan) {
        likeness = hold_device_to(baseline, w->vulkan, &w->replayed.module, &w->why);
        s->on_driver[likeness]++;
    }
    if (likeness == SM_DIFFERENT)
        return sm_fail_input(error, "on the driver: %s", w->why.items);
    if (w->why.count)
        printf("%s --seed %" PRIu64 ": %s", shader->name, seed, w->why.items);
    return true;
}

static bool check_variant(soak *s, worker *w, const sm_shader *shader, uint64_t seed,
                          sm_error *error)
{
    /* Some features keep other kinds from applying, so not every variant has them all. */
    sm_random random = {~seed};
    uint32_t features = sm_random_chance(&random, 40) ? SM_ALL_FEATURES
                                                      : sm_draw_features(SM_ALL_FEATURES, &random);
    sm_fuzz_options options = {.features = features, .donors = s->donors};
    if (getenv("AS_HUNT"))
        sm_draw_kind_weights(&(sm_learning){0}, &(sm_random){~seed}, true, options.weights);
    sm_fuzz(&w->fuzzer, &shader->state, seed, (uint32_t)s->steps, &options, error);
    for (size_t row = 0; row < SM_KIND_COUNT; row++) {
        s->entries[row] += w->fuzzer.proposer.applied[row];
        s->variants_with[row] += w->fuzzer.proposer.applied[row] > 0;
    }
    if (w->fuzzer.recording.count != s->steps)
        return sm_fail_input(error, "it has %u entries", w->fuzzer.recording.count);
    sm_module_write(&w->fuzzer.state.module, &w->variant);
    return sm_validate(&w->variant, shader->environment, error) && replays(w, shader, error) &&
           keeps_result(s, w, shader, seed, error);
}

static void keep_sequence(const soak *s, worker *w, const sm_shader *shader, uint64_t seed)
{
    sm_recording *recording = &w->fuzzer.recording;
    const Sm__FactSequence *facts = s->facts[shader - s->corpus.items];
    if (facts)
        sm_record_facts(recording, facts);
    sm_write_file(
        sm_arena_format(&w->arena, "%s/%" PRIu64 ".transformations", getenv("KEEP"), seed),
        recording->bytes.items, recording->bytes.count, &(sm_error){0});
}

static void run_worker(void *context, uint32_t job)
{
    (void)job;
    soak *s = context;
    worker w = {0};
    sm_error error;
    if (s->driver.icd && !(w.vulkan = sm_open_vulkan(&s->driver, &error))) {
        printf("FAILED %s\n", error.message);
        s->failures++;
        return;
    }
    for (uint64_t index; (index = s->next++) < s->variants;) {
        uint64_t seed = s->first_seed + index;
        const sm_shader *shader = &s->corpus.items[seed % s->corpus.count];
        if (!check_variant(s, &w, shader, seed, &error)) {
            printf("FAILED %s --seed %" PRIu64 ": %.800s\n", shader->name, seed, error.message);
            s->failures++;
            if (getenv("KEEP"))
                keep_sequence(s, &w, shader, seed);
        }
    }
    if (w.vulkan)
        sm_close_vulkan(w.vulkan);
    sm_vector_free(&w.why);
    sm_fuzzer_free(&w.fuzzer);
    sm_state_free(&w.replayed);
    sm_vector_free(&w.steps);
    sm_vector_free(&w.variant);
    sm_vector_free(&w.again);
    sm_arena_free(&w.arena);
}

static void check_round_trips(soak *s)
{
    sm_words words = {0};
    uint32_t unchanged = 0, for_vulkan = 0;
    for (uint32_t i = 0; i < s->corpus.count; i++) {
        const sm_shader *shader = &s->corpus.items[i];
        sm_module_write(&shader->state.module, &words);
        for_vulkan += sm_is_vulkan(shader->environment);
        if (sm_same_words(&words, &shader->words))
            unchanged++;
        else
            printf("FAILED %s: it is not written back unchanged\n", shader->name);
    }
    s->failures += s->corpus.count - unchanged;
    printf("%u shaders, %u of them valid for Vulkan; %u written back unchanged\n", s->corpus.count,
           for_vulkan, unchanged);
    sm_vector_free(&words);
}

static void take_baselines(soak *s)
{
    s->baselines = sm_allocate(s->corpus.count * sizeof *s->baselines);
    s->facts = sm_allocate(s->corpus.count * sizeof(void *));
    for (uint32_t i = 0; i < s->corpus.count; i++) {
        sm_shader *shader = &s->corpus.items[i];
        sm_error no_inputs;
        s->baselines[i].step_limit = STEP_LIMIT;
        if (!sm_take_baseline(&s->baselines[i], shader, &no_inputs))
            continue;
        s->facts[i] = sm_facts_of_run(&shader->arena, &s->baselines[i], &shader->state.facts);
        sm_assume_facts(&shader->state.facts, &shader->state.module, s->facts[i], shader->name,
                        (sm_warnings){0});
    }
}

static void print_likeness(const char *where, const atomic_uint_fast64_t *counts)
{
    printf("on the %s: %" PRIu64 " the same, %" PRIu64 " different, %" PRIu64 " not judged\n",
           where, (uint64_t)counts[SM_SAME], (uint64_t)counts[SM_DIFFERENT],
           (uint64_t)counts[SM_NOT_JUDGED]);
}

static void print_results(const soak *s)
{
    print_likeness("interpreter", s->interpreted);
    if (s->scalars_of_originals)
        printf("%.1f%% of the scalars that are judged in the originals are in the variants\n",
               100.0 * (double)s->scalars_of_variants / (double)s->scalars_of_originals);
    if (s->driver.icd)
        print_likeness("driver", s->on_driver);
}

static void print_mix(const soak *s)
{
    printf("%-46s %8s %9s\n", "kind", "entries", "variants");
    for (size_t row = 0; row < SM_KIND_COUNT; row++)
        printf("%-46s %7.2f%% %8.1f%%\n", sm_kinds[row].name,
               100.0 * (double)s->entries[row] / (double)(s->variants * s->steps),
               100.0 * (double)s->variants_with[row] / (double)s->variants);
}

static void print_warning(void *context, const char *message)
{
    (void)context;
    printf("%.300s\n", message);
}

int main(int argc, char **argv)
{
    sm_error error;
    if (is_worker(argc, argv))
        return !sm_serve_vulkan(&error);
    const char *icd = NULL;
    if (argc > 2 && strcmp(argv[1], "--icd") == 0) {
        icd = argv[2];
        argc -= 2;
        argv += 2;
    }
    if (argc < 4) {
        fputs("usage: soak [--icd FILE] VARIANTS STEPS FIRST_SEED [SHADER|DIR...]\n", stderr);
        return 2;
    }
    soak s = {.driver = options_for_driver(icd),
              .variants = strtoull(argv[1], NULL, 10),
              .steps = strtoull(argv[2], NULL, 10),
              .first_seed = strtoull(argv[3], NULL, 10)};
    sm_load_options options = {.warnings = {print_warning, NULL}};
    sm_donor_pool donors = sm_new_donor_pool(options.warnings);
    bool loaded = argc > 4 || sm_corpus_add_built_in(&s.corpus, options, &error);
    for (int i = 4; loaded && i < argc; i++)
        loaded = sm_corpus_add_path(&s.corpus, argv[i], options, &error);
    if (loaded) {
        check_round_trips(&s);
        take_baselines(&s);
        sm_add_donor_corpus(&donors, &s.corpus);
        s.donors = sm_donors_of(&donors);
        sm_run_parallel(sm_processor_count(), run_worker, &s);
        if (s.variants && s.steps)
            print_mix(&s);
        print_results(&s);
        printf("%" PRIu64 " variants; %" PRIu64 " failures\n", s.variants, (uint64_t)s.failures);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    for (uint32_t i = 0; s.baselines && i < s.corpus.count; i++)
        sm_baseline_free(&s.baselines[i]);
    free(s.baselines);
    free((void *)s.facts);
    sm_donor_pool_free(&donors);
    sm_corpus_free(&s.corpus);
    return !loaded || s.failures;
}
