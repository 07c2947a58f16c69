/* The ranges that integers were seen to keep to. */
#ifndef SM_FACTS_RANGES_H
#define SM_FACTS_RANGES_H

#include "ir/module.h"

/* From `least` up to `most`, perhaps by way of 0: so it serves signed numbers too. */
typedef struct {
    uint32_t least, most;
} sm_interval;

/* Of scalar integers of 32 bits: each time that one is computed it is defined, and in its range. So
 * what runs an instruction on a new path must forget the range of its result. A zeroed one is
 * empty.
 */
typedef struct {
    sm_words ids;    /* all that ever had one, for picking */
    sm_words places; /* by id: one more than its place below, or 0 */
    SM_VECTOR(sm_interval) items;
} sm_known_ranges;

/* NULL if none is known. */
static inline const sm_interval *sm_range_of(const sm_known_ranges *ranges, sm_id id)
{
    uint32_t place = id < ranges->places.count ? ranges->places.items[id] : 0;
    return place ? &ranges->items.items[place - 1] : NULL;
}

static inline void sm_add_range(sm_known_ranges *ranges, sm_id id, sm_interval range)
{
    sm_vector_cover(&ranges->places, id);
    sm_vector_push(&ranges->ids, id);
    sm_vector_push(&ranges->items, range);
    ranges->places.items[id] = ranges->items.count;
}

static inline void sm_forget_range(sm_known_ranges *ranges, sm_id id)
{
    if (id < ranges->places.count)
        ranges->places.items[id] = 0;
}

#endif
