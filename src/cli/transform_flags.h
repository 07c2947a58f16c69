/* The flags of `transform`, and the pipeline that they spell. */
#ifndef SM_CLI_TRANSFORM_FLAGS_H
#define SM_CLI_TRANSFORM_FLAGS_H

#include "cli/options.h"
#include "pipeline/pipeline.h"

enum {
    SM_TRANSFORM_OPTION_COUNT = 19,
    /* After the transforms themselves. */
    SM_CONFIGURED_STEPS = SM_TRANSFORM_COUNT,
    SM_DRAWN_STEPS,
};

typedef struct {
    sm_tags order; /* of the flags that give steps */
    uint64_t shuffle_seed, pulling_set, seed;
    bool robustness, no_collisions, rename, has_pulling_set, has_seed, has_set;
    const char *first_index_offset, *reserved, *entry_point, *stage, *pulled_entry_point;
    const char *config, *seed_file;
    sm_strings exempt, moves, modes, buffers, drawn;
    int set;
} sm_transform_flags;

void sm_list_transform_options(sm_transform_flags *flags, sm_option *options);
bool sm_pipeline_of_flags(sm_invocation *call, const sm_transform_flags *flags,
                          sm_pipeline *pipeline);

#endif
