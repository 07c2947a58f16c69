/* The custom mutator and crossover that libFuzzer looks for. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <spvmorph/libfuzzer.h>

#include "base/file.h"
#include "plugin/plugin.h"

SM_EXPORTED int LLVMFuzzerInitialize(int *argc, char ***argv);
SM_EXPORTED size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
SM_EXPORTED size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                             size_t other_size, uint8_t *out, size_t most,
                                             unsigned seed);

enum {
    LARGEST_RECIPIENT = 24 * 1024
};

/* libFuzzer passes no context. */
static struct {
    sm_breeder breeder;
    bool is_started, is_minimising;
    FILE *log;
    sm_arena arguments;
} plugin;

static void print_help(FILE *stream)
{
    fputs("The SPIR-V mutator's flags; -tint_NAME and the variables SPVMORPH_NAME do the same:\n",
          stream);
    for (const sm_setting *setting = sm_settings; setting < sm_settings + SM_SETTING_COUNT;
         setting++)
        fprintf(stream, "  -spvmorph_%s=%s\n      %s (%s)\n", setting->name, setting->argument,
                setting->help, setting->initial ? setting->initial : "none");
}

/* It goes into the environment, where the processes of -fork and -jobs find it too. */
static void take_flag(const char *flag, const char *assignment)
{
    if (strcmp(assignment, "help") == 0 || sm_starts_with(assignment, "help=")) {
        print_help(stdout);
        exit(0);
    }
    const sm_setting *setting = sm_setting_in(assignment);
    sm_error error = {.message = "there is no such flag, or it lacks =VALUE"};
    const char *value = setting ? strchr(assignment, '=') + 1 : NULL;
    if (!setting || !sm_apply_setting(&(sm_mutator_settings){0}, setting, value, &error)) {
        print_help(stderr);
        fprintf(stderr, "spvmorph: %s: %s\n", flag, error.message);
        exit(1);
    }
    setenv(sm_variable_for(setting, &plugin.arguments), value, true);
}

static const char *assignment_in(const char *word)
{
    static const char *const prefixes[] = {"-spvmorph_", "-tint_"};
    for (size_t i = 0; i < SM_COUNT_OF(prefixes); i++)
        if (sm_starts_with(word, prefixes[i]))
            return word + strlen(prefixes[i]);
    return NULL;
}

SM_EXPORTED void spvmorph_take_libfuzzer_flags(int *argc, char ***argv)
{
    /* Left to itself it allows 4 KiB, or the largest input so far: no room to grow. */
    static char room[] = "-max_len=1048576";
    /* Further down a chain, its minimiser passes each output with the size of the first input. */
    static char no_chains[] = "-mutate_depth=1";
    char **kept = sm_arena_new(&plugin.arguments, char *, (size_t)*argc + 2);
    int count = 2;
    bool is_ours = true, runs_files = false;
    for (int i = 1; i < *argc; i++) {
        char *word = (*argv)[i];
        bool is_flag = *word == '-';
        const char *assignment = is_ours && is_flag ? assignment_in(word) : NULL;
        if (assignment) {
            take_flag(word, assignment);
            continue;
        }
        kept[count++] = word;
        runs_files |= is_ours && !is_flag && !sm_is_directory(word);
        plugin.is_minimising |= is_ours && sm_starts_with(word, "-minimize_crash_internal_step=1");
        is_ours &= strcmp(word, "-ignore_remaining_args=1") != 0;
    }
    /* Ours goes first, so that the user's overrides it. */
    kept[1] = plugin.is_minimising ? no_chains : room;
    int first = runs_files && !plugin.is_minimising;
    kept[first] = **argv;
    *argc = count - first;
    *argv = kept + first;
    /* -close_fd_mask is for the target's chatter. */
    plugin.log = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    spvmorph_take_libfuzzer_flags(argc, argv);
    return 0;
}

/* Not before the first mutation, so that running a crash file needs no helper. */
static sm_breeder *breeder(void)
{
    if (!plugin.is_started)
        sm_start_plugin(&plugin.breeder, plugin.log ? plugin.log : stderr);
    /* A crash on an unrelated shader would pass for a smaller case. */
    plugin.breeder.has_no_starters = plugin.is_minimising;
    plugin.is_started = true;
    return &plugin.breeder;
}

static size_t deliver(const sm_words *module, uint8_t *out)
{
    size_t size = module ? module->count * sizeof *module->items : 0;
    if (size)
        memcpy(out, module->items, size);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return deliver(sm_breed(breeder(), (sm_raw_input){data, size}, most, seed), data);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed)
{
    /* libFuzzer asks for one every other time, and inputs would do nothing but grow. */
    if (sm_random_below(&(sm_random){~(uint64_t)seed}, LARGEST_RECIPIENT) < size)
        return 0;
    return deliver(sm_cross(breeder(), (sm_raw_input){data, size},
                            (sm_raw_input){other, other_size}, most, seed),
                   out);
}
