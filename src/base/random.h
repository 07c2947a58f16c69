/* Seeded random numbers (SplitMix64): every seed, 0 included, starts a good stream. */
#ifndef SM_BASE_RANDOM_H
#define SM_BASE_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} sm_random;

static inline uint64_t sm_random_next(sm_random *random)
{
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebu;
    return mixed ^ (mixed >> 31);
}

/* In [0, limit), or 0 if the limit is. */
static inline uint32_t sm_random_below(sm_random *random, uint32_t limit)
{
    return (uint32_t)(((sm_random_next(random) >> 32) * limit) >> 32);
}

/* In [low, high]. */
static inline uint32_t sm_random_between(sm_random *random, uint32_t low, uint32_t high)
{
    return low + sm_random_below(random, high - low + 1);
}

static inline bool sm_random_chance(sm_random *random, uint32_t percent)
{
    return sm_random_below(random, 100) < percent;
}

static inline void sm_random_shuffle(sm_random *random, uint32_t *items, uint32_t count)
{
    for (; count > 1; count--) {
        uint32_t chosen = sm_random_below(random, count), last = items[count - 1];
        items[count - 1] = items[chosen];
        items[chosen] = last;
    }
}

#endif
