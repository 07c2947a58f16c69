#include "process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/list.h"

enum {
    KEPT_OUTPUT = 64 * 1024,
    DEEPEST_DESCENDANT = 8,
};

static bool is_overridden(const char *setting, const char *const *further)
{
    for (size_t name = strcspn(setting, "=") + 1; further && *further; further++)
        if (strncmp(setting, *further, name) == 0)
            return true;
    return false;
}

static char *const *extended_environment(sm_arena *arena, const char *const *further)
{
    SM_LIST(const char *) settings = {0};
    for (char **setting = environ; *setting; setting++)
        if (!is_overridden(*setting, further))
            sm_list_push(arena, &settings, *setting);
    for (; further && *further; further++)
        sm_list_push(arena, &settings, *further);
    sm_list_push(arena, &settings, NULL);
    return (char *const *)settings.items;
}

static int spawn(const char *const *argv, char *const *environment, int output, int channel,
                 pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    if (channel >= 0)
        posix_spawn_file_actions_adddup2(&files, channel, SM_CHANNEL);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int failure =
        posix_spawnp(child, argv[0], &files, &attributes, (char *const *)argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

bool sm_start_child(sm_child *child, const char *const *argv, const char *const *environment,
                    int channel, sm_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sm_fail_system(error, "cannot run %s", argv[0]);
    pid_t process;
    sm_arena arena = {0};
    int failure =
        spawn(argv, extended_environment(&arena, environment), ends[1], channel, &process);
    sm_arena_free(&arena);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        return sm_fail_system(error, "cannot run %s", argv[0]);
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *child = (sm_child){process, ends[0]};
    return true;
}

/* An error comes first and a crash message last, so the middle of a flood is what goes. */
ssize_t sm_collect_output(const sm_child *child, sm_text *output)
{
    char buffer[8192];
    ssize_t got = read(child->output, buffer, sizeof buffer);
    if (got > 0 && output->count > 3 * KEPT_OUTPUT) {
        memmove(output->items + KEPT_OUTPUT, output->items + output->count - KEPT_OUTPUT,
                KEPT_OUTPUT);
        output->count = 2 * KEPT_OUTPUT;
    }
    for (ssize_t i = 0; i < got; i++)
        if (buffer[i] == '\0')
            buffer[i] = '?';
    if (got > 0)
        sm_text_append(output, buffer, (size_t)got);
    return got;
}

/* Bounded, since some process could keep the pipe full. */
void sm_drain_output(const sm_child *child, sm_text *output)
{
    for (int i = 0; i < 16 && sm_collect_output(child, output) > 0; i++)
        continue;
}

static bool read_process_file(pid_t process, const char *name, char *line, int size)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", (int)process, (int)process, name);
    FILE *file = fopen(path, "re");
    bool ok = file && fgets(line, size, file);
    if (file)
        fclose(file);
    return ok;
}

/* With its descendants, since a compiler is often run through a wrapper script. */
static unsigned long resident_pages(pid_t process, int depth)
{
    char line[1024];
    const char *resident =
        read_process_file(process, "statm", line, sizeof line) ? strchr(line, ' ') : NULL;
    unsigned long pages = resident ? strtoul(resident, NULL, 10) : 0;
    if (depth == DEEPEST_DESCENDANT || !read_process_file(process, "children", line, sizeof line))
        return pages;
    char *rest = line;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        pages += resident_pages((pid_t)child, depth + 1);
    return pages;
}

static void kill_family(pid_t process, int depth)
{
    char line[1024] = "";
    if (depth < DEEPEST_DESCENDANT)
        read_process_file(process, "children", line, sizeof line);
    kill(process, SIGKILL);
    char *rest = line;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        kill_family((pid_t)child, depth + 1);
    kill(-process, SIGKILL);
}

void sm_kill_family(pid_t process)
{
    kill_family(process, 0);
}

sm_watch sm_start_watch(sm_limits limits)
{
    double now = sm_now();
    return (sm_watch){limits, now, now};
}

sm_ending sm_limit_passed(sm_watch *watch, const sm_child *child)
{
    sm_limits limits = watch->limits;
    double now = sm_now();
    if (sm_is_stopped(limits))
        return SM_STOPPED;
    if (limits.seconds > 0 && now - watch->start > limits.seconds)
        return SM_TIMED_OUT;
    if (!limits.resident_mib || now - watch->memory_checked <= SM_WATCH_INTERVAL_MS * 1e-3)
        return SM_EXITED;
    watch->memory_checked = now;
    unsigned long mib = resident_pages(child->process, 0) * (unsigned long)getpagesize() >> 20;
    return mib > limits.resident_mib ? SM_OUT_OF_MEMORY : SM_EXITED;
}

/* Leaves the child to be reaped, so that its process group's id cannot yet be reused. */
bool sm_child_has_ended(const sm_child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid;
}

sm_ending sm_await_child(const sm_child *child, sm_watch *watch, sm_text *output)
{
    struct pollfd pipe_end = {.fd = child->output, .events = POLLIN};
    /* The pipe closes a moment before the process can be waited for, so then poll briskly. */
    struct timespec pause = {0, 20000};
    while (!sm_child_has_ended(child)) {
        sm_ending passed = sm_limit_passed(watch, child);
        if (passed != SM_EXITED)
            return passed;
        if (pipe_end.fd < 0) {
            nanosleep(&pause, NULL);
            pause.tv_nsec = SM_MIN(2 * pause.tv_nsec, 2000000);
        } else if (poll(&pipe_end, 1, SM_WATCH_INTERVAL_MS) > 0 &&
                   sm_collect_output(child, output) == 0) {
            pipe_end.fd = -1;
        }
    }
    return SM_EXITED;
}

void sm_end_child(sm_child *child, sm_ending ending, sm_outcome *outcome)
{
    if (ending == SM_EXITED)
        kill(-child->process, SIGKILL);
    else
        sm_kill_family(child->process);
    int status = 0;
    while (waitpid(child->process, &status, 0) < 0 && errno == EINTR)
        continue;
    sm_drain_output(child, &outcome->output);
    close(child->output);
    *child = (sm_child){0};

    outcome->ending = ending == SM_EXITED && WIFSIGNALED(status) ? SM_SIGNALLED : ending;
    outcome->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}
