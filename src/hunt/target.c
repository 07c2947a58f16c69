#include "hunt/target.h"

#include <limits.h>
#include <string.h>

#include "base/file.h"

static const struct {
    const char *name, *package, *checker, *checker_package;
} types[SM_TARGET_TYPE_COUNT] = {
    [SM_SPIRV_OPT] = {"spirv-opt", "spirv-tools", "spirv-val", "spirv-tools"},
    [SM_SPIRV_CROSS] = {"spirv-cross", "spirv-cross", "glslangValidator", "glslang-tools"},
    [SM_VULKAN] = {.name = "vulkan"},
    [SM_VULKAN_COMPILE] = {.name = "vulkan-compile"},
    [SM_COMMAND] = {.name = "cmd"},
};

const char *sm_target_type_name(sm_target_type type)
{
    return types[type].name;
}

bool sm_split_words(const char *text, sm_arena *arena, sm_word_list *words, sm_error *error)
{
    static const char blanks[] = " \t\r\n";
    char *out = sm_arena_allocate(arena, strlen(text) + 1), quote = 0;
    for (const char *at = text; *(at += strspn(at, blanks)); out++) {
        sm_list_push(arena, words, out);
        for (; *at && (quote || !strchr(blanks, *at)); at++) {
            if (quote ? *at == quote : *at == '\'' || *at == '"')
                quote = (char)(quote ? 0 : *at);
            else if (*at == '\\' && at[1] && quote != '\'')
                *out++ = *++at;
            else
                *out++ = *at;
        }
    }
    return !quote || sm_fail_usage(error, "a quote is not closed in '%s'", text);
}

static bool parse_command(sm_target *target, const char *text, sm_arena *arena, sm_error *error)
{
    sm_word_list words = {0};
    if (!sm_split_words(text, arena, &words, error))
        return false;
    for (uint32_t i = 0; i < target->arguments.count; i++)
        sm_list_push(arena, &words, target->arguments.items[i]);
    bool takes_module = false;
    for (uint32_t i = 1; i < words.count; i++)
        takes_module |= strstr(words.items[i], "{in}") != NULL;
    if (!takes_module)
        return sm_fail_usage(error, "cmd=%s: it needs a program, and {in} among its arguments",
                             text);
    target->program = words.items[0];
    target->arguments = (sm_word_list){words.items + 1, words.count - 1, words.count - 1};
    return true;
}

bool sm_parse_target(sm_target *target, const char *spec, sm_arena *arena, sm_error *error)
{
    size_t length = strcspn(spec, "=");
    const char *rest = spec[length] ? sm_arena_format(arena, "%s", spec + length + 1) : NULL;
    if (!target->name)
        target->name = sm_arena_format(arena, "%s", spec);
    for (target->type = 0; target->type < SM_TARGET_TYPE_COUNT; target->type++) {
        const char *name = types[target->type].name;
        if (strlen(name) != length || strncmp(spec, name, length) != 0 || (rest && !*rest))
            continue;
        target->program = rest;
        return target->type != SM_COMMAND || parse_command(target, rest ? rest : "", arena, error);
    }
    return sm_fail_usage(error,
                         "unknown target '%s'; use spirv-opt[=PATH], spirv-cross[=PATH], "
                         "vulkan[=ICD.json], vulkan-compile[=ICD.json] or cmd=WORDS",
                         spec);
}

/* So that a finding's script runs from any folder. */
static const char *absolute_if_file(sm_arena *arena, const char *word)
{
    char path[PATH_MAX];
    bool is_relative_file = *word != '/' && sm_file_exists(word) && !sm_is_directory(word);
    return is_relative_file && realpath(word, path) ? sm_arena_format(arena, "%s", path) : word;
}

/* One that lies beside the compiler is of the same release, so it comes first. */
static const char *find_checker(const sm_target *target, const char *name, sm_arena *arena)
{
    int folder = (int)(sm_base_name(target->program) - target->program);
    const char *beside =
        sm_find_program(arena, sm_arena_format(arena, "%.*s%s", folder, target->program, name));
    return beside ? beside : sm_find_program(arena, name);
}

bool sm_locate_target(sm_target *target, sm_arena *arena, sm_error *error)
{
    const char *tool = types[target->type].name, *checker = types[target->type].checker;
    if (sm_is_driver(target)) {
        if (!target->program)
            return true;
        target->program = absolute_if_file(arena, target->program);
        return sm_file_exists(target->program) ||
               sm_fail(error, SM_ERROR_SYSTEM, "%s: no such driver file", target->program);
    }
    const char *program = target->program ? target->program : tool;
    if (!(target->program = sm_find_program(arena, program)))
        return checker ? sm_fail(error, SM_ERROR_SYSTEM,
                                 "%s: no such program (Debian has %s in the package %s)", program,
                                 tool, types[target->type].package)
                       : sm_fail(error, SM_ERROR_SYSTEM, "%s: no such program", program);
    for (uint32_t i = 0; !checker && i < target->arguments.count; i++)
        target->arguments.items[i] = absolute_if_file(arena, target->arguments.items[i]);
    return !checker || (target->checker = find_checker(target, checker, arena)) ||
           sm_fail(error, SM_ERROR_SYSTEM,
                   "%s: no such program, and it checks what %s writes (Debian has it in the "
                   "package %s)",
                   checker, tool, types[target->type].checker_package);
}
