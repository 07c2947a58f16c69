#include "process/command.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "process/child.h"

bool sm_run_command(const char *const *argv, const char *const *environment, sm_limits limits,
                    sm_outcome *outcome, sm_error *error)
{
    sm_child child;
    if (!sm_start_child(&child, argv, environment, -1, error))
        return false;
    outcome->output.count = 0;
    sm_watch watch = sm_start_watch(limits);
    pid_t group = child.process;
    if (limits.guard)
        sm_guard_group(limits.guard, 0, group);
    sm_end_child(&child, sm_await_child(&child, &watch, &outcome->output), outcome);
    if (limits.guard)
        sm_guard_group(limits.guard, group, 0);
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
