/* usage: chains HELPER CALLS SEED [SHADER|DIR...]
 *
 * Calls the mutators as a fuzzer does, each time on the last output, and validates what all but opt
 * give. A chain starts from one of the shaders or the built-in ones, with drawn settings. The same
 * arguments give the same digest. Faults are dumped in chain-faults/. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/hash.h"
#include "mutate/breeder.h"
#include "mutate/dump.h"
#include "shader/corpus.h"

enum {
    LONGEST_CHAIN = 200,
    OPT_CHANCE = 1,
    CROSSOVER_CHANCE = 2,
    REPORTS = 10,
};

typedef struct {
    sm_breeder breeder;
    sm_corpus corpus;
    sm_random random;
    sm_words module;
    uint64_t calls, digest, failures, outputs[SM_MUTATOR_KIND_COUNT];
    uint32_t serial;
} trial;

static sm_raw_input bytes_of(const sm_words *module)
{
    return (sm_raw_input){(const uint8_t *)module->items, module->count * sizeof *module->items};
}

static const sm_words *any_shader(trial *t)
{
    return &t->corpus.items[sm_random_below(&t->random, t->corpus.count)].words;
}

static void draw_settings(trial *t)
{
    static const uint32_t batch_sizes[] = {3, 3, 3, 3, 3, 1, 20, 0};
    sm_mutator_settings *settings = &t->breeder.settings;
    sm_random *random = &t->random;
    settings->cache_size = sm_random_chance(random, 70) ? 0 : 20;
    settings->batch_size[SM_FUZZ_MUTATOR] = batch_sizes[sm_random_below(random, 8)];
    settings->batch_size[SM_REDUCE_MUTATOR] = batch_sizes[sm_random_below(random, 8)];
    settings->strategy = sm_random_below(random, 3);
    settings->all_passes = sm_random_chance(random, 20);
    settings->all_finders = sm_random_chance(random, 20);
}

static bool check(sm_breeder *breeder, const sm_words *child, size_t most_bytes, sm_error *error)
{
    sm_helper_request request = {SM_VALIDATE, .environment = breeder->environment};
    if (bytes_of(child).size > most_bytes)
        return sm_fail_input(error, "it is over the size asked for");
    return breeder->kind == SM_OPT_MUTATOR ||
           sm_ask_helper(&breeder->helper, &breeder->settings, request, child, NULL, error);
}

static bool call(trial *t, size_t most_bytes)
{
    sm_breeder *breeder = &t->breeder;
    uint32_t seed = (uint32_t)sm_random_next(&t->random);
    breeder->settings.kinds = sm_random_chance(&t->random, OPT_CHANCE)
                                  ? 1 << SM_OPT_MUTATOR
                                  : 1 << SM_FUZZ_MUTATOR | 1 << SM_REDUCE_MUTATOR;
    const sm_words *child =
        sm_random_chance(&t->random, CROSSOVER_CHANCE)
            ? sm_cross(breeder, bytes_of(&t->module), bytes_of(any_shader(t)), most_bytes, seed)
            : sm_breed(breeder, bytes_of(&t->module), most_bytes, seed);
    if (!child)
        return true;
    t->outputs[breeder->kind]++;
    t->digest = sm_hash_words(t->digest, child->items, child->count);
    sm_vector_copy(&t->module, child);
    sm_error error;
    if (check(breeder, child, most_bytes, &error))
        return true;
    t->failures++;
    sm_dump_mutator(breeder->mutator, "chain-faults", &t->serial, &(sm_error){0});
    printf("FAILED %u, %s: %.300s\n", t->serial, sm_mutator_name(breeder->kind), error.message);
    return false;
}

static void run_chains(trial *t, uint64_t calls)
{
    while (t->calls < calls) {
        const sm_words *shader = any_shader(t);
        sm_vector_copy(&t->module, shader);
        draw_settings(t);
        size_t most_bytes = bytes_of(&t->module).size + sm_random_below(&t->random, 8192);
        bool ok = true;
        for (uint32_t left = sm_random_between(&t->random, 1, LONGEST_CHAIN); ok && left;
             left--, t->calls++)
            ok = call(t, most_bytes);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%" PRIu64 " calls, peak memory %ld MiB\n", t->calls, usage.ru_maxrss >> 10);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: chains HELPER CALLS SEED [SHADER|DIR...]\n", stderr);
        return 2;
    }
    trial t = {.breeder.settings = sm_default_mutator_settings(),
               .random = {strtoull(argv[3], NULL, 10)}};
    t.breeder.settings.helper = argv[1];
    sm_error error;
    bool ok = sm_start_breeder(&t.breeder, &error) &&
              sm_corpus_add_built_in(&t.corpus, (sm_load_options){0}, &error);
    for (uint32_t i = 0; i < t.corpus.count; i++)
        sm_add_valid_donor(&t.breeder.donors, &t.corpus.items[i].words);
    for (int i = 4; ok && i < argc; i++)
        ok = sm_corpus_add_path(&t.corpus, argv[i], (sm_load_options){0}, &error);
    for (uint64_t part = 1; ok && part <= REPORTS; part++)
        run_chains(&t, strtoull(argv[2], NULL, 10) * part / REPORTS);
    for (sm_mutator_kind kind = 0; ok && kind < SM_MUTATOR_KIND_COUNT; kind++)
        printf("%s: %" PRIu64 " outputs\n", sm_mutator_name(kind), t.outputs[kind]);
    if (ok)
        printf("faults of spirv-opt: %u; failures: %" PRIu64 "; digest: %016" PRIx64 "\n",
               t.breeder.faults[SM_OPT_MUTATOR], t.failures, t.digest);
    else
        fprintf(stderr, "%s\n", error.message);
    sm_breeder_free(&t.breeder);
    sm_corpus_free(&t.corpus);
    sm_vector_free(&t.module);
    return !ok || t.failures;
}
