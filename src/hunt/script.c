/* repro.sh. It needs spvmorph only where nothing else can tell that the fault is there. */
#include <string.h>

#include "hunt/finding.h"

static const char introduction[] =
    "#!/bin/sh\n"
    "# usage: repro.sh [MODULE]\n"
    "# Exits 0 while the fault is there, 1 once it is gone, and 2 if it cannot tell.\n"
    "# Set SPVMORPH_COMPILER to try another build of the compiler, or another driver's JSON file.\n"
    "here=$(dirname -- \"$(readlink -f -- \"$0\")\")\n"
    "module=${1:-$here/reduced.spv}\n";

static const char helpers[] =
    "scratch=$(mktemp -d) || exit 2\n"
    "trap 'rm -rf \"$scratch\"' EXIT\n"
    "cp -- \"$module\" \"$scratch/in.spv\" || exit 2\n"
    "\n"
    "run() {\n"
    "    \"$@\" >\"$scratch/log\" 2>&1\n"
    "    status=$?\n"
    "    cat \"$scratch/log\"\n"
    "    case $status in 126 | 127) exit 2 ;; esac\n"
    "}\n"
    "gone() {\n"
    "    [ \"$status\" -eq 0 ] || { echo 'It fails otherwise.'; exit 2; }\n"
    "    echo 'The fault did not show.'\n"
    "    exit 1\n"
    "}\n"
    "\n";

static const char retest[] =
    "command -v \"$SPVMORPH\" >/dev/null || SPVMORPH=spvmorph\n"
    "\"$SPVMORPH\" retest \"$here\" --bisect --verbose --module \"$module\" \\\n"
    "    ${SPVMORPH_COMPILER:+--program \"$SPVMORPH_COMPILER\"}\n"
    "case $? in 1) exit 0 ;; 0) exit 1 ;; *) exit 2 ;; esac\n";

static void add_default(sm_text *script, const char *variable, const char *path)
{
    sm_text_format(script, "[ -n \"${%s:-}\" ] || %s=", variable, variable);
    sm_text_add_shell_word(script, path);
    sm_text_add(script, "\n");
}

static void add_argument(sm_text *script, const char *word, sm_arena *arena)
{
    sm_text_add(script, *word ? " " : " ''");
    for (const char *at = word, *file; *at;) {
        size_t plain = 0;
        while (at[plain] && !sm_placeholder_at(at + plain, &file))
            plain++;
        if (plain) {
            sm_text_add_shell_word(script, sm_arena_format(arena, "%.*s", (int)plain, at));
            at += plain;
        } else {
            at += strlen(sm_placeholder_at(at, &file));
            sm_text_format(script, "\"$scratch%s\"", file);
        }
    }
}

static void add_command(sm_text *script, sm_word_list environment, const char *variable,
                        sm_word_list words, sm_arena *arena)
{
    sm_text_add(script, "run ");
    for (uint32_t i = 0; i < environment.count; i++) {
        sm_text_add(script, i ? "" : "env ");
        sm_text_add_shell_word(script, environment.items[i]);
        /* env would take a path with "=" in it for one more setting. */
        sm_text_add(script, i + 1 < environment.count ? " " : " sh -c 'exec \"$@\"' - ");
    }
    sm_text_format(script, "\"$%s\"", variable);
    for (uint32_t i = 1; i < words.count; i++)
        add_argument(script, words.items[i], arena);
    sm_text_add(script, "\n");
}

static void add_verdict(sm_text *script, const sm_case *c)
{
    if (!*c->signature.pattern) {
        sm_text_format(script, "[ \"$status\" -eq %d ] || gone\n", c->signature.status);
        return;
    }
    if (c->signature.status)
        sm_text_add(script, "[ \"$status\" -ne 0 ] || gone\n");
    sm_text_add(script, "LC_ALL=C grep -aqE -- ");
    sm_text_add_shell_word(script, c->signature.pattern);
    sm_text_add(script, " \"$scratch/log\" || gone\n");
}

void sm_write_script(const sm_case *c, sm_maker maker, sm_text *script)
{
    sm_text_add(script, introduction);
    if (c->needs_us) {
        add_default(script, "SPVMORPH", maker.program);
        sm_text_add(script, retest);
        return;
    }
    sm_arena arena = {0};
    const sm_target *target = c->order.target;
    sm_commands commands =
        sm_commands_for(target, c->order.flags, c->order.environment, &c->reduced, &arena);
    bool checks = c->kind == SM_INVALID_OUTPUT;
    add_default(script, "SPVMORPH_COMPILER", target->program);
    if (checks)
        add_default(script, "SPVMORPH_CHECKER", target->checker);
    sm_text_add(script, helpers);
    add_command(script, target->environment, "SPVMORPH_COMPILER", commands.compile, &arena);
    if (checks) {
        sm_text_add(script, "[ \"$status\" -eq 0 ] || gone\n");
        add_command(script, (sm_word_list){0}, "SPVMORPH_CHECKER", commands.check, &arena);
    }
    add_verdict(script, c);
    sm_text_add(script, "echo 'The fault is there.'\n");
    sm_arena_free(&arena);
}
