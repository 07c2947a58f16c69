/* Makes variants: decides which kinds to propose, and when, until the budget is spent. */
#ifndef SM_ENGINE_FUZZER_H
#define SM_ENGINE_FUZZER_H

#include "morph/features.h"
#include "morph/proposer.h"

enum {
    SM_DEFAULT_STEPS = 500,
    SM_MAX_STEPS = 100000,
    SM_LONGEST_CYCLE = 48,
};

/* How the next pass is chosen. */
typedef enum {
    SM_STRATEGY_RANDOM, /* at random, or from what earlier passes recommend */
    SM_STRATEGY_SIMPLE, /* at random */
    SM_STRATEGY_LOOPED, /* round a short cycle of passes and their recommendations */
} sm_strategy;

/* A zeroed one allows every kind, and has no donors. */
typedef struct {
    bool classic;             /* keep to spirv-fuzz's kinds */
    bool only[SM_KIND_COUNT]; /* by row; if any is set, only those are proposed */
    /* By row, in percent: scales the chance that the swarm has the kind. 0 counts as 100. */
    uint8_t weights[SM_KIND_COUNT];
    bool all_kinds; /* leave none of the allowed kinds out of the swarm */
    bool for_wgsl;
    uint32_t features; /* sm_feature bits: what a variant may need that its input does not */
    sm_strategy strategy;
    sm_donors donors;
    sm_inspector inspector;      /* after each entry */
    sm_inspector pass_inspector; /* after each pass that changed something */
} sm_fuzz_options;

typedef struct {
    uint8_t rows[SM_LONGEST_CYCLE];
    uint32_t count;
} sm_row_list;

/* fuzzer.c's own. */
typedef struct {
    sm_proposer *proposer;
    sm_fuzz_options options;
    /* Rows of the table: first those in the swarm, then the other allowed ones. */
    uint8_t rows[SM_KIND_COUNT];
    uint32_t enabled_count, allowed_count;
    bool enabled[SM_KIND_COUNT];
    uint8_t chance[SM_KIND_COUNT];
    uint32_t follow_chance;
    sm_row_list queue;
    sm_row_list cycle;
    uint32_t turn; /* within the cycle */
    uint32_t idle; /* passes in a row that have changed nothing */
} sm_schedule;

/* Keeps its memory from one variant to the next. A zeroed one is ready; use one per thread. */
typedef struct {
    sm_state state; /* the variant */
    sm_recording recording;
    sm_proposer proposer;
    sm_schedule schedule;
} sm_fuzzer;

/* Applies exactly `steps` entries to a copy of `start`, or fewer if the allowed kinds run out of
 * things to do. The same arguments give the same result. False only if an inspector objects. */
bool sm_fuzz(sm_fuzzer *fuzzer, const sm_state *start, uint64_t seed, uint32_t steps,
             const sm_fuzz_options *options, sm_error *error);

/* The same a pass at a time, on the state and recording that the fuzzer has, which must then not
 * move. The second is false, and does nothing, once the steps are spent or nothing is left to do.
 */
void sm_start_fuzzing(sm_fuzzer *fuzzer, uint64_t seed, uint32_t steps,
                      const sm_fuzz_options *options, sm_error *error);
bool sm_run_next_pass(sm_fuzzer *fuzzer);

void sm_fuzzer_free(sm_fuzzer *fuzzer);

#endif
