#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/cli.h"
#include "ir/binary.h"
#include "process/command.h"
#include "process/parallel.h"
#include "reduce/shrink.h"

typedef struct {
    const char **argv; /* the test's words, then the candidate's path */
    const char *candidate;
    sm_outcome outcome;
    sm_error error;
    bool failed;
} tester;

typedef struct {
    const char *output;
    uint64_t jobs;
    sm_limits limits;
    sm_replay_input input;
    tester *testers; /* one for each job */
    double last_progress;
} shrinker;

static sm_interest run_test(void *context, uint32_t job, const sm_words *module)
{
    const shrinker *s = context;
    tester *t = &s->testers[job];
    t->failed = t->failed ||
                !sm_write_file(t->candidate, module->items, module->count * sizeof *module->items,
                               &t->error) ||
                !sm_run_command(t->argv, s->limits, &t->outcome, &t->error);
    if (t->failed || t->outcome.ending == SM_STOPPED)
        return SM_GIVE_UP;
    return sm_succeeded(&t->outcome) ? SM_INTERESTING : SM_BORING;
}

/* Keeps the best so far on disk, so that not even a kill loses it. */
static void save_progress(void *context, const sm_steps *steps, const sm_words *module)
{
    shrinker *s = context;
    tester *first = s->testers;
    if (!sm_is_stream(s->output) && !first->failed)
        first->failed = !sm_write_replayed(&s->input, steps, module, s->output, &first->error);
    if (sm_now() - s->last_progress < 1)
        return;
    s->last_progress = sm_now();
    sm_warn(sm_print_progress, "entries: %u  instructions: %u", steps->count,
            sm_count_instructions(module));
}

static void prepare_testers(sm_invocation *call, shrinker *s, const char *scratch)
{
    s->testers = sm_arena_new(&call->arena, tester, s->jobs);
    for (uint32_t job = 0; job < s->jobs; job++) {
        tester *t = &s->testers[job];
        t->candidate = sm_arena_format(&call->arena, "%s/candidate-%u.spv", scratch, job);
        t->argv = sm_arena_new(&call->arena, const char *, call->test.count + 2);
        memcpy((void *)t->argv, (const void *)call->test.items, call->test.count * sizeof *t->argv);
        t->argv[call->test.count] = t->candidate;
    }
}

static bool explain_boring_start(sm_invocation *call, const shrinker *s)
{
    const sm_outcome *outcome = &s->testers->outcome;
    const char *ending =
        outcome->ending == SM_TIMED_OUT ? "ran past --timeout"
        : outcome->ending == SM_STOPPED
            ? "was interrupted"
            : sm_arena_format(&call->arena,
                              outcome->ending == SM_EXITED ? "exited with status %d"
                                                           : "died of signal %d",
                              outcome->status);
    fputs(sm_text_string(&outcome->output), stderr);
    return sm_fail_input(&call->error, "%s: the whole sequence is not interesting: the test %s",
                         call->operands.items[1], ending);
}

static bool shrink(sm_invocation *call, shrinker *s, sm_words *module)
{
    sm_steps *steps = &s->input.steps;
    const sm_shader *shader = &s->input.shader;
    sm_shrink_result result = sm_shrink(
        &shader->state, steps, module,
        &(sm_shrink_options){run_test, save_progress, s, (uint32_t)s->jobs, shader->environment});
    for (uint32_t job = 0; job < s->jobs; job++) {
        if (s->testers[job].failed) {
            call->error = s->testers[job].error;
            return false;
        }
    }
    if (result.start != SM_INTERESTING)
        return explain_boring_start(call, s);
    if (!sm_write_replayed(&s->input, steps, module, s->output, &call->error))
        return false;

    uint32_t unsound = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        unsound += steps->items[i].may_be_unsound;
    if (unsound)
        sm_warn(sm_print_warnings, "%u of the remaining entries are unsound; replay names them",
                unsound);
    fprintf(sm_results_stream(s->output),
            "entries: %u of %u  instructions: %u, against the input's %u  tests: %u\n",
            steps->count, s->input.sequence.count, sm_count_instructions(module),
            sm_count_instructions(&shader->words), result.tests);
    return result.finished ||
           sm_fail_input(&call->error, "interrupted; %s holds the best so far", s->output);
}

/* The sequence's fresh ids may lie far above the input's. */
static sm_id bound_of_variant(sm_replay_input *input)
{
    sm_state state = {0};
    sm_error unused;
    sm_state_copy(&state, &input->shader.state);
    sm_replay(&state, &input->steps, UINT32_MAX, (sm_inspector){0}, &unused);
    sm_id bound = state.module.bound;
    sm_state_free(&state);
    return bound;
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
    shrinker s = {.jobs = 1, .limits.seconds = 60, .last_progress = sm_now()};
    const sm_option options[] = {
        {"--output", "-o", "OUT", "the smaller variant; its sequence goes beside it",
         .text = &s.output, .required = true},
        {"--jobs", "-j", "N", "tests at once (1); the result is the same", .number = &s.jobs,
         .least = 1, .most = SM_MAX_JOBS},
        {"--timeout", NULL, "S", "a test that takes longer is not interesting (60s)",
         .seconds = &s.limits.seconds},
        {0},
    };
    const char *scratch = NULL;
    bool ok = sm_parse_options(call, options) && check_paths(call, s.output) &&
              sm_load_replay_input(call, true, &s.input) &&
              (scratch = sm_make_scratch_directory(&call->arena, &call->error));
    if (ok) {
        sm_words module = {0};
        if (s.jobs > 1)
            s.jobs = sm_affordable_jobs(s.jobs, bound_of_variant(&s.input));
        s.limits.stop = sm_prepare_for_children();
        prepare_testers(call, &s, scratch);
        ok = shrink(call, &s, &module);
        for (uint32_t job = 0; job < s.jobs; job++)
            sm_vector_free(&s.testers[job].outcome.output);
        sm_vector_free(&module);
        sm_remove_tree(scratch);
    }
    sm_replay_input_free(&s.input);
    return ok;
}

const sm_command sm_shrink_command = {
    .name = "shrink",
    .usage = "shrink IN SEQ -o OUT [OPTION...] -- TEST [ARG...]",
    .summary = "Drops entries from a sequence while TEST, given the variant's path, exits 0",
    .run = run,
    .validates = true,
    .fewest_operands = 2,
    .most_operands = 2,
    .takes_test = true,
};
