#include "reduce/shrink.h"
#include "base/file.h"
#include "cli/tester.h"
#include "ir/binary.h"

typedef struct {
    sm_tester tester;
    const char *output;
    sm_replay_input input;
    sm_words module;
} job;

/* Keeps the best so far on disk, so that not even a kill loses it. */
static void save_progress(void *context, const sm_steps *steps, const sm_words *module)
{
    job *j = context;
    if (!sm_is_stream(j->output) &&
        !sm_write_replayed(&j->input, steps, module, j->output, &j->tester.call->error))
        sm_fail_tester(&j->tester);
    sm_show_progress(&j->tester, "entries: %u  instructions: %u", steps->count,
                     sm_count_instructions(module));
}

static bool shrink(sm_invocation *call, job *j)
{
    sm_steps *steps = &j->input.steps;
    sm_shrink_options options = {.improved = save_progress, .arena = &call->arena};
    if (!sm_start_tester(&j->tester, call, &options.test))
        return false;
    sm_search_result result = sm_shrink(&j->input.shader, steps, &j->module, &options);
    if (!sm_check_search(
            &j->tester, result,
            sm_arena_format(&call->arena, "%s: the whole sequence", call->operands.items[1])) ||
        !sm_write_replayed(&j->input, steps, &j->module, j->output, &call->error))
        return false;

    uint32_t unsound = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        unsound += steps->items[i].may_be_unsound;
    if (unsound)
        sm_warn(sm_print_warnings, "%u of the remaining entries are unsound; replay names them",
                unsound);
    fprintf(sm_results_stream(j->output),
            "entries: %u of %u  instructions: %u, against the input's %u", steps->count,
            j->input.sequence.count, sm_count_instructions(&j->module),
            sm_count_instructions(&j->input.shader.words));
    return sm_print_effort(&j->tester, result, j->output);
}

static bool check_paths(sm_invocation *call, const char *output)
{
    const char *sequence_path = sm_sequence_path(&call->arena, output);
    if (sequence_path && sm_is_same_file(sequence_path, call->operands.items[1]))
        return sm_fail_usage(&call->error, "the result would replace %s; give -o another name",
                             sequence_path);
    return sm_check_output_path(call, output, NULL);
}

static bool run(sm_invocation *call)
{
    job j = {.tester = SM_NEW_TESTER};
    const sm_option options[] = {
        {"--output", "-o", "OUT", "the smaller variant; its sequence goes beside it",
         .text = &j.output, .required = true},
        SM_TESTER_OPTIONS(&j.tester),
        {0},
    };
    bool ok = sm_parse_options(call, options) && check_paths(call, j.output) &&
              sm_load_replay_input(call, true, &j.input) && shrink(call, &j);
    sm_tester_free(&j.tester);
    sm_vector_free(&j.module);
    sm_replay_input_free(&j.input);
    return ok;
}

const sm_command sm_shrink_command = {
    .name = "shrink",
    .usage = "shrink IN SEQ -o OUT [OPTION...] -- TEST [ARG...]",
    .summary = "Cuts a sequence down while TEST, given the variant's path, exits 0",
    .run = run,
    .validates = true,
    .fewest_operands = 2,
    .most_operands = 2,
    .takes_test = true,
};
