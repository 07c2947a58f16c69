/* The compilers under test. A target compiles a module, and another program checks the output. */
#ifndef SM_HUNT_TARGET_H
#define SM_HUNT_TARGET_H

#include "hunt/signature.h"
#include "shader/shader.h"

typedef struct sm_tool sm_tool;

typedef struct {
    const char *spec; /* as typed */
    const sm_tool *tool;
    const char *compiler, *checker; /* absolute paths */
} sm_target;

/* Parses "spirv-opt[=PATH]" or "spirv-cross[=PATH]", and finds the programs. */
bool sm_target_open(sm_target *target, const char *spec, sm_arena *arena, sm_error *error);

const char *sm_target_tool_name(const sm_target *target);

typedef enum {
    SM_COMPILE,
    SM_CHECK,
    SM_PHASE_COUNT,
} sm_phase;

/* The arguments after the program's name, ending with NULL. They lack any shell syntax, but for a
 * word that starts with "{in}" (the module) or "{scratch}" (a folder for outputs). */
typedef struct {
    const char *words[8 + SM_RELAXATION_COUNT];
} sm_arguments;

sm_arguments sm_target_arguments(const sm_target *target, sm_phase phase, const sm_shader *shader,
                                 sm_arena *arena);

typedef enum {
    SM_PASSED,
    /* No verdict: */
    SM_UNSUPPORTED, /* the compiler said so */
    SM_OVER_LIMIT,  /* of time or memory */
    SM_UNJUDGED,    /* the hunt was stopped, or the checker itself crashed */
    /* Faults: */
    SM_CRASH,
    SM_ERROR,
    SM_INVALID_OUTPUT,
} sm_trial_result;

static inline bool sm_is_fault(sm_trial_result result)
{
    return result >= SM_CRASH;
}

/* As reports spell it. */
const char *sm_trial_result_name(sm_trial_result result);

/* One thread's means of running targets, and what came of its last run. */
typedef struct {
    const char *folder; /* its own scratch folder */
    sm_limits limits;
    sm_arena arena;

    sm_trial_result result;
    sm_signature signature; /* of a fault, or of SM_UNSUPPORTED */
    sm_outcome outcome;
} sm_trial;

/* Runs the target on a variant of `shader`. False if it could not be run at all. */
bool sm_run_trial(sm_trial *trial, const sm_target *target, const sm_shader *shader,
                  const sm_words *module, sm_error *error);

/* What came of the last run, in a few words. */
const char *sm_trial_summary(const sm_trial *trial);

void sm_trial_free(sm_trial *trial);

#endif
