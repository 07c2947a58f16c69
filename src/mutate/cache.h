/* The live mutators, each under the module that it made last. A fuzzer often hands that straight
 * back, and the mutator then goes on with its facts and budgets. */
#ifndef SM_MUTATE_CACHE_H
#define SM_MUTATE_CACHE_H

#include "mutate/mutator.h"

typedef struct {
    uint64_t hash;
    sm_mutator *mutator;
} sm_cached_mutator;

/* A zeroed one is empty. */
typedef struct {
    SM_VECTOR(sm_cached_mutator) live; /* the one used least recently is first */
    sm_mutator *spare;                 /* the last to be dropped, whose memory serves again */
} sm_mutator_cache;

/* These two hand a mutator over, until it is given to one of the next two. NULL on a miss. */
sm_mutator *sm_take_cached(sm_mutator_cache *cache, uint64_t hash, const sm_words *module);
sm_mutator *sm_take_spare(sm_mutator_cache *cache);

/* Its words stay good until the next is dropped. */
void sm_keep_mutator(sm_mutator_cache *cache, uint32_t most, uint64_t hash, sm_mutator *mutator);
void sm_drop_mutator(sm_mutator_cache *cache, sm_mutator *mutator);

void sm_mutator_cache_free(sm_mutator_cache *cache);

#endif
