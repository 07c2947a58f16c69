#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "cli/targets.h"
#include "process/parallel.h"

enum {
    DEFAULT_SECONDS = 15 * 60,
    DEFAULT_PIPED_PERCENT = 15,
};

static bool load_corpus(sm_invocation *call, sm_corpus *corpus)
{
    for (uint32_t i = 0; i < call->operands.count; i++)
        if (!sm_corpus_add_path(corpus, call->operands.items[i], sm_load_options_of(call),
                                &call->error))
            return false;
    return corpus->count || sm_corpus_add_built_in(corpus, sm_load_options_of(call), &call->error);
}

/* Schedulers count from 0 or from 1, so N is taken as 0. */
static bool parse_shard(sm_invocation *call, const char *text, sm_hunt_options *hunt)
{
    char *slash, *end = NULL;
    unsigned long index = strtoul(text, &slash, 10), count = 0;
    if (isdigit((unsigned char)*text) && *slash == '/' && isdigit((unsigned char)slash[1]))
        count = strtoul(slash + 1, &end, 10);
    if (!count || *end || count > UINT32_MAX || index > count)
        return sm_fail_usage(&call->error,
                             "--shard takes I/N, such as 3/8, with I up to N; not '%s'", text);
    hunt->shard = (uint32_t)(index % count);
    hunt->shard_count = (uint32_t)count;
    return true;
}

static bool read_ignore_list(sm_invocation *call, const char *path, sm_word_list *parts)
{
    sm_bytes bytes = {0};
    bool ok =
        sm_read_file(path, &bytes, &call->error) &&
        (!bytes.count || !memchr(bytes.items, 0, bytes.count) ||
         sm_fail_input(&call->error, "%s: it has zero bytes; save it as UTF-8, not UTF-16", path));
    size_t mark = sm_byte_order_mark_size(bytes.items, bytes.count);
    char *rest = ok && bytes.count ? sm_arena_format(&call->arena, "%.*s",
                                                     (int)(bytes.count - mark), bytes.items + mark)
                                   : NULL;
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        line += strspn(line, " \t");
        for (char *end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);)
            *--end = '\0';
        if (*line && *line != '#')
            sm_list_push(&call->arena, parts, line);
    }
    sm_vector_free(&bytes);
    return ok;
}

static bool run(sm_invocation *call)
{
    sm_corpus corpus = {0};
    sm_hunt_options hunt = {.corpus = &corpus, .seed = sm_draw_seed()};
    sm_target_options targets = SM_NEW_TARGET_OPTIONS;
    uint64_t jobs = sm_processor_count(), most_findings = 200,
             piped_percent = DEFAULT_PIPED_PERCENT;
    bool seed_given = false, fails_on_findings = false;
    const char *shard = "0/1", *ignore_list = NULL, *features = NULL;
    sm_strings donor_paths = {0};
    sm_donor_pool donors = sm_new_donor_pool(sm_print_warnings);
    int language = 0;
    const sm_option options[] = {
        SM_TARGET_OPTIONS(&targets),
        SM_FLAG_OPTIONS(&targets),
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
        {"--shard", NULL, "I/N", "take every Nth variant of the seed, from the Ith",
         .text = &shard},
        {"--classic", NULL, NULL, "keep to spirv-fuzz's kinds", .flag = &hunt.fuzzing.classic},
        {"--no-learning", NULL, NULL,
         "do not shift weight to what finds new faults; --count implies it",
         .flag = &hunt.keeps_weights},
        {"--features", NULL, "LIST|all|none", "what variants may need (what all targets take)",
         .text = &features},
        {"--pipeline-share", NULL, "PERCENT",
         "of variants, that go through host-side transforms (15)", .number = &piped_percent,
         .most = 100},
        {"--donors", NULL, "DIR|LIST", "shaders to take functions from (the shaders themselves)",
         .texts = &donor_paths},
        {"--fuzzing-target", NULL, SM_LANGUAGES, "wgsl avoids what WGSL cannot express",
         .choice = &language},
        {"--ignore", NULL, "FILE", "a part of a signature on each line", .text = &ignore_list},
        {"--max-findings", NULL, "N", "of each target; later ones are only counted (200)",
         .number = &most_findings, .least = 1, .most = UINT32_MAX},
        {"--fail-on-findings", NULL, NULL,
         "exit 1 if the folder has any for these targets that is not ignored",
         .flag = &fails_on_findings},
        {0},
    };
    bool ok =
        sm_parse_options(call, options) && parse_shard(call, shard, &hunt) &&
        (!features || sm_parse_features(features, &hunt.fuzzing.features, &call->error)) &&
        sm_open_targets(call, &targets, &hunt.targets) &&
        (hunt.targets.count || sm_fail_usage(&call->error, "--target or --targets is required")) &&
        (!ignore_list || read_ignore_list(call, ignore_list, &hunt.ignored)) &&
        load_corpus(call, &corpus) && sm_load_donors(call, donor_paths, &donors);
    if (ok) {
        if (!donor_paths.count)
            sm_add_donor_corpus(&donors, &corpus);
        hunt.fuzzing.donors = sm_donors_of(&donors);
        hunt.fuzzing.for_wgsl = language;
        hunt.probes_features = !features;
        if (!seed_given)
            sm_print_seed(hunt.seed);
        hunt.seconds = hunt.seconds > 0 || hunt.count ? hunt.seconds : DEFAULT_SECONDS;
        sm_id bound = 0;
        for (uint32_t i = 0; i < corpus.count; i++)
            bound = SM_MAX(bound, corpus.items[i].state.module.bound);
        hunt.jobs = sm_affordable_jobs(jobs, bound);
        hunt.most_findings = (uint32_t)most_findings;
        hunt.keeps_weights |= hunt.count != 0;
        hunt.piped_percent = (uint32_t)piped_percent;
        uint32_t findings = 0;
        ok = sm_run_hunt(call, &targets, &hunt, &findings) &&
             (!fails_on_findings || !findings ||
              sm_fail_input(&call->error, "%s has findings", hunt.folder));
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
