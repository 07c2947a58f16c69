/* usage: crosscheck ICD.json [SHADER|DIR...]
 *
 * Runs each compute, fragment and vertex shader on the interpreter and on a Vulkan driver, with
 * generated inputs, and compares results and times. Without shaders it takes the built-in ones. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "device.h"
#include "run/explain.h"
#include "shader/corpus.h"

typedef struct {
    uint32_t shaders, ran, finished, undefined, judged, wholly_judged, compared, differ;
    double interpreter_seconds, device_seconds, worst_share;
} totals;

static void count_judged(totals *t, const sm_shader *shader, const sm_baseline *baseline)
{
    sm_tally tally = sm_tally_result(&baseline->result);
    bool is_judged = tally.not_judged <= tally.exact + tally.approximate;
    t->finished++;
    t->judged += is_judged;
    t->wholly_judged += !tally.not_judged;
    if (!is_judged)
        printf("%s: %u of its %u scalars are not judged\n", shader->name, tally.not_judged,
               tally.not_judged + tally.exact + tally.approximate);
}

static void check_shader(totals *t, sm_vulkan *vulkan, const sm_shader *shader)
{
    sm_baseline baseline = {0};
    sm_error error;
    sm_text why = {0};
    double start = sm_now();
    bool has_inputs = sm_take_baseline(&baseline, shader, &error);
    double interpreted = sm_now();
    if (!has_inputs)
        printf("%s\n", error.message);
    else if (sm_has_result(&baseline))
        count_judged(t, shader, &baseline);
    else
        sm_explain_interpretation(&baseline.interpretation, &baseline.launch, &why);
    t->shaders++;
    t->undefined += baseline.interpretation.conclusion == SM_UNDEFINED_BEHAVIOUR;

    sm_likeness likeness =
        has_inputs ? hold_device_to(&baseline, vulkan, &baseline.module, &why) : SM_NOT_JUDGED;
    t->ran += likeness != SM_NOT_JUDGED;
    t->differ += likeness == SM_DIFFERENT;
    if (likeness != SM_NOT_JUDGED && sm_has_result(&baseline)) {
        double ours = interpreted - start, theirs = sm_now() - interpreted;
        t->compared++;
        t->interpreter_seconds += ours;
        t->device_seconds += theirs;
        t->worst_share = SM_MAX(t->worst_share, ours / theirs);
    }
    if (why.count)
        printf("%s%s: %s", likeness == SM_DIFFERENT ? "FAILED " : "", shader->name, why.items);
    sm_vector_free(&why);
    sm_baseline_free(&baseline);
}

static bool can_be_run(const sm_module *m)
{
    const sm_inst *entry = sm_first(m, sm_at(m, SM_ENTRY_POINTS));
    uint32_t stage = entry ? sm_arg(m, entry, 0) : SpvExecutionModelMax;
    return stage == SpvExecutionModelGLCompute || stage == SpvExecutionModelFragment ||
           stage == SpvExecutionModelVertex;
}

static void print_totals(const totals *t, const sm_vulkan *vulkan)
{
    printf("%u shaders; %u ran on %s\n", t->shaders, t->ran, sm_vulkan_description(vulkan));
    printf("interpreter: %u finished, %u judged in at least half of their output, %u in all of it; "
           "%u have undefined behaviour\n",
           t->finished, t->judged, t->wholly_judged, t->undefined);
    printf("%u compared, %u differ\n", t->compared, t->differ);
    if (t->compared)
        printf("each took %.1f ms on the interpreter and %.1f ms on the driver: %.1f%%, and %.1f%% "
               "at worst\n",
               1e3 * t->interpreter_seconds / t->compared, 1e3 * t->device_seconds / t->compared,
               100 * t->interpreter_seconds / t->device_seconds, 100 * t->worst_share);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: crosscheck ICD.json [SHADER|DIR...]\n", stderr);
        return 2;
    }
    sm_error error;
    if (is_worker(argc, argv))
        return !sm_serve_vulkan(&error);
    sm_corpus corpus = {0};
    bool loaded = argc > 2 || sm_corpus_add_built_in(&corpus, (sm_load_options){0}, &error);
    for (int i = 2; loaded && i < argc; i++)
        loaded = sm_corpus_add_path(&corpus, argv[i], (sm_load_options){0}, &error);
    sm_vulkan_options options = options_for_driver(argv[1]);
    sm_vulkan *vulkan = loaded ? sm_open_vulkan(&options, &error) : NULL;
    totals t = {0};
    if (vulkan) {
        for (uint32_t i = 0; i < corpus.count; i++)
            if (can_be_run(&corpus.items[i].state.module))
                check_shader(&t, vulkan, &corpus.items[i]);
        print_totals(&t, vulkan);
        sm_close_vulkan(vulkan);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    sm_corpus_free(&corpus);
    return !t.compared || t.differ;
}
