#include "hunt/stack.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"

enum {
    FRAMES = 2
};

/* Starting the program through `env` lets gdb follow a script that ends in `exec`. */
const char *const sm_debugger_arguments[] = {"gdb",
                                             "--batch",
                                             "--nx",
                                             "-iex",
                                             "set debuginfod enabled off",
                                             "-ex",
                                             "set print frame-info location-and-address",
                                             "-ex",
                                             "set print frame-arguments none",
                                             "-ex",
                                             "set width 0",
                                             "-ex",
                                             "run",
                                             "-ex",
                                             "echo \\nStack:\\n",
                                             "-ex",
                                             "backtrace 24",
                                             "-ex",
                                             "info proc mappings",
                                             "--args",
                                             "env",
                                             NULL};

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

typedef struct {
    const char *path;
    int length;
    uint64_t base;
} mapping;

/* A mapping's line starts with its two ends, and may end with the path of its file. */
static mapping module_at(const char *lines, uint64_t address)
{
    mapping last = {0};
    for (const char *line = lines; *line; line = next_line(line)) {
        char *rest;
        const char *start = line + strspn(line, " ");
        if (!sm_starts_with(start, "0x"))
            continue;
        uint64_t low = strtoull(start, &rest, 16), high = strtoull(rest, &rest, 16);
        const char *path = rest + strcspn(rest, "/\n");
        mapping here = {*path == '/' ? path : NULL, (int)strcspn(path, "\n"), low};
        if (!here.path || here.length != last.length || !last.path ||
            strncmp(path, last.path, (size_t)here.length) != 0)
            last = here;
        if (low <= address && address < high)
            return last;
    }
    return (mapping){0};
}

static bool is_run_time(const char *name)
{
    static const char *const libraries[] = {"libc.so", "libc-",   "libstdc++",  "libc++",
                                            "libgcc",  "libm.so", "libpthread", "ld-linux",
                                            "libasan", "libubsan"};
    for (size_t i = 0; i < SM_COUNT_OF(libraries); i++)
        if (sm_starts_with(name, libraries[i]))
            return true;
    return false;
}

/* Without its parameters and template arguments. */
static void add_function(sm_text *text, const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    int depth = 0;
    for (const char *at = name; *at && *at != '\n'; at++) {
        while (sm_starts_with(at, anonymous))
            at += strlen(anonymous);
        if (!depth && (*at == '(' || sm_starts_with(at, " (")))
            return;
        depth += *at == '<';
        if (!depth && isprint((unsigned char)*at))
            sm_text_append(text, at, 1);
        depth -= *at == '>' && depth;
    }
}

bool sm_describe_stack(const char *output, sm_text *text)
{
    const char *stack = strstr(output, "\nStack:\n");
    uint32_t frames = 0;
    sm_arena arena = {0};
    for (const char *line = stack; line && *line && frames < FRAMES; line = next_line(line)) {
        const char *number = line + strspn(line, "#0123456789");
        char *rest;
        uint64_t address = strtoull(number, &rest, 16);
        if (*line != '#' || !sm_starts_with(rest, " in "))
            continue;
        mapping module = module_at(stack, address);
        const char *name =
            module.path ? sm_base_name(sm_arena_format(&arena, "%.*s", module.length, module.path))
                        : "";
        /* The templates of the C++ library end up in the program itself. */
        if (is_run_time(name) || sm_starts_with(rest, " in std::"))
            continue;
        sm_text_add(text, frames++ ? " < " : " in ");
        if (!sm_starts_with(rest, " in ??")) {
            add_function(text, rest + strlen(" in "));
        } else if (module.path) {
            sm_text_format(text, "%s+0x%" PRIx64, name, address - module.base);
        } else {
            /* Nothing can be trusted below code that was made at run time. */
            sm_text_add(text, "generated code");
            break;
        }
    }
    sm_arena_free(&arena);
    return frames;
}
