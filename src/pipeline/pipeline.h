/* An ordered list of host-side transforms: how it is read, drawn and run. */
#ifndef SM_PIPELINE_PIPELINE_H
#define SM_PIPELINE_PIPELINE_H

#include "base/text.h"
#include "pipeline/changes.h"

enum {
    SM_MAX_TRANSFORMS = 256,
    SM_TRANSFORM_COUNT = 7,
};

typedef enum {
    SM_SHUFFLE,
    SM_ROBUSTNESS,
    SM_FIRST_INDEX_OFFSET,
    SM_REMAP,
    SM_RENAME,
    SM_SINGLE_ENTRY_POINT,
    SM_VERTEX_PULLING,
} sm_transform_number;

const char *sm_transform_name(uint32_t number);

/* A zeroed one is empty. A step is a configuration as the file has it, and has been checked. One
 * that has "random" is drawn when its turn comes, to fit the module as it then stands. */
typedef struct {
    json_t *steps;
} sm_pipeline;

static inline uint32_t sm_step_count(const sm_pipeline *pipeline)
{
    return (uint32_t)json_array_size(pipeline->steps);
}

const char *sm_step_name(const sm_pipeline *pipeline, uint32_t index);

/* Takes the reference to `step`, even if it is refused. */
bool sm_add_step(sm_pipeline *pipeline, json_t *step, sm_error *error);
/* All the steps of a configuration file, or none. */
bool sm_add_configured_steps(sm_pipeline *pipeline, const sm_bytes *json, sm_error *error);
bool sm_add_steps_from_file(sm_pipeline *pipeline, const char *path, sm_error *error);
/* One transform, whose configuration is drawn. */
bool sm_add_drawn_step(sm_pipeline *pipeline, const char *name, uint64_t seed, sm_error *error);

typedef enum {
    SM_RANDOM_SET, /* some of the transforms, now and then out of their order */
    SM_ALL_TRANSFORMS,
    SM_PLATFORM_INDEPENDENT_SET,
} sm_transform_set;

bool sm_add_drawn_steps(sm_pipeline *pipeline, sm_transform_set set, uint64_t seed,
                        sm_error *error);
uint64_t sm_seed_of_bytes(const void *data, size_t size);

void sm_pipeline_copy(sm_pipeline *to, const sm_pipeline *from);
void sm_remove_step(sm_pipeline *pipeline, uint32_t index);
/* Appends the configuration file. */
void sm_pipeline_to_json(const sm_pipeline *pipeline, sm_text *text);
void sm_pipeline_free(sm_pipeline *pipeline);

/* A zeroed one may be filled or freed. */
typedef struct {
    sm_module module;
    sm_words words;
    sm_pipeline resolved; /* the steps that ran, or failed, with nothing left to draw */
    sm_words changes;     /* for each of those that ran, how many places it changed */
    sm_host_changes host;
    bool keeps_first_entry_point;
} sm_piped;

/* The module is valid. After an error only `resolved` is of use. */
bool sm_run_pipeline(const sm_pipeline *pipeline, const sm_words *module, sm_piped *piped,
                     sm_error *error);
/* Appends what ran, and what the host must follow. */
void sm_piped_to_json(const sm_piped *piped, sm_text *text);
void sm_piped_free(sm_piped *piped);

#endif
