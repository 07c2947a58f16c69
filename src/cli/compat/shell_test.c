#include "cli/compat/shell_test.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/file.h"

static sm_interest run_test(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    sm_shell_test *t = context;
    sm_invocation *call = t->call;
    if (t->failed || t->tests > t->step_limit)
        return SM_GIVE_UP;
    const char *path = sm_arena_format(&call->arena, "%s%04" PRIu64 ".spv", t->prefix,
                                       t->tests - (t->tests && !t->numbers_from_start));
    t->tests++;
    t->failed =
        !sm_write_file(path, module->items, module->count * sizeof *module->items, &call->error);
    if (t->failed)
        return SM_GIVE_UP;

    sm_text line = {0};
    for (uint32_t i = 1; i < call->operands.count; i++)
        sm_text_format(&line, "%s ", call->operands.items[i]);
    sm_text_add(&line, path);
    fflush(stdout);
    int status = system(line.items);
    sm_vector_free(&line);
    /* While the shell runs, Ctrl-C reaches only the shell. */
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
        raise(SIGINT);
    return status == 0 ? SM_INTERESTING : SM_BORING;
}

sm_test sm_test_in_shell(sm_shell_test *test)
{
    return (sm_test){run_test, test, 1};
}

int sm_run_compat_program(const sm_command *command, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--version") == 0) {
            sm_print_version(stderr);
            return 0;
        }
    }
    return sm_run_program(command, argc - 1, argv + 1) != SM_EXIT_DONE;
}
