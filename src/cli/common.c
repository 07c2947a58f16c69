#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/cli.h"

static void print_line(void *prefix, const char *message)
{
    fprintf(stderr, "%s%s\n", (const char *)prefix, message);
}

const sm_warnings sm_print_warnings = {print_line, (void *)"spvmorph: warning: "};
const sm_warnings sm_print_progress = {print_line, (void *)""};

int sm_run_program(const sm_command *command, int argc, char **argv)
{
    sm_invocation call = {
        .command = command, .argc = argc, .argv = argv, .warnings = sm_print_warnings};
    bool ok = command->run(&call) || call.showed_help;
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = sm_fail_system(&call.error, "standard output: cannot write");
    sm_arena_free(&call.arena);
    if (ok)
        return SM_EXIT_DONE;
    fprintf(stderr, "%s: %s\n", sm_program_of(command), call.error.message);
    if (call.error.code != SM_ERROR_USAGE)
        return call.failure_status ? call.failure_status : SM_EXIT_FAILED;
    fprintf(stderr, "usage: %s %s\n", sm_program_of(command), command->usage);
    return SM_EXIT_BAD_USAGE;
}

const char *sm_version_line(sm_arena *arena)
{
    return sm_arena_format(arena, "spvmorph %s (SPIRV-Tools %s, SPIR-V grammar %s)", SM_VERSION,
                           sm_spirv_tools_version(), sm_grammar_version);
}

void sm_print_version(FILE *stream)
{
    sm_arena arena = {0};
    fprintf(stream, "%s\n", sm_version_line(&arena));
    sm_arena_free(&arena);
}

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

const char *const *sm_worker_arguments(sm_arena *arena)
{
    const char **arguments = sm_arena_new(arena, const char *, 3);
    /* This still leads to the program if it is rebuilt meanwhile. */
    arguments[0] = sm_arena_format(arena, "/proc/%d/exe", (int)getpid());
    arguments[1] = "vulkan-worker";
    return arguments;
}

uint32_t sm_affordable_jobs(uint64_t wanted, sm_id bound)
{
    enum {
        JOBS_AT_THE_LARGEST_BOUND = 3
    };
    return (uint32_t)SM_MIN(wanted, JOBS_AT_THE_LARGEST_BOUND * SM_MAX_BOUND / SM_MAX(bound, 1));
}

bool sm_load_donors(sm_invocation *call, sm_strings paths, sm_donor_pool *donors)
{
    for (uint32_t i = 0; i < paths.count; i++)
        if (!sm_add_donors(donors, paths.items[i], &call->error))
            return false;
    return true;
}

const char *sm_sequence_path(sm_arena *arena, const char *path)
{
    return sm_is_stream(path) ? NULL : sm_with_extension(arena, path, ".transformations");
}

FILE *sm_results_stream(const char *output)
{
    return sm_is_same_file(output, "/dev/stdout") ? stderr : stdout;
}

bool sm_check_output_name(sm_invocation *call, const char *output)
{
    return (strcmp(output, "-") != 0 && !sm_is_named(output, ".transformations") &&
            !sm_is_named(output, ".facts")) ||
           sm_fail_usage(&call->error, "-o names the module's file, such as out.spv, not '%s'",
                         output);
}

bool sm_check_output_path(sm_invocation *call, const char *output, const char *facts)
{
    const char *input = call->operands.items[0], *sequence = sm_sequence_path(&call->arena, output);
    if (!sm_check_output_name(call, output))
        return false;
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
    sm_output files[2] = {{path, module->items, module->count * sizeof *module->items, false}};
    if (recording)
        files[1] = (sm_output){sm_sequence_path(&arena, path), recording->bytes.items,
                               recording->bytes.count, false};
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
