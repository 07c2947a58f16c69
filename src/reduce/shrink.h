/* Finds a short sequence whose variant is still interesting. Every entry that is left passes its
 * check, so the result stays equivalent to the input. */
#ifndef SM_REDUCE_SHRINK_H
#define SM_REDUCE_SHRINK_H

#include "engine/replay.h"
#include "reduce/search.h"
#include "shader/shader.h"

typedef struct {
    sm_test test;
    /* May be NULL. Called between tests, with the test's context and the best so far, when that has
     * changed. */
    void (*improved)(void *context, const sm_steps *steps, const sm_words *module);
    sm_arena *arena; /* for the entries that are rewritten */
} sm_shrink_options;

/* Leaves the best sequence in `steps` and its variant in `module`. It keeps the unsound entries
 * that it needs, but never lets a fine one become unsound. */
sm_search_result sm_shrink(const sm_shader *input, sm_steps *steps, sm_words *module,
                           const sm_shrink_options *options);

#endif
