/* One run of the program that stands in for spirv-fuzz. */
#ifndef SM_CLI_COMPAT_SPIRV_FUZZ_H
#define SM_CLI_COMPAT_SPIRV_FUZZ_H

#include "cli/cli.h"

typedef struct {
    sm_strings outputs;
    const char *donors, *replay, *shrink, *prefix;
    uint64_t seed, step_limit;
    int64_t range;
    int strategy, language;
    bool seed_given, all_passes, validates_passes, validates_replay, renders_red;
    sm_replay_input input;
} sm_compat_run;

/* Leaves the best sequence in the input's steps, and its variant in the shader's words. */
bool sm_compat_shrink(sm_invocation *call, sm_compat_run *run, sm_inspector inspector);

#endif
