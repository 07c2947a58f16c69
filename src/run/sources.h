/* Gathers a run's inputs from a seed, facts and files. */
#ifndef SM_RUN_SOURCES_H
#define SM_RUN_SOURCES_H

#include "base/text.h"
#include "facts/uniforms.h"
#include "run/inputs.h"

/* Raw bytes for a buffer, or a PNG for an image. */
typedef struct {
    uint32_t set, binding, element;
    const char *path;
    const void *data; /* unless it is NULL, this is the content, and the path only a name */
    size_t size;
} sm_bind;

/* From the weakest to the strongest. What none of them gives is generated. */
typedef struct {
    const sm_uniforms *facts; /* of the module; may be NULL */
    const char *file;         /* our JSON or a GraphicsFuzz shader job's; may be NULL */
    const sm_bind *binds;
    uint32_t bind_count;
    bool has_seed;
    uint64_t seed;
    uint32_t groups[3], width, height; /* 0 where they are not given */
    SpvImageFormat format;

    const char *module_name; /* for errors */
    const char *entry_point;
    bool pipeline_only; /* see sm_prepare_pipeline */
    sm_warnings warnings;
} sm_input_sources;

/* Fills zeroed `inputs` and prepares the launch. Free both after, even if it fails. */
bool sm_gather_inputs(sm_launch *launch, sm_module *m, sm_inputs *inputs,
                      const sm_input_sources *sources, sm_error *error);

/* Appends a file from which sm_gather_inputs gives the launch the same inputs. */
void sm_inputs_to_json(const sm_launch *launch, sm_text *json);

#endif
