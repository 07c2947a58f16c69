/* Runs the user's test on candidates, for `shrink` and `reduce`. */
#ifndef SM_CLI_TESTER_H
#define SM_CLI_TESTER_H

#include "cli/cli.h"
#include "process/command.h"
#include "process/parallel.h"
#include "reduce/search.h"

typedef struct sm_test_job sm_test_job;

/* Start with SM_NEW_TESTER. A command that needs more in its callbacks puts this first in a struct
 * of its own. */
typedef struct {
    uint64_t job_count;
    sm_limits limits;

    sm_invocation *call;
    sm_guard_process guard;
    sm_test_job *jobs;
    atomic_uint tests, timeouts;
    atomic_bool failed;
    bool shows_progress;
    double start, last_progress;
} sm_tester;

#define SM_NEW_TESTER                        \
    {                                        \
        .job_count = 1, .limits.seconds = 60 \
    }

/* clang-format off */
#define SM_TESTER_OPTIONS(t)                                                                       \
    {"--jobs", "-j", "N", "tests at once (1); the result is the same", .number = &(t)->job_count,  \
     .least = 1, .most = SM_MAX_JOBS},                                                             \
    {"--timeout", NULL, "S", "a test that takes longer is not interesting (60s)",                  \
     .seconds = &(t)->limits.seconds}
/* clang-format on */

/* Free the tester after, even if this fails. */
bool sm_start_tester(sm_tester *tester, sm_invocation *call, sm_test *test);
void sm_tester_free(sm_tester *tester);

/* Ends the search, with the error that is in the invocation. */
static inline void sm_fail_tester(sm_tester *tester)
{
    tester->failed = true;
}

/* Adds the number of tests. A terminal gets one line that changes, others one a second. */
void sm_show_progress(sm_tester *tester, const char *format, ...) SM_PRINTF(2, 3);

/* False if the test could not be run, or `what` was not interesting to begin with. */
bool sm_check_search(sm_tester *tester, sm_search_result result, const char *what);

/* Ends the caller's line of results. False if the search was interrupted. */
bool sm_print_effort(const sm_tester *tester, sm_search_result result, const char *output);

#endif
