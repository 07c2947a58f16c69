/* usage: pipelines SEEDS STEPS [SHADER|DIR...]
 *
 * Sends each shader, or with STEPS a variant of it, through a random pipeline for each seed. The
 * outcome must be an error, or a valid module that the printed configuration gives again and that
 * has the same result. Without shaders it takes the built-in ones. With KEEP naming a folder, the
 * input of a failure is left there. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "engine/fuzzer.h"
#include "ir/audit.h"
#include "ir/binary.h"
#include "pipeline/passage.h"
#include "process/parallel.h"
#include "shader/donors.h"

enum {
    LEAST_PERCENT_OF_SUCCESS = 90,
    STEP_LIMIT = 2 * 1000 * 1000,
};

typedef struct {
    sm_corpus corpus;
    sm_donors donors;
    uint64_t seeds, steps;
    atomic_uint next, runs, refused, compared, failures;
    atomic_uint effects[2][SM_TRANSFORM_COUNT]; /* on vertex shaders, and on the others */
} trial;

typedef struct {
    sm_fuzzer fuzzer;
    sm_words module;
    sm_passage passage;
    sm_piped again;
    sm_text why;
} runner;

static void count_effects(trial *t, const sm_piped *piped)
{
    const sm_module *m = &piped->module;
    const sm_inst *entry_point = sm_first(m, sm_at(m, SM_ENTRY_POINTS));
    bool is_vertex = entry_point && sm_arg(m, entry_point, 0) == SpvExecutionModelVertex;
    for (uint32_t i = 0; i < piped->changes.count; i++)
        for (uint32_t number = 0; number < SM_TRANSFORM_COUNT; number++)
            if (piped->changes.items[i] &&
                strcmp(sm_step_name(&piped->resolved, i), sm_transform_name(number)) == 0)
                t->effects[!is_vertex][number]++;
}

static bool is_repeatable(runner *r, sm_error *error)
{
    const sm_words *first = &r->passage.piped.words, *second = &r->again.words;
    return sm_run_pipeline(&r->passage.piped.resolved, &r->module, &r->again, error) &&
           (sm_same_words(first, second) ||
            sm_fail_input(error, "its configuration gives another module"));
}

static bool check(trial *t, runner *r, const sm_shader *shader, sm_error *error)
{
    sm_piped *piped = &r->passage.piped;
    count_effects(t, piped);
    if (!sm_validate(&piped->words, shader->environment, error) ||
        !sm_audit_module(&piped->module, error) || !is_repeatable(r, error))
        return false;
    r->why.count = 0;
    sm_likeness likeness =
        r->passage.is_followed ? sm_judge_passage(&r->passage, &r->module, &r->why) : SM_NOT_JUDGED;
    t->compared += likeness == SM_SAME;
    return likeness != SM_DIFFERENT || sm_fail_input(error, "%s", sm_text_string(&r->why));
}

static void run_one(trial *t, runner *r, const sm_shader *shader, const sm_inputs *inputs,
                    uint64_t seed)
{
    sm_error error;
    sm_pipeline pipeline = {0};
    sm_fuzz(&r->fuzzer, &shader->state, seed, (uint32_t)t->steps,
            &(sm_fuzz_options){.features = seed % 2 ? SM_ALL_FEATURES : 0, .donors = t->donors},
            &error);
    sm_module_write(&r->fuzzer.state.module, &r->module);
    t->runs++;
    if (!sm_add_drawn_steps(&pipeline, SM_RANDOM_SET, seed, &error) ||
        !sm_pass_through(&r->passage, &pipeline, &r->module, inputs, &error)) {
        t->refused++;
        if (getenv("VERBOSE"))
            printf("refused: %.300s\n", error.message);
    } else if (!check(t, r, shader, &error)) {
        t->failures++;
        printf("FAILED %s, seed %" PRIu64 ": %.600s\n", shader->name, seed, error.message);
        if (getenv("KEEP"))
            sm_write_file(sm_arena_format(&r->again.module.scratch, "%s/%" PRIu64 ".spv",
                                          getenv("KEEP"), seed),
                          r->module.items, r->module.count * sizeof *r->module.items, &error);
    }
    sm_pipeline_free(&pipeline);
}

static void run_shaders(void *context, uint32_t job)
{
    (void)job;
    trial *t = context;
    runner r = {0};
    for (uint32_t index; (index = t->next++) < t->corpus.count;) {
        const sm_shader *shader = &t->corpus.items[index];
        sm_baseline run = {.step_limit = STEP_LIMIT};
        bool runs = sm_take_baseline(&run, shader, &(sm_error){0}) && sm_has_result(&run);
        for (uint64_t i = 0; i < t->seeds; i++)
            run_one(t, &r, shader, runs ? &run.inputs : NULL, index * t->seeds + i);
        sm_baseline_free(&run);
    }
    sm_fuzzer_free(&r.fuzzer);
    sm_vector_free(&r.module);
    sm_passage_free(&r.passage);
    sm_piped_free(&r.again);
    sm_vector_free(&r.why);
}

static bool report(trial *t)
{
    bool all_take_effect = true;
    printf("%-20s %s\n", "took effect in", "vertex shaders, others");
    for (uint32_t i = 0; i < SM_TRANSFORM_COUNT; i++) {
        printf("%-20s %14u %7u\n", sm_transform_name(i), t->effects[0][i], t->effects[1][i]);
        all_take_effect &= t->effects[0][i] + t->effects[1][i] > 0;
    }
    double percent = 100.0 * (t->runs - t->refused) / t->runs;
    printf("%u shaders, %u runs: %.1f%% succeeded, %u compared by result; %u failures\n",
           t->corpus.count, t->runs, percent, t->compared, t->failures);
    return !t->failures && all_take_effect && percent >= LEAST_PERCENT_OF_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: pipelines SEEDS STEPS [SHADER|DIR...]\n", stderr);
        return 2;
    }
    trial t = {.seeds = strtoull(argv[1], NULL, 10), .steps = strtoull(argv[2], NULL, 10)};
    sm_error error;
    sm_donor_pool donors = sm_new_donor_pool((sm_warnings){0});
    bool ok = argc > 3 || sm_corpus_add_built_in(&t.corpus, (sm_load_options){0}, &error);
    for (int i = 3; ok && i < argc; i++)
        ok = sm_corpus_add_path(&t.corpus, argv[i], (sm_load_options){0}, &error);
    if (ok) {
        sm_add_donor_corpus(&donors, &t.corpus);
        t.donors = sm_donors_of(&donors);
        sm_run_parallel(sm_processor_count(), run_shaders, &t);
        ok = report(&t);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    sm_donor_pool_free(&donors);
    sm_corpus_free(&t.corpus);
    return !ok;
}
