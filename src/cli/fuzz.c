#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "cli/inputs.h"
#include "engine/fuzzer.h"
#include "ir/binary.h"
#include "process/parallel.h"
#include "run/input_facts.h"
#include "sequence/facts_file.h"
#include "shader/audit.h"

typedef struct {
    const char *output, *folder;
    uint64_t seed, steps, count, jobs;
    bool audit;
    sm_fuzz_options options;
    sm_shader shader;
    sm_baseline baseline;
    const Sm__FactSequence *extra_facts, *input_facts;

    atomic_uint_fast64_t next, short_variants;
    atomic_bool failed;
    sm_error *error;
} batch;

static bool parse_kinds(sm_invocation *call, sm_strings lists, sm_fuzz_options *options)
{
    for (uint32_t i = 0; i < lists.count; i++) {
        char *rest = sm_arena_format(&call->arena, "%s", lists.items[i]);
        for (const char *name; (name = strsep(&rest, ","));) {
            const sm_kind *kind = sm_kind_named(name);
            if (!kind)
                return sm_fail_usage(&call->error,
                                     "--only: no kind is named '%s'; 'spvmorph kinds' lists them",
                                     name);
            options->only[kind - sm_kinds] = true;
        }
    }
    return true;
}

/* Has the sequence carry the values of the inputs' uniforms, but for any that contradict a fact. */
static bool load_input_facts(sm_invocation *call, batch *b, sm_input_options *in)
{
    if (!in->sources.has_seed && !in->sources.file && !in->binds.count)
        return true;
    if (!sm_load_uniforms(call, in, &b->shader))
        return false;
    sm_state *state = &b->shader.state;
    sm_impose_facts(&in->launch, &in->inputs, &state->facts.uniforms);
    b->input_facts = sm_facts_of_inputs(&call->arena, &in->launch);
    sm_assume_facts(&state->facts, &state->module, b->input_facts, b->shader.name, call->warnings);
    if (!b->input_facts->n_fact)
        sm_warn(call->warnings, "%s has no uniform that can have a fact", b->shader.name);
    return true;
}

static const char *variant_path(sm_arena *arena, const batch *b, uint64_t seed)
{
    return b->output ? b->output : sm_arena_format(arena, "%s/%" PRIu64 ".spv", b->folder, seed);
}

static bool make_variant(batch *b, sm_fuzzer *fuzzer, uint64_t seed, sm_words *module,
                         sm_error *error)
{
    sm_auditor auditor = {.environment = b->shader.environment, .baseline = &b->baseline};
    sm_fuzz_options options = b->options;
    if (b->audit)
        options.inspector = sm_audit_with(&auditor);
    if (!sm_fuzz(fuzzer, &b->shader.state, seed, (uint32_t)b->steps, &options, error))
        return sm_fail_within(error, "%s, seed %" PRIu64 ": a bug in spvmorph", b->shader.name,
                              seed);
    if (fuzzer->recording.count < b->steps)
        atomic_fetch_add(&b->short_variants, 1);
    if (b->extra_facts)
        sm_record_facts(&fuzzer->recording, b->extra_facts);
    if (b->input_facts)
        sm_record_facts(&fuzzer->recording, b->input_facts);

    sm_module_write(&fuzzer->state.module, module);
    const char *path = variant_path(&fuzzer->state.module.scratch, b, seed);
    return sm_write_outputs(path, module, &fuzzer->recording, error);
}

static void make_variants(void *context, uint32_t job)
{
    (void)job;
    batch *b = context;
    sm_fuzzer fuzzer = {0};
    sm_words module = {0};
    sm_error error;
    for (uint64_t index;
         !atomic_load(&b->failed) && (index = atomic_fetch_add(&b->next, 1)) < b->count;)
        if (!make_variant(b, &fuzzer, b->seed + index, &module, &error) &&
            !atomic_exchange(&b->failed, true))
            *b->error = error;
    sm_fuzzer_free(&fuzzer);
    sm_vector_free(&module);
}

static bool check_outputs(sm_invocation *call, const batch *b, bool count_given,
                          const sm_input_options *in)
{
    const char *facts = in->facts;
    if (b->output && (b->folder || count_given))
        return sm_fail_usage(&call->error,
                             "-o writes one variant; for several use --count with --out-dir");
    if (!b->output && !b->folder)
        return sm_fail_usage(&call->error,
                             count_given ? "--count needs --out-dir" : "-o is required");
    if (b->output)
        return sm_check_output_path(call, b->output, facts) &&
               (!sm_is_input_file(call, in, b->output) ||
                sm_fail_usage(&call->error, "the output would replace %s; give it another name",
                              b->output));
    /* The input may be a variant from an earlier batch into the same folder. */
    uint64_t named_seed = strtoull(sm_base_name(call->operands.items[0]), NULL, 10);
    return named_seed - b->seed >= b->count ||
           sm_check_output_path(call, variant_path(&call->arena, b, named_seed), facts);
}

static bool run(sm_invocation *call)
{
    batch b = {.seed = sm_draw_seed(),
               .steps = SM_DEFAULT_STEPS,
               .count = 1,
               .jobs = 1,
               .error = &call->error};
    bool seed_given = false, count_given = false;
    sm_input_options in = {0};
    sm_strings only = {0}, donor_paths = {0};
    sm_donor_pool donors = sm_new_donor_pool(sm_print_warnings);
    const char *features = "none";
    int strategy = 0, language = 0;
    const sm_option options[] = {
        {"--output", "-o", "OUT", "the variant; its sequence goes beside it", .text = &b.output},
        {"--count", NULL, "N", "make N variants, from consecutive seeds", .number = &b.count,
         .least = 1, .most = UINT32_MAX, .given = &count_given},
        {"--out-dir", NULL, "DIR", "write SEED.spv and SEED.transformations there",
         .text = &b.folder},
        {"--seed", NULL, "N", "default: drawn, and printed", .number = &b.seed, .most = UINT64_MAX,
         .given = &seed_given},
        {"--steps", NULL, "N", "entries in each variant (500)", .number = &b.steps,
         .most = SM_MAX_STEPS},
        {"--donors", NULL, "DIR|LIST", "shaders to take functions from; may be repeated",
         .texts = &donor_paths},
        {"--only", NULL, "KIND,...", "these kinds, and the declarations and splits that they need",
         .texts = &only},
        {"--classic", NULL, NULL, "keep to spirv-fuzz's kinds", .flag = &b.options.classic},
        {"--features", NULL, "LIST|all",
         "what variants may need beyond what IN does, such as int64,spirv1.4", .text = &features},
        {"--all-kinds", NULL, NULL, "leave no kind out; by default each variant draws about half",
         .flag = &b.options.all_kinds},
        {"--strategy", NULL, SM_STRATEGIES, "how the next pass is chosen (random)",
         .choice = &strategy},
        {"--fuzzing-target", NULL, SM_LANGUAGES, "wgsl avoids what WGSL cannot express",
         .choice = &language},
        {"--facts", NULL, "FILE", "facts beyond IN.facts; the sequence carries them",
         .text = &in.facts},
        SM_UNIFORM_OPTIONS(&in, "--input-seed"),
        {"--jobs", "-j", "N", "threads (1)", .number = &b.jobs, .least = 1, .most = SM_MAX_JOBS},
        {"--audit", NULL, NULL, "check invariants, validity and the result after each entry (slow)",
         .flag = &b.audit},
        {0},
    };
    bool ok = sm_parse_options(call, options) && sm_parse_input_options(call, &in) &&
              check_outputs(call, &b, count_given, &in) && parse_kinds(call, only, &b.options) &&
              sm_parse_features(features, &b.options.features, &call->error) &&
              sm_shader_load(&b.shader, call->operands.items[0], sm_load_options_of(call),
                             &call->error) &&
              sm_load_donors(call, donor_paths, &donors) &&
              (!in.facts || (b.extra_facts = sm_load_extra_facts(call, &b.shader, in.facts))) &&
              load_input_facts(call, &b, &in) &&
              (!b.folder || sm_make_directories(b.folder, &call->error));
    if (ok) {
        b.options.donors = sm_donors_of(&donors);
        b.options.strategy = (sm_strategy)strategy;
        b.options.for_wgsl = language;
        if (b.audit)
            sm_take_baseline(&b.baseline, &b.shader, &(sm_error){0});
        if (!seed_given)
            sm_print_seed(b.seed);
        sm_run_parallel(sm_affordable_jobs(SM_MIN(b.jobs, b.count), b.shader.state.module.bound),
                        make_variants, &b);
        ok = !b.failed;
    }
    if (ok && b.short_variants)
        sm_warn(sm_print_warnings,
                "%" PRIu64 " of %" PRIu64 " variants have fewer than %" PRIu64
                " entries: the chosen kinds found nothing more to do in %s",
                (uint64_t)b.short_variants, b.count, b.steps, b.shader.name);
    sm_input_options_free(&in);
    sm_baseline_free(&b.baseline);
    sm_donor_pool_free(&donors);
    sm_shader_free(&b.shader);
    return ok;
}

const sm_command sm_fuzz_command = {
    .name = "fuzz",
    .usage = "fuzz IN (-o OUT | --count N --out-dir DIR) [OPTION...]",
    .summary = "Makes variants of a shader that mean the same as it",
    .run = run,
    .validates = true,
    .fewest_operands = 1,
    .most_operands = 1,
};
