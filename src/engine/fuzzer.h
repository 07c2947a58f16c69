/* Makes variants: decides which kinds to propose, and when, until the budget is spent. */
#ifndef SM_ENGINE_FUZZER_H
#define SM_ENGINE_FUZZER_H

#include "morph/proposer.h"

enum {
    SM_MAX_STEPS = 100000
};

/* A zeroed one allows every kind. */
typedef struct {
    bool classic;             /* keep to spirv-fuzz's kinds */
    bool only[SM_KIND_COUNT]; /* by row; if any is set, only those are proposed */
    sm_inspector inspector;
} sm_fuzz_options;

/* Keeps its memory from one variant to the next. A zeroed one is ready; use one per thread. */
typedef struct {
    sm_state state; /* the variant */
    sm_recording recording;
    sm_proposer proposer;
} sm_fuzzer;

/* Applies exactly `steps` entries to a copy of `start`, or fewer if the allowed kinds run out of
 * things to do. The same arguments give the same result. False only if the inspector objects. */
bool sm_fuzz(sm_fuzzer *fuzzer, const sm_state *start, uint64_t seed, uint32_t steps,
             const sm_fuzz_options *options, sm_error *error);

void sm_fuzzer_free(sm_fuzzer *fuzzer);

#endif
