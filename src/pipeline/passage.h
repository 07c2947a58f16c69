/* A module's way through a pipeline, with a host that follows the changes. */
#ifndef SM_PIPELINE_PASSAGE_H
#define SM_PIPELINE_PASSAGE_H

#include "pipeline/pipeline.h"
#include "shader/baseline.h"

/* A zeroed one may be used or freed. */
typedef struct {
    sm_piped piped;
    /* If so, the module means on `before` what the piped one means on `after`. Resources that
     * collide, or another first entry point, cannot be followed. */
    bool is_followed;
    sm_inputs before; /* as given, but with the attributes that the vertex buffers can hold */
    sm_inputs after;
} sm_passage;

/* `inputs` are complete ones for the module, or NULL. False if a transform fails. */
bool sm_pass_through(sm_passage *passage, const sm_pipeline *pipeline, const sm_words *module,
                     const sm_inputs *inputs, sm_error *error);

/* Interprets both sides of a passage that was followed. Unless they are the same, appends why. */
sm_likeness sm_judge_passage(const sm_passage *passage, const sm_words *module, sm_text *why);

void sm_passage_free(sm_passage *passage);

#endif
