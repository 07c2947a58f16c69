/* spvmorph transform: runs host-side transforms on a module. */
#include "cli/cli.h"
#include "cli/transform_flags.h"

typedef struct {
    const char *output;
    bool prints_config;
    sm_transform_flags flags;
    sm_pipeline pipeline;
    sm_shader shader;
    sm_piped piped;
} job;

static bool parse(sm_invocation *call, job *j)
{
    sm_option options[SM_TRANSFORM_OPTION_COUNT + 3] = {
        {"--output", "-o", "OUT", "the transformed module", .text = &j->output, .required = true},
        {"--print-config", NULL, NULL, "print the configuration that ran, in place of the outputs",
         .flag = &j->prints_config},
    };
    sm_list_transform_options(&j->flags, options + 2);
    return sm_parse_options(call, options) && sm_check_output_path(call, j->output, NULL) &&
           sm_pipeline_of_flags(call, &j->flags, &j->pipeline);
}

static bool transform(sm_invocation *call, job *j)
{
    if (!sm_shader_read_file(&j->shader, call->operands.items[0], &call->error) ||
        !sm_shader_validate(&j->shader, call->environment, &call->error))
        return false;
    bool ok = (sm_run_pipeline(&j->pipeline, &j->shader.words, &j->piped, &call->error) ||
               sm_fail_within(&call->error, "%s", j->shader.name)) &&
              sm_write_outputs(j->output, &j->piped.words, NULL, &call->error);
    sm_text text = {0};
    if (j->prints_config)
        sm_pipeline_to_json(&j->piped.resolved, &text);
    else if (ok)
        sm_piped_to_json(&j->piped, &text);
    fputs(sm_text_string(&text), sm_results_stream(j->output));
    sm_vector_free(&text);
    return ok;
}

static bool run(sm_invocation *call)
{
    job j = {0};
    bool ok = parse(call, &j) && transform(call, &j);
    sm_piped_free(&j.piped);
    sm_shader_free(&j.shader);
    sm_pipeline_free(&j.pipeline);
    return ok;
}

const sm_command sm_transform_command = {
    .name = "transform",
    .usage = "transform IN -o OUT [TRANSFORM...] [--config FILE] [--random SEED] [--print-config]",
    .summary = "Rewrites a module as a WebGPU layer would, by the transforms in the order given",
    .run = run,
    .validates = true,
    .fewest_operands = 1,
    .most_operands = 1,
};
