#include "process/command.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum {
    KEPT_OUTPUT = 64 * 1024,
    WATCH_INTERVAL_MS = 50,
    DEEPEST_DESCENDANT = 8,
};

static int spawn(const char *const *argv, int output, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int failure = posix_spawnp(child, argv[0], &files, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* An error comes first and a crash message last, so the middle of a flood is what goes. */
static ssize_t collect_output(int descriptor, sm_text *output)
{
    char buffer[8192];
    ssize_t got = read(descriptor, buffer, sizeof buffer);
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

/* Leaves the child to be reaped, so that its process group's id cannot yet be reused. */
static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static sm_ending watch(pid_t child, int output, sm_limits limits, sm_text *text)
{
    double start = sm_now(), memory_checked = start;
    struct pollfd pipe_end = {.fd = output, .events = POLLIN};
    /* The pipe closes a moment before the process can be waited for, so then poll briskly. */
    struct timespec pause = {0, 20000};
    while (!has_ended(child)) {
        double now = sm_now();
        if (limits.stop && atomic_load(limits.stop))
            return SM_STOPPED;
        if (limits.seconds > 0 && now - start > limits.seconds)
            return SM_TIMED_OUT;
        if (limits.resident_mib && now - memory_checked > WATCH_INTERVAL_MS * 1e-3) {
            if (resident_pages(child, 0) * (unsigned long)getpagesize() >> 20 > limits.resident_mib)
                return SM_OUT_OF_MEMORY;
            memory_checked = now;
        }
        if (pipe_end.fd < 0) {
            nanosleep(&pause, NULL);
            pause.tv_nsec = SM_MIN(2 * pause.tv_nsec, 2000000);
        } else if (poll(&pipe_end, 1, WATCH_INTERVAL_MS) > 0 && collect_output(output, text) == 0) {
            pipe_end.fd = -1;
        }
    }
    return SM_EXITED;
}

bool sm_run_command(const char *const *argv, sm_limits limits, sm_outcome *outcome, sm_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sm_fail_system(error, "cannot run %s", argv[0]);
    pid_t child;
    int failure = spawn(argv, ends[1], &child);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        return sm_fail_system(error, "cannot run %s", argv[0]);
    }

    outcome->output.count = 0;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    outcome->ending = watch(child, ends[0], limits, &outcome->output);
    kill(-child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    /* Bounded, since a process that left the group could keep the pipe full. */
    for (int i = 0; i < 16 && collect_output(ends[0], &outcome->output) > 0; i++)
        continue;
    close(ends[0]);

    if (outcome->ending == SM_EXITED && WIFSIGNALED(status))
        outcome->ending = SM_SIGNALLED;
    outcome->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

static char *absolute_if_runnable(sm_arena *arena, const char *path)
{
    char directory[PATH_MAX];
    if (access(path, X_OK) != 0 || sm_is_directory(path))
        return NULL;
    if (path[0] == '/')
        return sm_arena_format(arena, "%s", path);
    if (!getcwd(directory, sizeof directory))
        return NULL;
    return sm_arena_format(arena, "%s/%s", directory, path);
}

char *sm_find_program(sm_arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return absolute_if_runnable(arena, name);
    for (const char *rest = getenv("PATH"); rest && *rest;) {
        int length = (int)strcspn(rest, ":");
        char *found = absolute_if_runnable(
            arena, length ? sm_arena_format(arena, "%.*s/%s", length, rest, name) : name);
        if (found)
            return found;
        rest += length + (rest[length] == ':');
    }
    return NULL;
}

char *sm_make_scratch_directory(sm_arena *arena, sm_error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *path = sm_arena_format(arena, "%s/spvmorph-XXXXXX", parent);
    if (mkdtemp(path))
        return path;
    sm_error_set_errno(error, "%s: cannot make a scratch folder", parent);
    return NULL;
}
