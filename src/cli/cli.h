/* The commands, and what they share. */
#ifndef SM_CLI_CLI_H
#define SM_CLI_CLI_H

#include <stdatomic.h>
#include <stdio.h>

#include "cli/options.h"
#include "shader/donors.h"
#include "shader/replay_input.h"

extern const sm_command sm_hunt_command, sm_triage_command, sm_retest_command, sm_merge_command,
    sm_report_command, sm_fuzz_command, sm_replay_command, sm_shrink_command, sm_reduce_command,
    sm_show_command, sm_kinds_command, sm_run_shader_command, sm_mutate_command,
    sm_transform_command, sm_vulkan_worker_command;

enum {
    SM_EXIT_DONE = 0,
    SM_EXIT_FAILED = 1,
    SM_EXIT_BAD_USAGE = 2,
    SM_EXIT_UNDEFINED_BEHAVIOUR = 3,
};

/* Prints the error if there is one, and gives the exit status. */
int sm_run_program(const sm_command *command, int argc, char **argv);
const char *sm_version_line(sm_arena *arena);
void sm_print_version(FILE *stream);

/* Both print to standard error; the first marks each line as a warning. */
extern const sm_warnings sm_print_warnings, sm_print_progress;

static inline sm_load_options sm_load_options_of(const sm_invocation *call)
{
    return (sm_load_options){.environment = call->environment, .warnings = call->warnings};
}

/* As the values of sm_strategy, and of `for_wgsl`. */
#define SM_STRATEGIES "random|simple|looped"
#define SM_LANGUAGES "spir-v|wgsl"

/* A seed from the system. If it is used it must be printed, or the run cannot be repeated. */
uint64_t sm_draw_seed(void);
void sm_print_seed(uint64_t seed);

/* From now on Ctrl-C and like signals set the flag instead of ending the program, and programs
 * that it starts leave no core files. */
const atomic_bool *sm_prepare_for_children(void);

/* For sm_vulkan_options: this program, as a worker. */
const char *const *sm_worker_arguments(sm_arena *arena);

/* Each job has tables that reach from id 0 to `bound`, however few ids are in use. */
uint32_t sm_affordable_jobs(uint64_t wanted, sm_id bound);

bool sm_load_donors(sm_invocation *call, sm_strings paths, sm_donor_pool *donors);

/* Where the sequence goes for a module written to `path`; NULL for /dev/null and the like. */
const char *sm_sequence_path(sm_arena *arena, const char *path);

/* Refuses names that cannot be meant for a module. */
bool sm_check_output_name(sm_invocation *call, const char *output);
/* Also refuses an output that would replace one of the command's operands, or `facts` if that is
 * not NULL. */
bool sm_check_output_path(sm_invocation *call, const char *output, const char *facts);

/* Standard output, unless the module is going there. */
FILE *sm_results_stream(const char *output);

/* Writes the module (as assembly, if it is named .spvasm) and its sequence, or neither. `recording`
 * may be NULL. */
bool sm_write_outputs(const char *path, const sm_words *module, const sm_recording *recording,
                      sm_error *error);

/* The IN and SEQ of replay and shrink. */
bool sm_load_replay_input(sm_invocation *call, bool may_be_unsound, sm_replay_input *input);
/* The second half of that, once the shader is loaded. */
bool sm_load_sequence(sm_invocation *call, const char *path, bool may_be_unsound,
                      sm_replay_input *input);
/* As in spirv-fuzz: the first N entries, all but the last -N, or for 0 all. */
uint32_t sm_entries_in_range(int64_t range, uint32_t count);
/* Writes a variant of the input, with `steps` and the facts that the sequence carried. */
bool sm_write_replayed(const sm_replay_input *input, const sm_steps *steps, const sm_words *module,
                       const char *path, sm_error *error);

typedef enum {
    SM_TEXT_AND_PAGE,
    SM_JSON,
} sm_report_form;

/* Prints the report of a campaign's folder. `page` is where the HTML goes, or NULL for the usual
 * place. */
bool sm_print_report(sm_invocation *call, const char *folder, sm_report_form form,
                     const char *page);

#endif
