/* A long-running child that answers requests, so that costly set-up is paid once and crashes are
 * contained. Requests have a socket of their own, which nothing that the child prints can spoil. */
#ifndef SM_PROCESS_WORKER_H
#define SM_PROCESS_WORKER_H

#include "process/child.h"

/* A zeroed one is not running. One thread at a time may use it. */
typedef struct {
    sm_child child;
    int socket;
} sm_worker;

/* The command must call sm_serve_requests. `environment` has further NAME=VALUE; it ends with NULL,
 * or is. */
bool sm_start_worker(sm_worker *worker, const char *const *argv, const char *const *environment,
                     sm_error *error);
/* Also notices one that has died while idle, for which no request is to blame. */
bool sm_worker_is_running(sm_worker *worker);
void sm_stop_worker(sm_worker *worker);
/* After a fork, in the child: the worker is the parent's, and goes on serving that. */
void sm_disown_worker(sm_worker *worker);

/* Without a reply it is false, the worker is gone, and the outcome says why. Either way the outcome
 * has what was printed meanwhile. */
bool sm_ask_worker(sm_worker *worker, const sm_bytes *request, sm_limits limits, sm_bytes *reply,
                   sm_outcome *outcome);

/* `reply` starts empty. */
typedef void sm_responder(void *context, const sm_bytes *request, sm_bytes *reply);

/* The life of a worker, which is killed once its parent is gone, even in the middle of an answer.
 * Fails if this process was not started as one. */
bool sm_serve_requests(sm_responder *answer, void *context, sm_error *error);

#endif
