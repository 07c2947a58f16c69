#include <stdio.h>

#include "base/file.h"
#include "cli/cli.h"
#include "ir/binary.h"
#include "shader/audit.h"

enum {
    ENTRIES_NAMED = 10
};

typedef struct {
    const char *output;
    int64_t range;
    bool sound, strict, verbose, audit;
} settings;

typedef struct {
    uint32_t applied, unsound, skipped;
} tally;

/* Counts the outcomes and names the notable ones. False if --strict objects to one. */
static bool review(sm_invocation *call, const settings *s, const sm_steps *steps, uint32_t range,
                   tally *counts)
{
    const char *path = call->operands.items[1];
    if (s->strict && !sm_check_none_skipped(steps, range, &call->error))
        return sm_fail_within(&call->error, "%s", path);
    for (uint32_t i = 0; i < range; i++) {
        const sm_step *step = &steps->items[i];
        bool unsound = step->applied && step->verdict.answer == SM_UNSOUND;
        counts->applied += step->applied;
        counts->skipped += !step->applied;
        counts->unsound += unsound;
        if (s->verbose ? step->verdict.reason != NULL : unsound && counts->unsound <= ENTRIES_NAMED)
            sm_warn(sm_print_warnings, "%s: entry %u (%s) is %s: %s", path, i + 1,
                    sm_kind_name(step->entry.kind),
                    unsound                              ? "unsound"
                    : step->verdict.answer == SM_UNSOUND ? "skipped as unsound"
                                                         : "skipped",
                    step->verdict.reason);
    }
    return true;
}

static bool replay_audited(sm_invocation *call, const settings *s, sm_replay_input *input,
                           uint32_t range)
{
    sm_baseline baseline = {0};
    sm_error no_inputs;
    sm_take_baseline(&baseline, &input->shader, &no_inputs);
    sm_auditor auditor = {.environment = input->shader.environment, .baseline = &baseline};
    bool ok = sm_replay(&input->shader.state, &input->steps, range, sm_audit_with(&auditor),
                        &call->error);
    if (ok && s->verbose)
        sm_warn(sm_print_progress, "the interpreter found the same result after %u entries",
                auditor.steps_run);
    sm_baseline_free(&baseline);
    return ok;
}

static bool replay(sm_invocation *call, const settings *s, sm_replay_input *input)
{
    uint32_t range = sm_entries_in_range(s->range, input->steps.count);
    tally counts = {0};
    sm_state *state = &input->shader.state;
    if (!(s->audit ? replay_audited(call, s, input, range)
                   : sm_replay(state, &input->steps, range, (sm_inspector){0}, &call->error)) ||
        !review(call, s, &input->steps, range, &counts))
        return false;

    const char *sequence_path = sm_sequence_path(&call->arena, s->output);
    if (counts.applied < input->steps.count && sequence_path &&
        sm_is_same_file(sequence_path, call->operands.items[1]))
        return sm_fail_input(&call->error,
                             "%s: the applied entries would replace it; give -o another name",
                             sequence_path);
    if (counts.applied < input->steps.count && sm_has_borrowed_ids(state))
        input->first_borrowed_id = state->first_overflow_id;
    sm_keep_applied(&input->steps);
    sm_module_write(&state->module, &input->shader.words);
    if (!sm_write_replayed(input, &input->steps, &input->shader.words, s->output, &call->error))
        return false;
    FILE *results = sm_results_stream(s->output);
    fprintf(results, "applied %u, skipped %u", counts.applied, counts.skipped);
    if (counts.unsound)
        fprintf(results, "; %u of those applied %s unsound", counts.unsound,
                counts.unsound == 1 ? "is" : "are");
    fprintf(results, "\n");
    return true;
}

static bool run(sm_invocation *call)
{
    settings s = {0};
    const sm_option options[] = {
        {"--output", "-o", "OUT", "the variant; the applied entries go beside it",
         .text = &s.output, .required = true},
        {"--range", NULL, "N", "the first N entries; if negative, all but the last -N; 0 is all",
         .signed_number = &s.range},
        {"--sound", NULL, NULL, "skip entries that may spoil validity or meaning",
         .flag = &s.sound},
        {"--strict", NULL, NULL, "fail if an entry is skipped", .flag = &s.strict},
        {"--verbose", "-v", NULL, "give the reason for every skipped or unsound entry",
         .flag = &s.verbose},
        {"--audit", NULL, NULL, "check invariants, validity and the result after each entry (slow)",
         .flag = &s.audit},
        {0},
    };
    sm_replay_input input = {0};
    bool ok = sm_parse_options(call, options) && sm_check_output_path(call, s.output, NULL) &&
              sm_load_replay_input(call, !s.sound, &input) && replay(call, &s, &input);
    sm_replay_input_free(&input);
    return ok;
}

const sm_command sm_replay_command = {
    .name = "replay",
    .usage = "replay IN SEQ -o OUT [OPTION...]",
    .summary = "Applies a recorded sequence to a shader",
    .run = run,
    .validates = true,
    .fewest_operands = 2,
    .most_operands = 2,
};
