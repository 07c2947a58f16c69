#include "cli/inputs.h"
#include "cli/targets.h"
#include "ir/binary.h"
#include "ir/edit.h"

/* Compilers and the hunt take the first. */
static void put_entry_point_first(sm_shader *shader, const sm_launch *launch)
{
    sm_module *m = &shader->state.module;
    sm_inst *section = sm_at(m, SM_ENTRY_POINTS),
            *entry_point = sm_at(m, launch->interface.entry_point->self);
    if (section->first == entry_point->self)
        return;
    sm_move(m, entry_point, sm_start_of(section));
    sm_module_write(m, &shader->words);
}

static bool load(sm_invocation *call, sm_input_options *inputs, sm_hunt_options *hunt)
{
    sm_vector_append(hunt->corpus, NULL, 1);
    sm_shader *shader = hunt->corpus->items;
    if (!sm_shader_load(shader, call->operands.items[0], sm_load_options_of(call), &call->error))
        return false;
    /* A shader that can be given no inputs can still crash a compiler. */
    if (!sm_load_inputs(call, inputs, shader))
        return !sm_has_input_options(inputs);
    if (sm_has_input_options(inputs))
        hunt->inputs = &inputs->inputs;
    put_entry_point_first(shader, &inputs->launch);
    return true;
}

static bool run(sm_invocation *call)
{
    sm_corpus corpus = {0};
    sm_hunt_options hunt = {.corpus = &corpus,
                            .is_triage = true,
                            .shard_count = 1,
                            .jobs = 1,
                            .most_findings = UINT32_MAX};
    sm_target_options targets = SM_NEW_TARGET_OPTIONS;
    sm_input_options inputs = {0};
    const sm_option options[] = {
        SM_TARGET_OPTIONS(&targets),
        SM_FLAG_OPTIONS(&targets),
        {"--out", NULL, "DIR", "where the finding goes; it may be a hunt's folder",
         .text = &hunt.folder, .required = true},
        SM_INPUT_OPTIONS(&inputs),
        {0},
    };
    uint32_t findings = 0;
    bool ok =
        sm_parse_options(call, options) && sm_parse_input_options(call, &inputs) &&
        sm_open_targets(call, &targets, &hunt.targets) &&
        (hunt.targets.count || sm_fail_usage(&call->error, "--target or --targets is required")) &&
        load(call, &inputs, &hunt) && sm_run_hunt(call, &targets, &hunt, &findings) &&
        (findings ||
         sm_fail_input(
             &call->error,
             "%s goes wrong, but not in a way that makes a finding; %s/report.html says why",
             call->operands.items[0], hunt.folder));
    sm_input_options_free(&inputs);
    sm_corpus_free(&corpus);
    return ok;
}

const sm_command sm_triage_command = {
    .name = "triage",
    .usage = "triage IN --target T --out DIR [OPTION...]",
    .summary = "Makes a finding of a shader that already goes wrong",
    .run = run,
    .validates = true,
    .fewest_operands = 1,
    .most_operands = 1,
};
