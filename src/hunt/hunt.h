/* The main job: generate variants, give them to the targets, and turn each new fault into a
 * finding. */
#ifndef SM_HUNT_HUNT_H
#define SM_HUNT_HUNT_H

#include "engine/fuzzer.h"
#include "hunt/target.h"
#include "shader/corpus.h"

typedef struct {
    const sm_corpus *corpus;
    const sm_target *targets;
    uint32_t target_count;
    const char *folder; /* a hunt into an earlier one's folder adds to it */

    uint64_t seed;
    uint64_t count; /* of variants; 0 for no limit */
    double seconds; /* 0 for no limit */
    uint32_t jobs;
    sm_fuzz_options fuzzing; /* but for the strategy, which each variant draws */
    sm_limits limits;        /* of each run of a target; its `stop` also ends the hunt */

    sm_warnings progress; /* called by one thread at a time */
} sm_hunt_options;

bool sm_hunt(const sm_hunt_options *options, sm_error *error);

#endif
