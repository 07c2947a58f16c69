/* The reducer behind the command line of spirv-reduce. */
#include <inttypes.h>

#include "base/file.h"
#include "cli/compat/shell_test.h"
#include "reduce/reduce.h"

typedef struct {
    sm_shell_test test;
    sm_strings outputs;
    uint64_t target_function;
    bool fails_on_invalid;
    sm_shader shader;
} job;

static bool write_output(job *j, const sm_words *module)
{
    return sm_write_file(j->outputs.items[0], module->items, module->count * sizeof *module->items,
                         &j->test.call->error);
}

static void save_progress(void *context, const sm_words *module)
{
    job *j = context;
    const char *output = j->outputs.items[0];
    if (!j->test.failed && !sm_is_stream(output) &&
        !sm_is_same_file(output, j->test.call->operands.items[0]))
        j->test.failed = !write_output(j, module);
}

static void stop_at_invalid(void *context, const sm_words *module, const char *reduction,
                            const char *complaint)
{
    job *j = context;
    if (!j->test.failed && write_output(j, module))
        sm_error_set(&j->test.call->error, SM_ERROR_INPUT,
                     "%s made an invalid module, which is now the output: %.2000s", reduction,
                     complaint);
    j->test.failed = true;
}

static bool reduce(sm_invocation *call, job *j)
{
    sm_shader *shader = &j->shader;
    sm_id function = (sm_id)j->target_function;
    if (function && !sm_def_as(&shader->state.module, function, SpvOpFunction))
        return sm_fail_input(&call->error, "%s: it has no function with id %u", shader->name,
                             function);
    sm_search_result result =
        sm_reduce(&shader->words,
                  &(sm_reduce_options){.test = sm_test_in_shell(&j->test),
                                       .improved = save_progress,
                                       .invalid = j->fails_on_invalid ? stop_at_invalid : NULL,
                                       .environment = shader->environment,
                                       .only_function = function});
    if (j->test.failed)
        return false;
    if (result.start != SM_INTERESTING)
        return sm_fail_input(&call->error, "%s is not interesting", shader->name);
    if (!result.finished)
        fprintf(stderr, "reduction did not complete; step limit %" PRIu64 " was reached\n",
                j->test.step_limit);
    return write_output(j, &shader->words);
}

static bool run(sm_invocation *call)
{
    job j = {.test = {.call = call, .prefix = "temp_", .numbers_from_start = true}};
    int64_t step_limit = 2500;
    const sm_option options[] = {
        {"-o", NULL, "FILE", "the reduced module", .texts = &j.outputs, .required = true},
        {"--step-limit", NULL, "N", "the most candidates to test (2500)",
         .signed_number = &step_limit},
        {"--target-function", NULL, "ID", "edit only this function (0: all)",
         .number = &j.target_function, .most = UINT32_MAX},
        {"--temp-file-prefix", NULL, "P", "candidates are P0000.spv and so on (temp_)",
         .text = &j.test.prefix, .may_be_empty = true},
        {"--fail-on-validation-error", NULL, NULL,
         "stop at the first invalid candidate, and write it as the output",
         .flag = &j.fails_on_invalid},
        {0},
    };
    if (!sm_parse_options(call, options))
        return false;
    if (j.outputs.count > 1)
        return sm_fail_usage(&call->error, "-o is given twice");
    /* Scripts give -1 for no limit. */
    j.test.step_limit = (uint32_t)step_limit;
    call->environment.universal = true;
    bool ok = sm_shader_read_file(&j.shader, call->operands.items[0], &call->error) &&
              sm_shader_validate(&j.shader, call->environment, &call->error) && reduce(call, &j);
    sm_shader_free(&j.shader);
    return ok;
}

static const sm_command command = {
    .program = "spirv-reduce",
    .usage = "[OPTION...] IN -o OUT [--] TEST [ARG...]",
    .summary = "spvmorph behind the command line of spirv-reduce",
    .run = run,
    .fewest_operands = 2,
    .most_operands = UINT32_MAX,
    .validates = true,
    .last_value_wins = true,
};

int main(int argc, char **argv)
{
    return sm_run_compat_program(&command, argc, argv);
}
