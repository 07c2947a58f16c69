/* The values that a run left behind. */
#ifndef SM_RUN_INTERP_OBSERVATIONS_H
#define SM_RUN_INTERP_OBSERVATIONS_H

#include "ir/module.h"

enum {
    SM_MAX_OBSERVED_SCALARS = 16
};

typedef struct {
    sm_id value;
    uint32_t least, most; /* perhaps by way of 0 */
} sm_seen_range;

/* A zeroed one may be filled. */
typedef struct {
    sm_words starts; /* by id: one more than where its scalars start, or 0 */
    SM_VECTOR(uint64_t) scalars;
    /* The labels of blocks that no device would reach either. None, if any branch was in doubt. */
    sm_words unreached;
    /* If asked for, since it doubles the steps: those of the words that were exact each time that
     * they were computed. None, likewise. */
    bool wants_ranges;
    SM_VECTOR(sm_seen_range) ranges;
} sm_observations;

static inline void sm_observations_free(sm_observations *seen)
{
    sm_vector_free(&seen->starts);
    sm_vector_free(&seen->scalars);
    sm_vector_free(&seen->unreached);
    sm_vector_free(&seen->ranges);
}

/* The bits that the value last had in some invocation, depth first, or zeros if it never had any.
 * NULL if it was not watched. */
static inline const uint64_t *sm_observed(const sm_observations *seen, sm_id value)
{
    uint32_t start = value < seen->starts.count ? seen->starts.items[value] : 0;
    return start ? seen->scalars.items + start - 1 : NULL;
}

#endif
