/* Runs another program, with limits, and collects what it prints. */
#ifndef SM_PROCESS_COMMAND_H
#define SM_PROCESS_COMMAND_H

#include <stdatomic.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"
#include "process/guard.h"

typedef struct {
    double seconds;          /* 0: no limit */
    uint32_t resident_mib;   /* 0: no limit. An address-space limit would kill sanitizer builds. */
    const atomic_bool *stop; /* may be NULL; once set, the command is ended */
    const sm_guard_process *guard; /* may be NULL; ends the command if we are killed */
} sm_limits;

static inline bool sm_is_stopped(sm_limits limits)
{
    return limits.stop && atomic_load(limits.stop);
}

typedef enum {
    SM_EXITED,
    SM_SIGNALLED,
    SM_TIMED_OUT,
    SM_OUT_OF_MEMORY,
    SM_STOPPED,
} sm_ending;

typedef struct {
    sm_ending ending;
    int status;     /* the exit status or the signal */
    sm_text output; /* the start and end of stdout and stderr together; reused by the next run */
} sm_outcome;

/* `argv` ends with NULL and is never given to a shell. `environment` has further NAME=VALUE; it
 * ends with NULL, or is. The command gets a process group of its own, and whatever is left of that
 * is killed. False only if it could not be started. */
bool sm_run_command(const char *const *argv, const char *const *environment, sm_limits limits,
                    sm_outcome *outcome, sm_error *error);

static inline bool sm_succeeded(const sm_outcome *outcome)
{
    return outcome->ending == SM_EXITED && outcome->status == 0;
}

/* The absolute path of the program that `name` would run, or NULL. */
char *sm_find_program(sm_arena *arena, const char *name);

/* Makes a private folder under $TMPDIR, for the caller to remove with sm_remove_tree. */
char *sm_make_scratch_directory(sm_arena *arena, sm_error *error);

#endif
