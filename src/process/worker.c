#include "process/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool sm_start_worker(sm_worker *worker, const char *const *argv, const char *const *environment,
                     sm_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sm_fail_system(error, "cannot run %s", argv[0]);
    bool ok = sm_start_child(&worker->child, argv, environment, ends[1], error);
    close(ends[1]);
    if (ok)
        worker->socket = ends[0];
    else
        close(ends[0]);
    return ok;
}

void sm_stop_worker(sm_worker *worker)
{
    if (!worker->child.process)
        return;
    sm_outcome unheeded = {0};
    sm_end_child(&worker->child, SM_STOPPED, &unheeded);
    sm_vector_free(&unheeded.output);
    close(worker->socket);
}

void sm_disown_worker(sm_worker *worker)
{
    if (worker->child.process) {
        close(worker->child.output);
        close(worker->socket);
    }
    *worker = (sm_worker){0};
}

bool sm_worker_is_running(sm_worker *worker)
{
    if (worker->child.process && sm_child_has_ended(&worker->child))
        sm_stop_worker(worker);
    return worker->child.process;
}

/* One end of the socket. The parent's has a child to watch while it waits. */
typedef struct {
    int socket;
    const sm_child *child;
    sm_watch watch;
    sm_text *output;
    sm_ending passed;
} channel;

static bool await_socket(channel *c, short event)
{
    struct pollfd ends[] = {{.fd = c->socket, .events = event},
                            {.fd = c->child->output, .events = POLLIN}};
    for (;;) {
        c->passed = sm_limit_passed(&c->watch, c->child);
        if (c->passed != SM_EXITED)
            return false;
        /* Its own children may hold the socket open after it has died. */
        bool ended = sm_child_has_ended(c->child);
        if (poll(ends, SM_COUNT_OF(ends), SM_WATCH_INTERVAL_MS) < 0)
            continue;
        if (ends[1].revents && sm_collect_output(c->child, c->output) == 0)
            ends[1].fd = -1;
        if (ends[0].revents || ended)
            return ends[0].revents;
    }
}

static bool transfer(channel *c, short direction, void *data, size_t size)
{
    int flags = MSG_NOSIGNAL | (c->child ? MSG_DONTWAIT : 0);
    for (size_t done = 0; done < size;) {
        if (c->child && !await_socket(c, direction))
            return false;
        char *rest = (char *)data + done;
        ssize_t moved = direction == POLLOUT ? send(c->socket, rest, size - done, flags)
                                             : recv(c->socket, rest, size - done, flags);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0 || (errno != EINTR && errno != EAGAIN))
            return false;
    }
    return true;
}

static bool send_message(channel *c, const sm_bytes *message)
{
    uint32_t size = message->count;
    return transfer(c, POLLOUT, &size, sizeof size) && transfer(c, POLLOUT, message->items, size);
}

static bool receive_message(channel *c, sm_bytes *message)
{
    const uint32_t piece = 1 << 20; /* so that a damaged size alone claims no memory */
    uint32_t size;
    message->count = 0;
    if (!transfer(c, POLLIN, &size, sizeof size))
        return false;
    while (message->count < size) {
        uint32_t start = message->count, added = SM_MIN(size - start, piece);
        sm_vector_append(message, NULL, added);
        if (!transfer(c, POLLIN, message->items + start, added))
            return false;
    }
    return true;
}

bool sm_ask_worker(sm_worker *worker, const sm_bytes *request, sm_limits limits, sm_bytes *reply,
                   sm_outcome *outcome)
{
    *outcome = (sm_outcome){.output = {outcome->output.items, 0, outcome->output.capacity}};
    channel c = {worker->socket, &worker->child, sm_start_watch(limits), &outcome->output,
                 SM_EXITED};
    if (send_message(&c, request) && receive_message(&c, reply)) {
        sm_drain_output(&worker->child, &outcome->output);
        return true;
    }
    if (c.passed == SM_EXITED)
        c.passed = sm_await_child(&worker->child, &c.watch, &outcome->output);
    sm_end_child(&worker->child, c.passed, outcome);
    close(worker->socket);
    return false;
}

/* PR_SET_PDEATHSIG would not do: it fires when the thread that started us ends. */
static void *die_with_parent(void *unused)
{
    struct pollfd end = {.fd = SM_CHANNEL, .events = POLLRDHUP};
    while (poll(&end, 1, -1) <= 0)
        continue;
    kill(-getpid(), SIGKILL);
    return unused;
}

bool sm_serve_requests(sm_responder *answer, void *context, sm_error *error)
{
    int domain;
    socklen_t size = sizeof domain;
    if (getsockopt(SM_CHANNEL, SOL_SOCKET, SO_DOMAIN, &domain, &size) != 0 || domain != AF_UNIX ||
        getpgrp() != getpid())
        return sm_fail_usage(error, "a worker is not to be started by hand");
    fcntl(SM_CHANNEL, F_SETFD, FD_CLOEXEC);
    pthread_t watcher;
    errno = pthread_create(&watcher, NULL, die_with_parent, NULL);
    if (errno)
        return sm_fail_system(error, "cannot start a thread");
    pthread_detach(watcher);

    channel c = {.socket = SM_CHANNEL};
    sm_bytes request = {0}, reply = {0};
    while (receive_message(&c, &request)) {
        reply.count = 0;
        answer(context, &request, &reply);
        fflush(NULL);
        if (!send_message(&c, &reply))
            break;
    }
    sm_vector_free(&request);
    sm_vector_free(&reply);
    return true;
}
