/* usage: cuts RUNS FIRST_SEED [SHADER|DIR...]
 *
 * Checks that reductions keep a module valid. Each run takes a shader, or a variant of it, and
 * makes random cuts in it, a few opportunities of one reduction at a time. Without shaders it takes
 * the built-in ones. With KEEP naming a folder, the modules before and after a bad cut are left
 * there. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "engine/fuzzer.h"
#include "ir/audit.h"
#include "ir/binary.h"
#include "process/parallel.h"
#include "reduce/prune.h"
#include "reduce/reduction.h"
#include "shader/donors.h"

enum {
    CUTS_PER_RUN = 60,
    MOST_ENTRIES = 400,
};

typedef struct {
    sm_corpus corpus;
    sm_donors donors;
    uint64_t runs, first_seed;
    atomic_uint_fast64_t next, failures, cuts[SM_REDUCTION_COUNT];
} trial;

typedef struct {
    sm_fuzzer fuzzer;
    sm_subject subject;
    sm_opportunities found;
    sm_words chosen, idle, before, after;
    sm_random random;
} cutter;

static bool cut(cutter *c, const sm_reduction *reduction)
{
    sm_module *m = &c->subject.module;
    sm_find_opportunities(&c->subject, reduction, NULL, &c->found);
    if (!c->found.count || reduction->traits & SM_ON_TRIAL)
        return false;
    sm_find_idle(m, &c->idle);
    uint32_t first = sm_random_below(&c->random, c->found.count);
    uint32_t count = sm_random_chance(&c->random, 70) ? 1 : 2 + sm_random_below(&c->random, 10);
    c->chosen.count = 0;
    for (uint32_t i = first; i < SM_MIN(first + count, c->found.count); i++)
        sm_vector_push(&c->chosen, i);
    sm_take_opportunities(&c->subject, reduction, &c->found, &c->chosen);
    sm_prune(m, &c->idle, (sm_pruning)sm_random_below(&c->random, SM_PRUNE_ALL + 1));
    return true;
}

static void keep(const sm_words *module, uint64_t seed, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%" PRIu64 "-%s.spv", getenv("KEEP"), seed, name);
    sm_write_file(path, module->items, module->count * sizeof *module->items, &(sm_error){0});
}

static void run_one(trial *t, cutter *c, const sm_shader *shader, uint64_t seed)
{
    sm_module *m = &c->subject.module;
    sm_error error;
    c->random = (sm_random){seed};
    sm_fuzz(&c->fuzzer, &shader->state, seed, sm_random_below(&c->random, MOST_ENTRIES),
            &(sm_fuzz_options){.features = seed % 2 ? SM_ALL_FEATURES : 0, .donors = t->donors},
            &error);
    sm_module_copy(m, &c->fuzzer.state.module);
    sm_module_write(m, &c->after);
    for (int i = 0; i < CUTS_PER_RUN; i++) {
        uint32_t row = sm_random_below(&c->random, SM_REDUCTION_COUNT);
        if (!cut(c, &sm_reductions[row]))
            continue;
        t->cuts[row]++;
        sm_vector_copy(&c->before, &c->after);
        sm_module_write(m, &c->after);
        if (sm_validate(&c->after, shader->environment, &error) && sm_audit_module(m, &error))
            continue;
        printf("FAILED %s: %.300s (%s, seed %" PRIu64 ")\n", sm_reductions[row].name, error.message,
               shader->name, seed);
        t->failures++;
        if (getenv("KEEP")) {
            keep(&c->before, seed, "before");
            keep(&c->after, seed, "after");
        }
        return;
    }
}

static void run_cutter(void *context, uint32_t job)
{
    (void)job;
    trial *t = context;
    cutter c = {0};
    for (uint64_t index; (index = t->next++) < t->runs;) {
        uint64_t seed = t->first_seed + index;
        run_one(t, &c, &t->corpus.items[seed % t->corpus.count], seed);
    }
    sm_fuzzer_free(&c.fuzzer);
    sm_module_free(&c.subject.module);
    sm_vector_free(&c.found);
    sm_vector_free(&c.chosen);
    sm_vector_free(&c.idle);
    sm_vector_free(&c.before);
    sm_vector_free(&c.after);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: cuts RUNS FIRST_SEED [SHADER|DIR...]\n", stderr);
        return 2;
    }
    trial t = {.runs = strtoull(argv[1], NULL, 10), .first_seed = strtoull(argv[2], NULL, 10)};
    sm_error error;
    sm_donor_pool donors = sm_new_donor_pool((sm_warnings){0});
    bool loaded = argc > 3 || sm_corpus_add_built_in(&t.corpus, (sm_load_options){0}, &error);
    for (int i = 3; loaded && i < argc; i++)
        loaded = sm_corpus_add_path(&t.corpus, argv[i], (sm_load_options){0}, &error);
    if (loaded) {
        sm_add_donor_corpus(&donors, &t.corpus);
        t.donors = sm_donors_of(&donors);
        sm_run_parallel(sm_processor_count(), run_cutter, &t);
        uint64_t total = 0;
        for (size_t row = 0; row < SM_REDUCTION_COUNT; row++) {
            printf("%-26s %8" PRIu64 "\n", sm_reductions[row].name, (uint64_t)t.cuts[row]);
            total += t.cuts[row];
        }
        printf("%" PRIu64 " cuts; %" PRIu64 " failures\n", total, (uint64_t)t.failures);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    sm_donor_pool_free(&donors);
    sm_corpus_free(&t.corpus);
    return !loaded || t.failures;
}
