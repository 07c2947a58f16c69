/* issue.md: a bug report, ready to paste. */
#include <string.h>

#include "base/file.h"
#include "hunt/finding.h"
#include "hunt/html.h"
#include "ir/binary.h"

enum {
    MOST_LOG_LINES = 40,
    MOST_MODULE_LINES = 300,
    MOST_LINE_SIZE = 500,
};

static const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + strspn(text, "\r\n");
}

/* Indented, since no text can break out of that as it can out of a fence. An error comes first and
 * a crash message last, so the middle of a long text is what goes. */
static void add_block(sm_text *issue, const char *text, uint32_t most_lines)
{
    uint32_t count = 0, half = most_lines / 2;
    for (const char *line = text; *line; line = next_line(line))
        count++;
    sm_text_add(issue, "\n");
    for (uint32_t i = 0; i < count; i++, text = next_line(text)) {
        if (i < half || count - i <= half) {
            sm_text_add(issue, "    ");
            sm_append_legibly(issue, text, SM_MIN(strcspn(text, "\r\n"), MOST_LINE_SIZE));
            sm_text_add(issue, "\n");
        } else if (i == half) {
            sm_text_add(issue, "    [more is in the attached files]\n");
        }
    }
    sm_text_add(issue, "\n");
}

static void add_literal(sm_text *issue, const char *text)
{
    for (; *text; text++)
        sm_text_format(issue, "%s%c", strchr("\\`*_[]<>&#~|!@$", *text) ? "\\" : "",
                       (unsigned char)*text < ' ' ? ' ' : *text);
}

static void add_title(const sm_case *c, sm_text *issue)
{
    static const char *const what[SM_TRIAL_RESULT_COUNT] = {
        [SM_CRASH] = "crashes:",
        [SM_ERROR] = "rejects a valid module:",
        [SM_INVALID_OUTPUT] = "writes invalid output:",
        [SM_WRONG_RESULT] = "gives a wrong result for a shader with",
        [SM_TIMEOUT] = "hangs on a shader with",
    };
    const sm_target *target = c->order.target;
    sm_text_add(issue, "# ");
    add_literal(issue, sm_is_driver(target) ? target->version : sm_base_name(target->program));
    sm_text_format(issue, " %s ", what[c->kind]);
    add_literal(issue, c->signature.text);
    sm_text_add(issue, "\n\n");
}

static void add_assurance(const sm_case *c, sm_text *issue)
{
    sm_text_format(issue,
                   "The module below has %u instructions, and passes `spirv-val --target-env ",
                   sm_count_instructions(&c->reduced));
    sm_describe_environment(c->order.environment, issue);
    sm_text_add(issue, "`.\n");
    if (c->order.on_device)
        sm_text_add(issue,
                    "**This is unconfirmed.** The module means the same as `original.spv`, which "
                    "runs well\n"
                    "on this device, but a reference interpreter cannot judge either of them.\n");
    else if (c->order.expected)
        sm_text_add(
            issue,
            "A reference interpreter runs it on `inputs.json` and meets no undefined behaviour.\n");
    sm_text_format(issue, "The fault showed in %u of %u fresh runs.\n\n", c->hits, c->runs);
}

static void add_command(sm_text *lines, sm_word_list environment, sm_word_list words,
                        sm_arena *arena)
{
    const char **argv = sm_fill_in(words, ".", arena);
    for (uint32_t i = 0; i < environment.count; i++) {
        sm_text_add(lines, i ? "" : "env ");
        sm_text_add_shell_word(lines, environment.items[i]);
        sm_text_add(lines, " ");
    }
    for (uint32_t i = 0; i < words.count; i++) {
        sm_text_add_shell_word(lines, !i                            ? sm_base_name(*argv)
                                      : strcmp(argv[i], "./in.spv") ? argv[i]
                                                                    : "reduced.spv");
        sm_text_add(lines, i + 1 < words.count ? " " : "\n");
    }
}

static void add_driver_steps(const sm_case *c, const char *amber, sm_text *lines, sm_arena *arena)
{
    /* The script's second line is "# Run it with: amber ... FILE". */
    const char *start = strstr(amber, ": amber "), *end = start ? strstr(start, " FILE\n") : NULL;
    const char *command =
        end ? sm_arena_format(arena, "%.*s reduced.amber", (int)(end - start - 1), start + 1)
        : c->order.expected ? "spvmorph run reduced.spv --inputs inputs.json --compare"
                            : "spvmorph run reduced.spv --on vulkan --compile-only";
    sm_word_list words = {0};
    sm_split_words(command, arena, &words, &(sm_error){0});
    add_command(lines, c->order.target->environment, words, arena);
}

static void add_program_steps(const sm_case *c, sm_text *lines, sm_arena *arena)
{
    const sm_target *target = c->order.target;
    sm_commands commands =
        sm_commands_for(target, c->order.flags, c->order.environment, &c->reduced, arena);
    add_command(lines, target->environment, commands.compile, arena);
    if (c->kind == SM_INVALID_OUTPUT && !commands.check.count)
        sm_text_format(lines, "spirv-val --target-env %s out.spv\n", c->order.environment.name);
    else if (c->kind == SM_INVALID_OUTPUT ||
             (c->kind == SM_WRONG_RESULT && target->type == SM_SPIRV_CROSS))
        add_command(lines, (sm_word_list){0}, commands.check, arena);
    if (c->kind == SM_WRONG_RESULT)
        sm_text_add(lines, "spvmorph run reduced.spv --inputs inputs.json\n"
                           "spvmorph run out.spv --inputs inputs.json\n");
}

static void add_steps(const sm_case *c, const char *amber, sm_text *issue)
{
    sm_arena arena = {0};
    sm_text lines = {0};
    if (!*amber)
        sm_text_format(
            &lines,
            "spirv-as --preserve-numeric-ids --target-env spv1.%u reduced.spvasm -o reduced.spv\n",
            sm_minor_version_of(&c->reduced));
    if (sm_is_driver(c->order.target))
        add_driver_steps(c, amber, &lines, &arena);
    else
        add_program_steps(c, &lines, &arena);
    sm_text_add(issue, "## To reproduce\n");
    if (*amber || c->order.expected)
        sm_text_format(issue, "\nWith the attached `%s`:\n",
                       *amber ? "reduced.amber" : "inputs.json");
    add_block(issue, sm_text_string(&lines), UINT32_MAX);
    sm_vector_free(&lines);
    sm_arena_free(&arena);
}

void sm_write_issue(const sm_case *c, const char *versions, const char *assembly, const char *amber,
                    sm_text *issue)
{
    add_title(c, issue);
    add_assurance(c, issue);
    add_steps(c, amber, issue);
    sm_text_add(issue, "## What happens\n");
    if (c->kind == SM_TIMEOUT)
        sm_text_format(issue, "\nIt has not finished after %g s.\n\n", c->order.target->seconds);
    if (c->difference.count)
        add_block(issue, c->difference.items, MOST_LOG_LINES);
    else if (c->kind != SM_TIMEOUT)
        add_block(issue, c->log.count ? c->log.items : c->signature.text, MOST_LOG_LINES);
    sm_text_add(issue, "## reduced.spvasm\n");
    add_block(issue, assembly, MOST_MODULE_LINES);
    sm_text_add(issue, "## Versions\n");
    add_block(issue, versions, UINT32_MAX);
}
