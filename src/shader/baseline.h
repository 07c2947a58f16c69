/* What a shader gives on the interpreter, to hold its variants to. */
#ifndef SM_SHADER_BASELINE_H
#define SM_SHADER_BASELINE_H

#include "run/compare.h"
#include "run/interp/interp.h"
#include "shader/shader.h"

/* A variant does more than its original, but what it adds is bounded. */
#define SM_VARIANT_STEP_LIMIT (20 * (uint64_t)SM_DEFAULT_STEP_LIMIT)

/* A zeroed one may be taken or freed. Once taken it must not move, and threads may share it. */
typedef struct {
    sm_module module;
    sm_inputs inputs;
    sm_launch launch;
    sm_interpretation interpretation;
    sm_result result;
    sm_observations seen;
    uint64_t step_limit; /* 0 for the default */
} sm_baseline;

/* Runs the shader on the baseline's inputs, or if those are empty on generated ones that satisfy
 * its facts. False if it can have none. */
bool sm_take_baseline(sm_baseline *baseline, const sm_shader *shader, sm_error *error);
/* The same for a valid module, on a copy of the inputs. */
bool sm_take_baseline_of(sm_baseline *baseline, const sm_words *module, const sm_inputs *inputs,
                         sm_error *error);
void sm_baseline_free(sm_baseline *baseline);

static inline bool sm_has_result(const sm_baseline *baseline)
{
    return baseline->launch.module && baseline->interpretation.conclusion == SM_FINISHED;
}

typedef enum {
    SM_SAME,
    SM_DIFFERENT, /* or it has undefined behaviour, or does not finish */
    SM_NOT_JUDGED,
} sm_likeness;

/* For a baseline that has a result, and a valid module. Unless they are the same, appends why. */
sm_likeness sm_hold_to_baseline(const sm_baseline *baseline, sm_module *m, sm_tally *tally,
                                sm_text *explanation);

#endif
