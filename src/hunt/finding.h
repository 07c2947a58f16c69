/* Writes a finding's folder: all that a maintainer needs, with no need of spvmorph. */
#ifndef SM_HUNT_FINDING_H
#define SM_HUNT_FINDING_H

#include "engine/replay.h"
#include "hunt/target.h"

typedef struct {
    const sm_target *target;
    const sm_shader *shader;
    sm_trial_result kind;
    sm_signature signature;
    sm_text log; /* what the target printed for the reduced module */

    const sm_words *variant; /* as it was first met */
    const sm_bytes *variant_sequence;
    sm_words reduced;
    sm_steps reduced_steps;
} sm_case;

/* For its folder; the same whenever this fault is met. */
const char *sm_case_name(const sm_case *c, sm_arena *arena);

bool sm_write_case(const sm_case *c, const char *folder, sm_error *error);

/* Writes original.spv with its facts, variant.spv and variant.transformations. */
bool sm_write_variant(const sm_shader *shader, const sm_words *variant, const sm_bytes *sequence,
                      const char *folder, sm_error *error);

#endif
