#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>

#include "base/file.h"
#include "cli/cli.h"
#include "sequence/facts_file.h"

static void print_line(void *prefix, const char *message)
{
    fprintf(stderr, "%s%s\n", (const char *)prefix, message);
}

const sm_warnings sm_print_warnings = {print_line, (void *)"spvmorph: warning: "};
const sm_warnings sm_print_progress = {print_line, (void *)""};

uint64_t sm_draw_seed(void)
{
    uint32_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        abort();
    return seed;
}

void sm_print_seed(uint64_t seed)
{
    fprintf(stderr, "seed: %" PRIu64 "\n", seed);
}

static atomic_bool interrupted;

static void note_interruption(int signal_number)
{
    (void)signal_number;
    atomic_store(&interrupted, true);
}

const atomic_bool *sm_prepare_for_children(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < SM_COUNT_OF(signals); i++) {
        /* Under nohup a signal is ignored, and must stay so. */
        if (signal(signals[i], note_interruption) == SIG_IGN && signals[i] == SIGHUP)
            signal(SIGHUP, SIG_IGN);
    }
    signal(SIGCHLD, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    return &interrupted;
}

const char *sm_sequence_path(sm_arena *arena, const char *path)
{
    return sm_is_stream(path) ? NULL : sm_with_extension(arena, path, ".transformations");
}

FILE *sm_results_stream(const char *output)
{
    return sm_is_same_file(output, "/dev/stdout") ? stderr : stdout;
}

bool sm_check_output_path(sm_invocation *call, const char *output, const char *facts)
{
    const char *input = call->operands.items[0], *sequence = sm_sequence_path(&call->arena, output);
    if (strcmp(output, "-") == 0 || sm_is_named(output, ".transformations") ||
        sm_is_named(output, ".facts"))
        return sm_fail_usage(&call->error, "-o names the module's file, such as out.spv, not '%s'",
                             output);
    if (!sequence)
        return true;
    for (uint32_t i = 0; i <= call->operands.count; i++) {
        const char *read = i < call->operands.count ? call->operands.items[i] : facts;
        if (read && sm_is_same_file(read, output))
            return sm_fail_usage(&call->error, "the output would replace %s; give it another name",
                                 read);
    }
    /* With no earlier output there, a sequence of the input's own name is the input's. */
    return sm_file_exists(output) ||
           !sm_is_same_file(sequence, sm_with_extension(&call->arena, input, ".transformations")) ||
           sm_fail_usage(&call->error,
                         "the output's sequence would replace %s; give it another name", sequence);
}

bool sm_write_outputs(const char *path, const sm_words *module, const sm_recording *recording,
                      sm_error *error)
{
    sm_arena arena = {0};
    sm_text assembly = {0};
    sm_output files[] = {
        {path, module->items, module->count * sizeof *module->items, false},
        {sm_sequence_path(&arena, path), recording->bytes.items, recording->bytes.count, false},
    };
    bool ok = true;
    if (sm_is_named(path, ".spvasm")) {
        ok = sm_disassemble(module, SM_WITH_HEADER, &assembly, error) ||
             sm_fail_within(error, "%s", path);
        files[0].data = assembly.items;
        files[0].size = assembly.count;
    }
    ok = ok && sm_write_files(files, files[1].path ? 2 : 1, error);
    sm_vector_free(&assembly);
    sm_arena_free(&arena);
    return ok;
}

static void warn_of_missing_kinds(const sm_sequence *sequence, const char *path)
{
    uint32_t count = 0, first = 0;
    for (uint32_t i = sequence->count; i-- > 0;) {
        if (!sm_kind_numbered(sequence->entries[i].kind)) {
            first = sequence->entries[i].kind;
            count++;
        }
    }
    if (count)
        sm_warn(sm_print_warnings,
                "%s: %u entries are of kinds that this build cannot apply, such as %s; they are "
                "skipped",
                path, count, sm_kind_name(first));
}

bool sm_load_replay_input(sm_invocation *call, bool may_be_unsound, sm_replay_input *input)
{
    const char *sequence_path = call->operands.items[1];
    sm_state *state = &input->shader.state;
    if (!sm_shader_load(&input->shader, call->operands.items[0], sm_print_warnings, &call->error) ||
        !sm_read_sequence(&call->arena, sequence_path, &input->sequence, &call->error))
        return false;
    sm_assume_facts(&state->facts, &state->module, &input->sequence.facts, sequence_path,
                    sm_print_warnings);
    state->first_overflow_id = input->first_borrowed_id = input->sequence.whole->first_borrowed_id;
    sm_steps_of(&input->sequence, may_be_unsound, &input->steps);
    warn_of_missing_kinds(&input->sequence, sequence_path);
    return true;
}

bool sm_write_replayed(const sm_replay_input *input, const sm_steps *steps, const sm_words *module,
                       const char *path, sm_error *error)
{
    sm_recording recording = {0};
    sm_record_steps(steps, &recording);
    sm_record_facts(&recording, &input->sequence.facts);
    sm_record_first_borrowed_id(&recording, input->first_borrowed_id);
    bool ok = sm_write_outputs(path, module, &recording, error);
    sm_vector_free(&recording.bytes);
    return ok;
}

void sm_replay_input_free(sm_replay_input *input)
{
    sm_shader_free(&input->shader);
    sm_vector_free(&input->steps);
}
