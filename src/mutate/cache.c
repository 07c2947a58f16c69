#include "mutate/cache.h"

#include <string.h>

static sm_mutator *take_at(sm_mutator_cache *cache, uint32_t position)
{
    sm_cached_mutator *slot = &cache->live.items[position];
    sm_mutator *mutator = slot->mutator;
    memmove(slot, slot + 1, (--cache->live.count - position) * sizeof *slot);
    return mutator;
}

sm_mutator *sm_take_cached(sm_mutator_cache *cache, uint64_t hash, const sm_words *module)
{
    for (uint32_t i = cache->live.count; i--;) {
        const sm_cached_mutator *slot = &cache->live.items[i];
        if (slot->hash == hash && sm_same_words(&slot->mutator->words, module))
            return take_at(cache, i);
    }
    return NULL;
}

sm_mutator *sm_take_spare(sm_mutator_cache *cache)
{
    sm_mutator *mutator = cache->spare ? cache->spare : sm_allocate(sizeof *mutator);
    cache->spare = NULL;
    return mutator;
}

void sm_keep_mutator(sm_mutator_cache *cache, uint32_t most, uint64_t hash, sm_mutator *mutator)
{
    sm_mutator *twin = sm_take_cached(cache, hash, &mutator->words);
    if (twin)
        sm_drop_mutator(cache, twin);
    sm_vector_push(&cache->live, (sm_cached_mutator){hash, mutator});
    while (cache->live.count > most)
        sm_drop_mutator(cache, take_at(cache, 0));
}

void sm_drop_mutator(sm_mutator_cache *cache, sm_mutator *mutator)
{
    if (cache->spare)
        sm_mutator_free(cache->spare);
    free(cache->spare);
    cache->spare = mutator;
}

void sm_mutator_cache_free(sm_mutator_cache *cache)
{
    while (cache->live.count)
        sm_drop_mutator(cache, take_at(cache, cache->live.count - 1));
    sm_drop_mutator(cache, NULL);
    sm_vector_free(&cache->live);
}
