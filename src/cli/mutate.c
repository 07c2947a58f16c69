#include "cli/cli.h"
#include "ir/binary.h"
#include "mutate/donors.h"
#include "mutate/dump.h"

typedef struct {
    const char *output, *values[SM_SETTING_COUNT];
    int kind;
    uint64_t seed, calls;
    bool has_seed;
    sm_mutator_settings settings;
    sm_shader shader;
    sm_text environment;
    sm_helper helper;
    sm_valid_donors donors;
    sm_mutator mutator;
} job;

static const char *option_name(const sm_setting *setting, sm_arena *arena)
{
    sm_text text = {0};
    sm_add_setting_option(setting, &text);
    const char *name = sm_arena_format(arena, "%s", text.items);
    sm_vector_free(&text);
    return name;
}

static bool parse(sm_invocation *call, job *j)
{
    sm_option options[5 + SM_SETTING_COUNT] = {
        {"--output", "-o", "OUT", "the mutated module", .text = &j->output, .required = true},
        {"--mutator", NULL, SM_MUTATOR_KINDS, "crossover takes functions from --donors, once",
         .choice = &j->kind, .required = true},
        {"--seed", NULL, "N", "default: drawn, and printed", .number = &j->seed, .most = UINT64_MAX,
         .given = &j->has_seed},
        {"--calls", NULL, "N", "default: until it reaches its limit or is stuck",
         .number = &j->calls, .least = 1, .most = UINT32_MAX},
    };
    for (size_t i = 0, count = 4; i < SM_SETTING_COUNT; i++) {
        const sm_setting *setting = &sm_settings[i];
        if (setting->scope != SM_OF_A_FUZZER)
            options[count++] =
                (sm_option){option_name(setting, &call->arena), NULL, setting->argument,
                            setting->initial ? sm_arena_format(&call->arena, "%s (%s)",
                                                               setting->help, setting->initial)
                                             : setting->help,
                            .text = &j->values[i]};
    }
    if (!sm_parse_options(call, options))
        return false;
    for (size_t i = 0; i < SM_SETTING_COUNT; i++)
        if (j->values[i] &&
            !sm_apply_setting(&j->settings, &sm_settings[i], j->values[i], &call->error))
            return sm_fail_within(&call->error, "%s", option_name(&sm_settings[i], &call->arena));
    return (j->kind != SM_CROSSOVER || j->settings.donors ||
            sm_fail_usage(&call->error, "a crossover needs --donors")) &&
           sm_check_output_path(call, j->output, NULL);
}

/* Its facts are not read, since a fuzzer's mutator starts with none. */
static bool start(sm_invocation *call, job *j)
{
    sm_mutator_kind kind = (sm_mutator_kind)j->kind;
    if (!sm_shader_read_file(&j->shader, call->operands.items[0], &call->error) ||
        !sm_shader_validate(&j->shader, call->environment, &call->error) ||
        (sm_needs_helper(&j->settings, kind) &&
         !sm_start_helper(&j->helper, &j->settings, &call->error)) ||
        !sm_fetch_donors(&j->donors, &j->helper, &j->settings, call->warnings, &call->error))
        return false;
    if (!j->has_seed)
        sm_print_seed(j->seed);
    sm_describe_environment(j->shader.environment, &j->environment);
    sm_start_mutator(&j->mutator,
                     (sm_mutator_setup){kind, j->seed, j->environment.items, &j->settings,
                                        &j->helper, sm_offer_donors(&j->donors)},
                     &j->shader.words);
    return true;
}

static bool report_fault(sm_invocation *call, job *j)
{
    const sm_mutator *mutator = &j->mutator;
    uint32_t serial = 0;
    if (j->settings.error_dir &&
        !sm_dump_mutator(mutator, j->settings.error_dir, &serial, &call->error))
        return false;
    return sm_fail_input(&call->error, "%s: call %u of the %s mutator goes wrong %.*s",
                         j->shader.name, mutator->calls, sm_mutator_name(mutator->setup.kind),
                         (int)mutator->errors.count - 1, mutator->errors.items);
}

static bool mutate(sm_invocation *call, job *j)
{
    static const char *const statuses[] = {"complete", "limit reached", "stuck"};
    sm_mutator *mutator = &j->mutator;
    sm_mutation done;
    do
        done = sm_mutate(mutator);
    while (mutator->calls != j->calls &&
           (done.status == SM_BATCH_COMPLETE || (done.status == SM_STUCK && done.changed)));
    if (done.status == SM_INVALID)
        return report_fault(call, j);
    if (!sm_write_outputs(j->output, &mutator->words,
                          sm_has_sequence(mutator) ? &mutator->fuzzer.recording : NULL,
                          &call->error))
        return false;
    fprintf(sm_results_stream(j->output), "calls: %u  status: %s  instructions: %u, from %u\n",
            mutator->calls, statuses[done.status], sm_count_instructions(&mutator->words),
            sm_count_instructions(&mutator->original));
    return true;
}

static bool run(sm_invocation *call)
{
    job j = {.seed = sm_draw_seed(), .settings = sm_default_mutator_settings()};
    bool ok = parse(call, &j) && start(call, &j) && mutate(call, &j);
    sm_mutator_free(&j.mutator);
    sm_valid_donors_free(&j.donors);
    sm_helper_free(&j.helper);
    sm_vector_free(&j.environment);
    sm_shader_free(&j.shader);
    return ok;
}

const sm_command sm_mutate_command = {
    .name = "mutate",
    .usage = "mutate IN -o OUT --mutator KIND [--seed N] [--calls N] [OPTION...]",
    .summary = "Runs one of the mutators for libFuzzer and AFL++, as to reproduce its dump",
    .run = run,
    .validates = true,
    .fewest_operands = 1,
    .most_operands = 1,
};
