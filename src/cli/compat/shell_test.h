/* Testing as the users of spirv-fuzz and spirv-reduce know it: the test goes to the shell,
 * unquoted, with our streams and no time limit, and the candidates are numbered files that stay. */
#ifndef SM_CLI_COMPAT_SHELL_TEST_H
#define SM_CLI_COMPAT_SHELL_TEST_H

#include "cli/cli.h"
#include "reduce/search.h"

/* The test's words are the operands after the first. */
typedef struct {
    sm_invocation *call;
    const char *prefix;
    uint64_t step_limit;     /* the test of the starting case is no step */
    bool numbers_from_start; /* that test has a file of its own, not one shared with the first step
                              */
    uint64_t tests;
    bool failed; /* the error is in the invocation */
} sm_shell_test;

sm_test sm_test_in_shell(sm_shell_test *test);

/* What the `main` of both programs does. */
int sm_run_compat_program(const sm_command *command, int argc, char **argv);

#endif
