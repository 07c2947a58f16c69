/* A shader that variants are made from, with what running it has shown. */
#ifndef SM_HUNT_ORIGINAL_H
#define SM_HUNT_ORIGINAL_H

#include "shader/baseline.h"

/* Set the shader and zero the rest. Once studied it must not move, and threads may share it. */
typedef struct {
    sm_shader *shader;
    sm_baseline baseline;
    sm_recording facts; /* those of the run, which every sequence must carry */
} sm_original;

/* Runs the shader on `inputs`, or with NULL on some drawn from the seed. False if it can have none.
 */
bool sm_run_original(sm_original *original, const sm_inputs *inputs, uint64_t seed);
/* The same on drawn inputs, after which it adds to the shader's facts. */
void sm_study_original(sm_original *original, uint64_t seed);

/* NULL if it can be given no inputs. */
static inline const sm_baseline *sm_run_of(const sm_original *original)
{
    return original->baseline.launch.module ? &original->baseline : NULL;
}

/* The shader is not its to free. */
void sm_original_free(sm_original *original);

/* One that any working compiler passes. Does nothing if it is loaded already. */
bool sm_load_trivial_shader(sm_shader *shader, sm_error *error);

#endif
