#include "cli/tester.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

struct sm_test_job {
    const char **argv; /* the test's words, then the candidate's path */
    const char *folder, *candidate;
    const char *environment[2];
    sm_outcome outcome;
    sm_error error;
    bool failed;
    double seconds;
};

static sm_interest run_test(void *context, uint32_t number, const sm_words *module)
{
    sm_tester *tester = context;
    sm_test_job *job = &tester->jobs[number];
    if (tester->failed || sm_is_stopped(tester->limits))
        return SM_GIVE_UP;
    job->failed = !sm_make_directories(job->folder, &job->error) ||
                  !sm_write_file(job->candidate, module->items,
                                 module->count * sizeof *module->items, &job->error);
    double start = sm_now();
    job->failed = job->failed || !sm_run_command(job->argv, job->environment, tester->limits,
                                                 &job->outcome, &job->error);
    job->seconds += sm_now() - start;
    sm_remove_tree(job->folder);
    if (job->failed || job->outcome.ending == SM_STOPPED)
        return SM_GIVE_UP;
    tester->tests++;
    tester->timeouts += job->outcome.ending == SM_TIMED_OUT;
    return sm_succeeded(&job->outcome) ? SM_INTERESTING : SM_BORING;
}

bool sm_start_tester(sm_tester *tester, sm_invocation *call, sm_test *test)
{
    tester->call = call;
    tester->limits.stop = sm_prepare_for_children();
    tester->start = tester->last_progress = sm_now();
    tester->limits.guard = &tester->guard;
    if (!sm_start_guard(&tester->guard, &call->arena, &call->error))
        return false;
    tester->jobs = sm_arena_new(&call->arena, sm_test_job, tester->job_count);
    for (uint32_t number = 0; number < tester->job_count; number++) {
        sm_test_job *job = &tester->jobs[number];
        job->folder = sm_arena_format(&call->arena, "%s/%u", tester->guard.scratch, number);
        job->candidate = sm_arena_format(&call->arena, "%s/candidate.spv", job->folder);
        job->environment[0] = sm_arena_format(&call->arena, "TMPDIR=%s", job->folder);
        job->argv = sm_arena_new(&call->arena, const char *, call->test.count + 2);
        memcpy((void *)job->argv, (const void *)call->test.items,
               call->test.count * sizeof *job->argv);
        job->argv[call->test.count] = job->candidate;
    }
    *test = (sm_test){run_test, tester, (uint32_t)tester->job_count};
    return true;
}

void sm_tester_free(sm_tester *tester)
{
    for (uint32_t number = 0; tester->jobs && number < tester->job_count; number++)
        sm_vector_free(&tester->jobs[number].outcome.output);
    sm_end_guard(&tester->guard);
}

void sm_show_progress(sm_tester *tester, const char *format, ...)
{
    bool is_terminal = isatty(STDERR_FILENO);
    if (!is_terminal && sm_now() - tester->last_progress < 1)
        return;
    tester->last_progress = sm_now();
    tester->shows_progress = is_terminal;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "  tests: %u%s", tester->tests, is_terminal ? "\033[K\r" : "\n");
}

static const char *describe_ending(sm_arena *arena, const sm_outcome *outcome)
{
    if (outcome->ending == SM_TIMED_OUT)
        return "ran past --timeout";
    return sm_arena_format(
        arena, outcome->ending == SM_EXITED ? "exited with status %d" : "died of signal %d",
        outcome->status);
}

bool sm_check_search(sm_tester *tester, sm_search_result result, const char *what)
{
    sm_invocation *call = tester->call;
    if (tester->shows_progress)
        fputs("\033[K", stderr);
    for (uint32_t number = 0; number < tester->job_count; number++) {
        if (tester->jobs[number].failed) {
            call->error = tester->jobs[number].error;
            return false;
        }
    }
    if (tester->failed || result.start == SM_INTERESTING)
        return !tester->failed;
    if (result.start == SM_GIVE_UP)
        return sm_fail_input(&call->error, "interrupted");
    fputs(sm_text_string(&tester->jobs->outcome.output), stderr);
    return sm_fail_input(&call->error, "%s is not interesting: the test %s", what,
                         describe_ending(&call->arena, &tester->jobs->outcome));
}

bool sm_print_effort(const sm_tester *tester, sm_search_result result, const char *output)
{
    fprintf(sm_results_stream(output), "  tests: %u\n", result.tests);
    if (tester->timeouts)
        sm_warn(tester->call->warnings, "%u tests ran past --timeout", tester->timeouts);
    double seconds = sm_now() - tester->start;
    sm_warn(sm_print_progress, "took %.3f s, %.3f s of it in the test", seconds,
            tester->jobs->seconds);
    return result.finished ||
           sm_fail_input(&tester->call->error, "interrupted; %s holds the best so far", output);
}
