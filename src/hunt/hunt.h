/* The main job: generate variants, give them to the targets, and turn each new fault into a
 * finding. */
#ifndef SM_HUNT_HUNT_H
#define SM_HUNT_HUNT_H

#include "engine/fuzzer.h"
#include "hunt/finding.h"
#include "shader/corpus.h"

typedef struct {
    const char *name;
    uint64_t results[SM_TRIAL_RESULT_COUNT];
    uint32_t findings; /* that this hunt has made */
} sm_target_status;

typedef struct {
    sm_progress progress;
    double generation_seconds; /* of processor time */
    uint32_t inquiries;        /* faults that are being confirmed, shrunk or reduced just now */
    sm_target_status *targets;
    uint32_t target_count;
} sm_hunt_status;

typedef struct {
    sm_corpus *corpus;    /* the shaders gain facts */
    sm_targets targets;   /* located; they gain their versions */
    const char *folder;   /* a hunt into an earlier one's folder adds to it */
    const char *command;  /* a hunt that was cut off is taken up by one with the same */
    sm_word_list ignored; /* parts of signatures */

    /* For triage: there are no variants, and the one shader must go wrong as it is. */
    bool is_triage;
    const sm_inputs *inputs; /* of that shader; NULL to draw them */

    uint64_t seed;
    uint64_t count; /* of variants, over all shards; 0 for no limit */
    uint32_t shard, shard_count;
    double seconds; /* 0 for no limit */
    uint32_t jobs;
    uint32_t most_findings;  /* of each target */
    sm_fuzz_options fuzzing; /* but for the strategy, which each variant draws */
    bool keeps_weights;     /* it does not learn, so that a variant follows from its number alone */
    bool probes_features;   /* take what all targets have, in place of `fuzzing.features` */
    uint32_t piped_percent; /* of variants, which go through a random pipeline */
    sm_limits limits;       /* of each run of a target; its `stop` also ends the hunt */
    const char *const *worker; /* as in sm_vulkan_options */
    sm_maker maker;

    /* These are called by one thread at a time, and the last a few times a second. */
    sm_warnings progress;
    void (*show_status)(void *context, const sm_hunt_status *status, bool is_last);
} sm_hunt_options;

/* `findings` takes how many the folder has for these targets, bar the ignored ones; for triage, how
 * many the shader showed. */
bool sm_hunt(const sm_hunt_options *options, uint32_t *findings, sm_error *error);

#endif
