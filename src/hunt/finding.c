#include "hunt/finding.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "ir/binary.h"

const char *sm_case_name(const sm_case *c, sm_arena *arena)
{
    uint64_t hash = sm_hash_text(sm_hash_text(0, c->target->spec), c->signature.text);
    return sm_arena_format(arena, "%s-%s-%010llx", sm_target_tool_name(c->target),
                           sm_trial_result_name(c->kind), (unsigned long long)(hash >> 24));
}

static void add_default(sm_text *script, const char *variable, const char *path)
{
    sm_text_format(script, "[ -n \"${%s:-}\" ] || %s=", variable, variable);
    sm_text_add_shell_word(script, path);
    sm_text_add(script, "\n");
}

static void add_command(sm_text *script, const sm_case *c, sm_phase phase, sm_arena *arena)
{
    sm_text_add(script,
                phase == SM_COMPILE ? "run \"$SPVMORPH_COMPILER\"" : "run \"$SPVMORPH_CHECKER\"");
    sm_arguments arguments = sm_target_arguments(c->target, phase, c->shader, arena);
    for (const char *const *word = arguments.words; *word; word++) {
        sm_text_add(script, " ");
        if (strcmp(*word, "{in}") == 0)
            sm_text_add(script, "\"$scratch/in.spv\"");
        else if (sm_starts_with(*word, "{scratch}"))
            sm_text_format(script, "\"$scratch%s\"", *word + strlen("{scratch}"));
        else
            sm_text_add_shell_word(script, *word);
    }
    sm_text_add(script, "\n");
}

static const char script_helpers[] =
    "scratch=$(mktemp -d) || exit 2\n"
    "trap 'rm -rf \"$scratch\"' EXIT\n"
    "module=${1:-$(dirname -- \"$(readlink -f -- \"$0\")\")/reduced.spv}\n"
    "cp -- \"$module\" \"$scratch/in.spv\" || exit 2\n"
    "\n"
    "run() {\n"
    "    \"$@\" >\"$scratch/log\" 2>&1\n"
    "    status=$?\n"
    "    cat \"$scratch/log\"\n"
    "    case $status in 126 | 127) exit 2 ;; esac\n"
    "}\n"
    "gone() {\n"
    "    echo 'The fault did not show.'\n"
    "    exit 1\n"
    "}\n"
    "\n";

static void make_script(sm_text *script, const sm_case *c, sm_arena *arena)
{
    bool checks = c->kind == SM_INVALID_OUTPUT;
    sm_text_format(
        script,
        "#!/bin/sh\n"
        "# usage: repro.sh [MODULE]\n"
        "# Exits 0 while the fault is there, 1 once it is gone, and 2 if it cannot tell.\n"
        "# Set SPVMORPH_COMPILER to try another build of %s.\n",
        sm_target_tool_name(c->target));
    add_default(script, "SPVMORPH_COMPILER", c->target->compiler);
    if (checks)
        add_default(script, "SPVMORPH_CHECKER", c->target->checker);
    sm_text_add(script, script_helpers);
    add_command(script, c, SM_COMPILE, arena);
    if (checks) {
        sm_text_add(script, "[ \"$status\" -eq 0 ] || gone\n");
        add_command(script, c, SM_CHECK, arena);
    }
    if (*c->signature.pattern) {
        sm_text_add(script, "[ \"$status\" -ne 0 ] || gone\nLC_ALL=C grep -aqE -- ");
        sm_text_add_shell_word(script, c->signature.pattern);
        sm_text_add(script, " \"$scratch/log\" || gone\n");
    } else {
        sm_text_format(script, "[ \"$status\" -eq %d ] || gone\n", c->signature.status);
    }
    sm_text_add(script, "echo 'The fault is there.'\n");
}

static void make_summary(sm_text *summary, const sm_case *c)
{
    sm_text_format(summary,
                   "Target:    %s (%s)\nKind:      %s\nSignature: %s\nShader:    %s\nValid for: ",
                   c->target->spec, c->target->compiler, sm_trial_result_name(c->kind),
                   c->signature.text, c->shader->name);
    sm_describe_environment(c->shader->environment, summary);
    sm_text_format(
        summary,
        "\n\nRun repro.sh to see the fault. reduced.spv has %u instructions and means the same as\n"
        "original.spv, which has %u. %s\n\n",
        sm_count_instructions(&c->reduced), sm_count_instructions(&c->shader->words),
        c->reduced_steps.count ? "These steps lead from the original to it:"
                               : "The original shows the fault as it is.");
    for (uint32_t i = 0; i < c->reduced_steps.count; i++)
        sm_format_entry(c->reduced_steps.items[i].entry, summary);
}

static sm_output file_in(sm_arena *arena, const char *folder, const char *name, const void *data,
                         size_t size)
{
    return (sm_output){sm_arena_format(arena, "%s/%s", folder, name), data, size,
                       .executable = sm_ends_with(name, ".sh")};
}

#define FILE_OF(arena, folder, name, vector) \
    file_in(arena, folder, name, (vector)->items, (vector)->count * sizeof *(vector)->items)

bool sm_write_variant(const sm_shader *shader, const sm_words *variant, const sm_bytes *sequence,
                      const char *folder, sm_error *error)
{
    sm_arena arena = {0};
    const sm_output files[] = {
        FILE_OF(&arena, folder, "original.spv", &shader->words),
        FILE_OF(&arena, folder, "variant.spv", variant),
        FILE_OF(&arena, folder, "variant.transformations", sequence),
        FILE_OF(&arena, folder, "original.facts", &shader->facts_json),
    };
    bool ok = sm_make_directories(folder, error) &&
              sm_write_files(files, SM_COUNT_OF(files) - (shader->facts_json.count == 0), error);
    sm_arena_free(&arena);
    return ok;
}

bool sm_write_case(const sm_case *c, const char *folder, sm_error *error)
{
    sm_arena arena = {0};
    sm_text script = {0}, summary = {0}, assembly = {0};
    sm_recording sequence = {0};
    make_script(&script, c, &arena);
    make_summary(&summary, c);
    sm_record_steps(&c->reduced_steps, &sequence);
    bool ok = sm_disassemble(&c->reduced, SM_WITH_HEADER, &assembly, error) &&
              sm_write_variant(c->shader, c->variant, c->variant_sequence, folder, error);
    const sm_output files[] = {
        FILE_OF(&arena, folder, "reduced.spv", &c->reduced),
        FILE_OF(&arena, folder, "reduced.spvasm", &assembly),
        FILE_OF(&arena, folder, "reduced.transformations", &sequence.bytes),
        FILE_OF(&arena, folder, "log.txt", &c->log),
        FILE_OF(&arena, folder, "summary.txt", &summary),
        FILE_OF(&arena, folder, "repro.sh", &script),
    };
    ok = ok && sm_write_files(files, SM_COUNT_OF(files), error);
    sm_vector_free(&script);
    sm_vector_free(&summary);
    sm_vector_free(&assembly);
    sm_vector_free(&sequence.bytes);
    sm_arena_free(&arena);
    return ok;
}
