/* The code that reads one vertex attribute from a buffer of words. */
#ifndef SM_PIPELINE_FETCH_H
#define SM_PIPELINE_FETCH_H

#include "ir/build.h"
#include "pipeline/vertex_format.h"

enum {
    SM_MOST_IDS_PER_COMPONENT = 32
};

/* It remembers what it has read, so all its code must go to one block, in order. */
typedef struct {
    sm_attribute attribute;
    sm_id buffer;
    sm_id first_word; /* of the vertex or instance; 0 if the stride is */
    sm_id words[5], units[4], unpacked[2];
} sm_fetch;

/* As the format's sm_shader_scalar. One that the format lacks comes from (0, 0, 0, 1). */
sm_id sm_fetch_component(sm_builder *b, sm_fetch *fetch, uint32_t component);

#endif
