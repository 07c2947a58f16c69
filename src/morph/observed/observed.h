/* What the kinds that rest on a value's known range share. */
#ifndef SM_MORPH_OBSERVED_OBSERVED_H
#define SM_MORPH_OBSERVED_OBSERVED_H

#include "morph/own.h"

/* The definition of an id whose range is known, or NULL. */
static inline sm_inst *sm_pick_observed(sm_proposer *p)
{
    const sm_known_ranges *ranges = &p->facts->ranges;
    sm_id id = ranges->ids.count ? ranges->ids.items[sm_below(p, ranges->ids.count)] : 0;
    return sm_range_of(ranges, id) ? sm_def(p->module, id) : NULL;
}

#endif
