/* A fault, with the modules that show it. */
#ifndef SM_HUNT_CASE_H
#define SM_HUNT_CASE_H

#include "engine/replay.h"
#include "hunt/original.h"
#include "hunt/store.h"
#include "hunt/trial.h"
#include "pipeline/passage.h"

/* What a target was given. */
typedef struct {
    const sm_original *original;
    const sm_words *variant;
    const sm_bytes *sequence;    /* without facts */
    const sm_pipeline *pipeline; /* that the variant went through first, or NULL */
} sm_specimen;

/* It must not move once it has been tried. */
typedef struct {
    const sm_original *original;
    sm_order order; /* it expects something only if the fault needs the module to run */
    sm_trial_result kind;
    sm_signature signature;
    bool needs_us; /* as in sm_trial */
    sm_standing standing;

    sm_words variant; /* as it was first met */
    sm_bytes sequence;
    sm_words shrunk;
    sm_steps steps;
    /* Those two modules reach the target through the pipeline, if it has steps. The reduced one has
     * been through it, and so has inputs of its own. */
    sm_pipeline pipeline;
    sm_words reduced;
    sm_inputs reduced_inputs;
    bool is_shrunk, is_reduced; /* to the end */
    uint32_t hits, runs;        /* of the reduced module, in fresh processes */

    /* What came of the reduced module. */
    sm_text log, difference;
    sm_result actual;
    sm_words output; /* of a wrong result, if the compiler writes SPIR-V */

    sm_baseline run;    /* of the module that was tried last, if it has to run */
    sm_passage passage; /* of the variant that was tried last */
    sm_arena arena;
} sm_case;

/* From the fault that the trial has just met. */
bool sm_start_case(sm_case *c, sm_specimen specimen, const sm_order *order, const sm_trial *trial,
                   sm_error *error);
void sm_case_free(sm_case *c);

/* Whether nothing that the compiler prints tells this fault from others. */
static inline bool sm_is_mute(sm_trial_result kind)
{
    return kind == SM_WRONG_RESULT || kind == SM_TIMEOUT;
}

/* Whether its flags are a list of single passes that the hunt has drawn, and so may cut down. */
bool sm_has_drawn_passes(const sm_case *c);

/* Runs the target on a valid module, as the case's order has it, and holds it to that module's own
 * result on the interpreter. */
bool sm_try_case(sm_trial *trial, sm_case *c, const sm_words *module, sm_error *error);
/* The same for the original or a variant, which goes through the pipeline first. */
bool sm_try_variant(sm_trial *trial, sm_case *c, const sm_words *variant, sm_error *error);

static inline bool sm_is_piped(const sm_case *c)
{
    return sm_step_count(&c->pipeline);
}

/* Sets the case's `passage`. False if a transform fails, or the inputs cannot follow. */
bool sm_pipe_variant(sm_case *c, const sm_words *variant);
/* Makes what the target gets for this variant the reduced module. */
void sm_restart_reduction(sm_case *c, const sm_words *variant);
/* For a case whose original can run. */
const sm_inputs *sm_inputs_of_reduced(const sm_case *c);

/* For an original that the interpreter cannot judge: what it gives on the order's driver. `result`
 * stays empty unless two runs agree. */
bool sm_run_on_device(sm_trial *trial, sm_order order, const sm_original *original,
                      sm_result *result, sm_error *error);

#endif
