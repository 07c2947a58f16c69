/* Cleans up after a process that may be killed outright: a small process of its own waits for that
 * one to end, and then ends the commands that were running and removes their scratch folder. */
#ifndef SM_PROCESS_GUARD_H
#define SM_PROCESS_GUARD_H

#include <stdatomic.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/error.h"

/* A zeroed one may be ended. */
typedef struct {
    const char *scratch; /* a private folder under $TMPDIR */
    pid_t process;
    int lifeline;
    atomic_int *groups; /* shared with that process; 0 where a slot is free */
} sm_guard_process;

/* Call it before there are threads, or any lock that must go with this process. */
bool sm_start_guard(sm_guard_process *guard, sm_arena *arena, sm_error *error);
void sm_end_guard(sm_guard_process *guard);

/* Puts `group` in the place of `old`; either may be 0. Threads may call it. */
void sm_guard_group(const sm_guard_process *guard, pid_t old, pid_t group);

#endif
