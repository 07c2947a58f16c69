/* Times Robustness beside the optimiser's --graphics-robust-access, on variants of two sizes. Both
 * run in this process, from words to words, and neither validates. */
#include <stdio.h>

#include "base/clock.h"
#include "engine/fuzzer.h"
#include "ir/binary.h"
#include "ir/types.h"
#include "pipeline/pipeline.h"
#include "shader/donors.h"
#include "tools/optimiser.h"

enum {
    STEPS = 7400,
    REPEATS = 9,
};

static void drop_module(void *context, const uint32_t *words, size_t count)
{
    (void)context, (void)words, (void)count;
}

static void print_message(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "%s\n", message);
}

static bool run_ours(const sm_shader *shader, const sm_words *module)
{
    (void)shader;
    sm_pipeline pipeline = {0};
    sm_piped piped = {0};
    sm_error error;
    bool ok = sm_add_step(&pipeline, json_pack("{ss}", "transform", "robustness"), &error) &&
              sm_run_pipeline(&pipeline, module, &piped, &error);
    if (!ok)
        print_message(NULL, error.message);
    sm_piped_free(&piped);
    sm_pipeline_free(&pipeline);
    return ok;
}

static bool run_theirs(const sm_shader *shader, const sm_words *module)
{
    return sm_run_optimiser_pass(shader->environment.name, "--graphics-robust-access",
                                 module->items, module->count,
                                 (sm_optimiser_sink){drop_module, print_message, NULL});
}

static double best_seconds(bool (*run)(const sm_shader *, const sm_words *),
                           const sm_shader *shader, const sm_words *module)
{
    double best = 1e9;
    for (int i = 0; i < REPEATS; i++) {
        double start = sm_now();
        if (!run(shader, module))
            exit(1);
        double seconds = sm_now() - start;
        best = SM_MIN(best, seconds);
    }
    return best;
}

/* The optimiser's pass crashes on an index that is a null. */
static void spell_out_nulls(sm_module *m)
{
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS))
        if (inst->op == SpvOpConstantNull && sm_is_int32_type(m, inst->type))
            sm_rewrite(m, inst, SpvOpConstant, SM_OPERANDS(0));
}

int main(void)
{
    sm_corpus corpus = {0};
    sm_donor_pool donors = sm_new_donor_pool((sm_warnings){0});
    sm_fuzzer fuzzer = {0};
    sm_words module = {0};
    sm_error error;
    if (!sm_corpus_add_built_in(&corpus, (sm_load_options){0}, &error))
        return 1;
    sm_add_donor_corpus(&donors, &corpus);
    sm_fuzz_options options = {.donors = sm_donors_of(&donors), .classic = true};
    puts("| Entries | Instructions | Robustness | For each instruction | spirv-opt | Ratio |\n"
         "|-|-|-|-|-|-|");
    for (uint32_t steps = STEPS; steps <= 10 * STEPS; steps *= 10) {
        sm_fuzz(&fuzzer, &corpus.items->state, 1, steps, &options, &error);
        spell_out_nulls(&fuzzer.state.module);
        sm_module_write(&fuzzer.state.module, &module);
        uint32_t size = sm_count_instructions(&module);
        double ours = best_seconds(run_ours, corpus.items, &module);
        double theirs = best_seconds(run_theirs, corpus.items, &module);
        printf("| %u | %u | %.2f ms | %.0f ns | %.1f ms | %.1f |\n", steps, size, ours * 1e3,
               ours * 1e9 / size, theirs * 1e3, theirs / ours);
    }
    sm_vector_free(&module);
    sm_fuzzer_free(&fuzzer);
    sm_donor_pool_free(&donors);
    sm_corpus_free(&corpus);
    return 0;
}
