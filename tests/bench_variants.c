/* usage: bench_variants classic|all VARIANTS STEPS DIR
 *
 * Makes variants of the shaders in a folder, which are also the donors, and prints as JSON what
 * only a look inside can tell: the processor time of single variants, and the mix of kinds. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "engine/fuzzer.h"
#include "ir/binary.h"
#include "shader/donors.h"

enum {
    RETIMED = 50,
    RETIMINGS = 3,
};

typedef struct {
    double seconds;
    uint32_t seed;
} timing;

typedef struct {
    sm_corpus corpus;
    sm_fuzz_options options;
    uint32_t steps;
    sm_fuzzer fuzzer;
    sm_words module;
} bench;

static double time_variant(bench *b, uint32_t seed)
{
    double start = sm_thread_seconds();
    sm_fuzz(&b->fuzzer, &b->corpus.items[seed % b->corpus.count].state, seed, b->steps, &b->options,
            &(sm_error){0});
    sm_module_write(&b->fuzzer.state.module, &b->module);
    return sm_thread_seconds() - start;
}

static int slowest_first(const void *left, const void *right)
{
    const timing *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static void measure(bench *b, uint32_t count)
{
    uint64_t entries[SM_KIND_COUNT] = {0}, variants[SM_KIND_COUNT] = {0};
    timing *times = sm_allocate(count * sizeof *times);
    for (uint32_t seed = 0; seed < count; seed++) {
        times[seed] = (timing){time_variant(b, seed), seed};
        for (uint32_t row = 0; row < SM_KIND_COUNT; row++) {
            entries[row] += b->fuzzer.proposer.applied[row];
            variants[row] += b->fuzzer.proposer.applied[row] > 0;
        }
    }
    /* The slowest may only have been interrupted. */
    qsort(times, count, sizeof *times, slowest_first);
    for (uint32_t i = 0; i < SM_MIN(count, RETIMED) * RETIMINGS; i++) {
        timing *slow = &times[i / RETIMINGS];
        double again = time_variant(b, slow->seed);
        slow->seconds = SM_MIN(slow->seconds, again);
    }
    qsort(times, count, sizeof *times, slowest_first);
    printf("{\"median\": %g, \"slowest\": %g, \"slowest_seed\": %u, \"mix\": {",
           times[count / 2].seconds, times->seconds, times->seed);
    for (uint32_t row = 0; row < SM_KIND_COUNT; row++)
        printf("%s\n\"%s\": [%" PRIu64 ", %" PRIu64 "]", row ? "," : "", sm_kinds[row].name,
               entries[row], variants[row]);
    puts("}}");
    free(times);
}

int main(int argc, char **argv)
{
    uint32_t count = argc == 5 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    if (!count) {
        fputs("usage: bench_variants classic|all VARIANTS STEPS DIR\n", stderr);
        return 2;
    }
    bench b = {.steps = (uint32_t)strtoul(argv[3], NULL, 10)};
    sm_donor_pool donors = sm_new_donor_pool((sm_warnings){0});
    sm_error error;
    bool ok = sm_corpus_add_path(&b.corpus, argv[4], (sm_load_options){0}, &error);
    if (ok) {
        sm_add_donor_corpus(&donors, &b.corpus);
        b.options.donors = sm_donors_of(&donors);
        b.options.classic = strcmp(argv[1], "classic") == 0;
        measure(&b, count);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    sm_vector_free(&b.module);
    sm_fuzzer_free(&b.fuzzer);
    sm_donor_pool_free(&donors);
    sm_corpus_free(&b.corpus);
    return !ok;
}
