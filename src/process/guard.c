#include "process/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "process/child.h"
#include "process/parallel.h"

static const size_t table_size = SM_MAX_JOBS * sizeof(atomic_int);

static _Noreturn void keep_watch(const sm_guard_process *guard, int lifeline)
{
    /* Signals to the group that we came from, or to all of its name, must not reach us, nor may we
     * hold its pipes open. */
    prctl(PR_SET_NAME, "spv-guard");
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    char nothing;
    while (read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR)
        continue;
    for (size_t i = 0; i < SM_MAX_JOBS; i++)
        if (guard->groups[i])
            sm_kill_family(guard->groups[i]);
    sm_remove_tree(guard->scratch);
    _exit(0);
}

bool sm_start_guard(sm_guard_process *guard, sm_arena *arena, sm_error *error)
{
    int ends[2];
    *guard = (sm_guard_process){.scratch = sm_make_scratch_directory(arena, error)};
    if (!guard->scratch)
        return false;
    guard->groups =
        mmap(NULL, table_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (guard->groups == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0 || (guard->process = fork()) < 0)
        return sm_fail_system(error, "cannot start a process");
    if (!guard->process)
        keep_watch(guard, ends[0]);
    close(ends[0]);
    guard->lifeline = ends[1];
    return true;
}

void sm_end_guard(sm_guard_process *guard)
{
    if (guard->process > 0) {
        close(guard->lifeline);
        while (waitpid(guard->process, NULL, 0) < 0 && errno == EINTR)
            continue;
        munmap(guard->groups, table_size);
    }
    if (guard->scratch)
        sm_remove_tree(guard->scratch);
    *guard = (sm_guard_process){0};
}

void sm_guard_group(const sm_guard_process *guard, pid_t old, pid_t group)
{
    for (size_t i = 0; i < SM_MAX_JOBS; i++)
        if (atomic_compare_exchange_strong(&guard->groups[i], &(int){old}, group))
            return;
}
