#include <string.h>

#include "cli/cli.h"
#include "hunt/hunt.h"
#include "process/parallel.h"

enum {
    DEFAULT_SECONDS = 15 * 60
};

static bool open_targets(sm_invocation *call, sm_strings specs, sm_hunt_options *hunt)
{
    sm_target *targets = sm_arena_new(&call->arena, sm_target, specs.count);
    hunt->targets = targets;
    hunt->target_count = specs.count;
    for (uint32_t i = 0; i < specs.count; i++) {
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (strcmp(specs.items[earlier], specs.items[i]) == 0)
                return sm_fail_usage(&call->error, "the target %s is given twice", specs.items[i]);
        if (!sm_target_open(&targets[i], specs.items[i], &call->arena, &call->error))
            return false;
    }
    return true;
}

static bool load_corpus(sm_invocation *call, sm_corpus *corpus)
{
    for (uint32_t i = 0; i < call->operands.count; i++)
        if (!sm_corpus_add_path(corpus, call->operands.items[i], sm_load_options_of(call),
                                &call->error))
            return false;
    return corpus->count || sm_corpus_add_built_in(corpus, sm_load_options_of(call), &call->error);
}

static bool run(sm_invocation *call)
{
    sm_corpus corpus = {0};
    sm_hunt_options hunt = {.corpus = &corpus,
                            .seed = sm_draw_seed(),
                            .limits.seconds = 10,
                            .progress = sm_print_progress};
    uint64_t jobs = sm_processor_count(), memory = 4096;
    bool seed_given = false;
    sm_strings targets = {0}, donor_paths = {0};
    sm_donor_pool donors = sm_new_donor_pool(sm_print_warnings);
    int language = 0;
    const sm_option options[] = {
        {"--target", NULL, "T", "spirv-opt[=PATH] or spirv-cross[=PATH]; may be repeated",
         .texts = &targets, .required = true},
        {"--out", NULL, "DIR", "where findings go; a later hunt adds to it", .text = &hunt.folder,
         .required = true},
        {"--time", NULL, "T", "such as 90s, 15m or 8h (15m, unless --count is given)",
         .seconds = &hunt.seconds},
        {"--count", NULL, "N", "stop after N variants", .number = &hunt.count, .least = 1,
         .most = INT64_MAX},
        {"--seed", NULL, "N", "default: drawn, and printed", .number = &hunt.seed,
         .most = UINT64_MAX, .given = &seed_given},
        {"--jobs", "-j", "N", "threads (one for each processor)", .number = &jobs, .least = 1,
         .most = SM_MAX_JOBS},
        {"--classic", NULL, NULL, "keep to spirv-fuzz's kinds", .flag = &hunt.fuzzing.classic},
        {"--donors", NULL, "DIR|LIST", "shaders to take functions from (the shaders themselves)",
         .texts = &donor_paths},
        {"--fuzzing-target", NULL, SM_LANGUAGES, "wgsl avoids what WGSL cannot express",
         .choice = &language},
        {"--timeout", NULL, "S", "time limit of each run of a compiler (10s)",
         .seconds = &hunt.limits.seconds},
        {"--memory", NULL, "MIB", "its limit of resident memory (4096)", .number = &memory,
         .least = 1, .most = UINT32_MAX},
        {0},
    };
    bool ok = sm_parse_options(call, options) && open_targets(call, targets, &hunt) &&
              load_corpus(call, &corpus) && sm_load_donors(call, donor_paths, &donors);
    if (ok) {
        if (!donor_paths.count)
            sm_add_donor_corpus(&donors, &corpus);
        hunt.fuzzing.donors = sm_donors_of(&donors);
        hunt.fuzzing.for_wgsl = language;
        if (!seed_given)
            sm_print_seed(hunt.seed);
        hunt.seconds = hunt.seconds > 0 || hunt.count ? hunt.seconds : DEFAULT_SECONDS;
        sm_id bound = 0;
        for (uint32_t i = 0; i < corpus.count; i++)
            bound = SM_MAX(bound, corpus.items[i].state.module.bound);
        hunt.jobs = sm_affordable_jobs(jobs, bound);
        hunt.limits.resident_mib = (uint32_t)memory;
        hunt.limits.stop = sm_prepare_for_children();
        ok = sm_hunt(&hunt, &call->error) && sm_print_report(call, hunt.folder, false);
    }
    sm_donor_pool_free(&donors);
    sm_corpus_free(&corpus);
    return ok;
}

const sm_command sm_hunt_command = {
    .name = "hunt",
    .usage = "hunt [SHADER|DIR...] --target T... --out DIR [OPTION...]",
    .summary = "Tests compilers on variants of the shaders, or of built-in ones",
    .run = run,
    .validates = true,
    .most_operands = UINT32_MAX,
};
