/* The command lines of the targets that are programs. In their words "{in}" stands for the module,
 * "{out}" for the one that is written, and "{scratch}" for a folder. */
#ifndef SM_HUNT_COMMANDS_H
#define SM_HUNT_COMMANDS_H

#include "hunt/target.h"
#include "ir/module.h"
#include "tools/environment.h"

typedef struct {
    sm_word_list compile;
    /* Empty unless the target has a checker for this output. Of spirv-cross, it writes "{out}". */
    sm_word_list check;
    bool gives_module;
} sm_commands;

/* Each starts with its program. */
sm_commands sm_commands_for(const sm_target *target, sm_word_list flags, sm_environment environment,
                            const sm_words *module, sm_arena *arena);

/* The placeholder that starts at `at`, or NULL; `file` gets its path within the scratch folder. */
const char *sm_placeholder_at(const char *at, const char **file);

/* Ends with NULL. */
const char **sm_fill_in(sm_word_list words, const char *folder, sm_arena *arena);

#endif
