/* Finds a short subsequence whose variant is still interesting. Only entries are removed, so the
 * result stays equivalent to the input. */
#ifndef SM_REDUCE_SHRINK_H
#define SM_REDUCE_SHRINK_H

#include "engine/replay.h"
#include "tools/spirv_tools.h"

typedef enum {
    SM_BORING,
    SM_INTERESTING,
    SM_GIVE_UP, /* end the search with what it has */
} sm_interest;

typedef struct {
    /* Called from up to `jobs` threads at once, each with its own `job` below that. */
    sm_interest (*test)(void *context, uint32_t job, const sm_words *module);
    /* May be NULL. Called between tests, with the best so far, when that has changed. */
    void (*improved)(void *context, const sm_steps *steps, const sm_words *module);
    void *context;
    uint32_t jobs; /* the result is the same for any number */
    sm_environment environment;
} sm_shrink_options;

typedef struct {
    sm_interest start; /* what the test made of the whole sequence */
    bool finished;     /* no single entry can be removed */
    uint32_t tests;
} sm_shrink_result;

/* Leaves the best sequence in `steps` and its variant in `module`. It keeps the unsound entries
 * that it needs, but never lets a fine one become unsound. */
sm_shrink_result sm_shrink(const sm_state *input, sm_steps *steps, sm_words *module,
                           const sm_shrink_options *options);

#endif
