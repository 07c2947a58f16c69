/* The options that name compilers, for every command that takes them. */
#ifndef SM_CLI_TARGETS_H
#define SM_CLI_TARGETS_H

#include "cli/cli.h"
#include "hunt/hunt.h"

/* Start with SM_NEW_TARGET_OPTIONS. */
typedef struct {
    sm_strings specs, files;
    const char *opt_flags, *cross_flags;
    double seconds;
    uint64_t memory;
    bool has_timeout, has_memory;
} sm_target_options;

#define SM_NEW_TARGET_OPTIONS         \
    {                                 \
        .seconds = 10, .memory = 4096 \
    }

/* clang-format off */
#define SM_TARGET_OPTIONS(o)                                                                       \
    {"--target", NULL, "T", "spirv-opt[=PATH], spirv-cross[=PATH], vulkan[=ICD.json], "            \
     "vulkan-compile[=ICD.json] or cmd=WORDS; may be repeated", .texts = &(o)->specs},             \
    {"--targets", NULL, "FILE", "JSON: targets with their own arguments, environment and limits",  \
     .texts = &(o)->files},                                                                        \
    {"--timeout", NULL, "S", "time limit of each run of a compiler (10s)",                         \
     .seconds = &(o)->seconds, .given = &(o)->has_timeout},                                        \
    {"--memory", NULL, "MIB", "its limit of resident memory (4096)", .number = &(o)->memory,       \
     .least = 1, .most = UINT32_MAX, .given = &(o)->has_memory}

#define SM_FLAG_OPTIONS(o)                                                                         \
    {"--opt-flags", NULL, "WORDS", "fixed flags for spirv-opt, such as -O",                        \
     .text = &(o)->opt_flags},                                                                     \
    {"--cross-flags", NULL, "WORDS", "fixed flags for spirv-cross, such as -V",                    \
     .text = &(o)->cross_flags}
/* clang-format on */

/* Parses and locates them. */
bool sm_open_targets(sm_invocation *call, const sm_target_options *options, sm_targets *targets);

/* From now on Ctrl-C sets their `stop`. */
sm_limits sm_limits_of(const sm_target_options *options);

/* What `hunt` and `triage` share: completes the options, runs the hunt and prints its report. */
bool sm_run_hunt(sm_invocation *call, const sm_target_options *targets, sm_hunt_options *hunt,
                 uint32_t *findings);

#endif
