/* The commands, and what they share. */
#ifndef SM_CLI_CLI_H
#define SM_CLI_CLI_H

#include <stdatomic.h>
#include <stdio.h>

#include "cli/options.h"
#include "engine/replay.h"
#include "shader/shader.h"

extern const sm_command sm_hunt_command, sm_report_command, sm_fuzz_command, sm_replay_command,
    sm_shrink_command, sm_show_command, sm_kinds_command;

/* Both print to standard error; the first marks each line as a warning. */
extern const sm_warnings sm_print_warnings, sm_print_progress;

/* A seed from the system. If it is used it must be printed, or the run cannot be repeated. */
uint64_t sm_draw_seed(void);
void sm_print_seed(uint64_t seed);

/* From now on Ctrl-C and like signals set the flag instead of ending the program, and programs
 * that it starts leave no core files. */
const atomic_bool *sm_prepare_for_children(void);

/* Where the sequence goes for a module written to `path`; NULL for /dev/null and the like. */
const char *sm_sequence_path(sm_arena *arena, const char *path);

/* Refuses an output that would replace one of the command's operands, or `facts` if that is not
 * NULL. */
bool sm_check_output_path(sm_invocation *call, const char *output, const char *facts);

/* Standard output, unless the module is going there. */
FILE *sm_results_stream(const char *output);

/* Writes the module (as assembly, if it is named .spvasm) and its sequence, or neither. */
bool sm_write_outputs(const char *path, const sm_words *module, const sm_recording *recording,
                      sm_error *error);

/* The IN and SEQ of replay and shrink. */
typedef struct {
    sm_shader shader; /* with the facts that the sequence carries, too */
    sm_sequence sequence;
    sm_steps steps;
    sm_id first_borrowed_id; /* for the sequence that is written, or 0 */
} sm_replay_input;

bool sm_load_replay_input(sm_invocation *call, bool may_be_unsound, sm_replay_input *input);
/* Writes a variant of the input, with `steps` and the facts that the sequence carried. */
bool sm_write_replayed(const sm_replay_input *input, const sm_steps *steps, const sm_words *module,
                       const char *path, sm_error *error);
void sm_replay_input_free(sm_replay_input *input);

/* Prints the report of a campaign's folder. */
bool sm_print_report(sm_invocation *call, const char *folder, bool as_json);

#endif
