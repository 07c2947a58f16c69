/* What commands and workers share: a process in a group of its own, its output and its limits. */
#ifndef SM_PROCESS_CHILD_H
#define SM_PROCESS_CHILD_H

#include <sys/types.h>

#include "process/command.h"

enum {
    SM_CHANNEL = 3, /* the descriptor under which a child finds its channel */
    SM_WATCH_INTERVAL_MS = 50,
};

typedef struct {
    pid_t process; /* 0 if there is none */
    int output;
} sm_child;

/* `environment` is as for sm_run_command. `channel` is a descriptor to hand down, or -1. */
bool sm_start_child(sm_child *child, const char *const *argv, const char *const *environment,
                    int channel, sm_error *error);
bool sm_child_has_ended(const sm_child *child);

/* Reads once, without waiting, and gives what `read` does. */
ssize_t sm_collect_output(const sm_child *child, sm_text *output);
void sm_drain_output(const sm_child *child, sm_text *output);

typedef struct {
    sm_limits limits;
    double start, memory_checked;
} sm_watch;

sm_watch sm_start_watch(sm_limits limits);
/* SM_EXITED if none has been. */
sm_ending sm_limit_passed(sm_watch *watch, const sm_child *child);
/* Until it ends or passes a limit. */
sm_ending sm_await_child(const sm_child *child, sm_watch *watch, sm_text *output);

/* Its group and its descendants, of which `timeout`, say, makes a group of its own. */
void sm_kill_family(pid_t process);
/* Kills what is left of its group, and completes the outcome. */
void sm_end_child(sm_child *child, sm_ending ending, sm_outcome *outcome);

#endif
