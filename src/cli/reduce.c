#include "reduce/reduce.h"
#include "base/file.h"
#include "cli/inputs.h"
#include "cli/tester.h"
#include "ir/binary.h"

typedef struct {
    sm_tester tester;
    const char *output, *saved_inputs;
    bool keeps_defined, skips_validation;
    sm_input_options inputs;
    sm_shader shader;
    sm_definedness definedness;
    atomic_flag warned;
} job;

/* Keeps the best so far on disk, so that not even a kill loses it. */
static void save_progress(void *context, const sm_words *module)
{
    job *j = context;
    if (!sm_is_stream(j->output) &&
        !sm_write_outputs(j->output, module, NULL, &j->tester.call->error))
        sm_fail_tester(&j->tester);
    sm_show_progress(&j->tester, "instructions: %u", sm_count_instructions(module));
}

static void warn_of_invalid(void *context, const sm_words *module, const char *reduction,
                            const char *complaint)
{
    (void)module;
    job *j = context;
    if (!atomic_flag_test_and_set(&j->warned))
        sm_warn(sm_print_warnings,
                "%s made an invalid candidate, which was not tested; please report this: %.300s",
                reduction, complaint);
}

static bool load(sm_invocation *call, job *j)
{
    const char *path = call->operands.items[0];
    if (j->skips_validation)
        return sm_shader_read_words(&j->shader, path, &call->error);
    if (!j->keeps_defined)
        return sm_shader_read_file(&j->shader, path, &call->error) &&
               (sm_shader_validate(&j->shader, call->environment, &call->error) ||
                sm_fail_within(&call->error, "reducing an invalid module needs --no-validate"));
    if (!sm_shader_load(&j->shader, path, sm_load_options_of(call), &call->error) ||
        !sm_load_inputs(call, &j->inputs, &j->shader))
        return false;
    return (sm_demand_definedness(&j->definedness, &j->inputs.launch, &call->error) ||
            sm_fail_within(&call->error, "%s", j->shader.name)) &&
           (!j->saved_inputs || sm_save_inputs(call, &j->inputs, j->saved_inputs));
}

static bool reduce(sm_invocation *call, job *j)
{
    sm_words *module = &j->shader.words;
    uint32_t before = sm_count_instructions(module);
    sm_reduce_options options = {.improved = save_progress,
                                 .invalid = warn_of_invalid,
                                 .environment = j->shader.environment,
                                 .may_be_invalid = j->skips_validation,
                                 .definedness = j->keeps_defined ? &j->definedness : NULL};
    if (!sm_start_tester(&j->tester, call, &options.test))
        return false;
    sm_search_result result = sm_reduce(module, &options);
    if (!sm_check_search(&j->tester, result, call->operands.items[0]) ||
        !sm_write_outputs(j->output, module, NULL, &call->error))
        return false;
    fprintf(sm_results_stream(j->output), "instructions: %u of %u", sm_count_instructions(module),
            before);
    return sm_print_effort(&j->tester, result, j->output);
}

static bool check_usage(sm_invocation *call, const job *j)
{
    if (j->keeps_defined && j->skips_validation)
        return sm_fail_usage(&call->error, "--keep-defined and --no-validate exclude each other");
    if (!j->keeps_defined && (j->saved_inputs || sm_has_input_options(&j->inputs)))
        return sm_fail_usage(&call->error, "the options for inputs need --keep-defined");
    const char *const outputs[] = {j->output, j->saved_inputs};
    for (size_t i = 0; i < SM_COUNT_OF(outputs); i++)
        if (outputs[i] && sm_is_input_file(call, &j->inputs, outputs[i]))
            return sm_fail_usage(&call->error, "%s would replace an input; give it another name",
                                 outputs[i]);
    return sm_check_output_name(call, j->output);
}

static bool run(sm_invocation *call)
{
    job j = {.tester = SM_NEW_TESTER, .warned = ATOMIC_FLAG_INIT};
    const sm_option options[] = {
        {"--output", "-o", "OUT", "the smaller module", .text = &j.output, .required = true},
        SM_TESTER_OPTIONS(&j.tester),
        {"--no-validate", NULL, NULL, "the module and the candidates may be invalid",
         .flag = &j.skips_validation},
        {"--keep-defined", NULL, NULL,
         "test only candidates whose result the interpreter finds defined, with these inputs:",
         .flag = &j.keeps_defined},
        SM_INPUT_OPTIONS(&j.inputs),
        {"--save-inputs", NULL, "FILE", "write them as JSON before the first test",
         .text = &j.saved_inputs},
        {0},
    };
    bool ok = sm_parse_options(call, options) && sm_parse_input_options(call, &j.inputs) &&
              check_usage(call, &j) && load(call, &j) && reduce(call, &j);
    sm_tester_free(&j.tester);
    sm_input_options_free(&j.inputs);
    sm_shader_free(&j.shader);
    return ok;
}

const sm_command sm_reduce_command = {
    .name = "reduce",
    .usage = "reduce IN -o OUT [OPTION...] -- TEST [ARG...]",
    .summary = "Cuts a module down while TEST, given its path, exits 0",
    .run = run,
    .validates = true,
    .fewest_operands = 1,
    .most_operands = 1,
    .takes_test = true,
};
