/* For merge_function_returns: the rewriting. */
#ifndef SM_MORPH_FUNCTION_SINGLE_RETURN_H
#define SM_MORPH_FUNCTION_SINGLE_RETURN_H

#include "base/map.h"
#include "morph/function/ways_out.h"

typedef struct {
    sm_id header, last_block, continue_target; /* fresh labels for the loop around the body */
    sm_id result;         /* fresh, for the returned value; 0 in a void function */
    sm_id spare;          /* stands for that on paths that do not return */
    sm_map flags, values; /* from each way out's label to the fresh ids of its two new phis */
    sm_map fillers;       /* from each of their old phis to what it takes from a returner */
} sm_single_return;

void sm_make_single_return(sm_state *s, const sm_inst *function, const sm_ways_out *ways,
                           const sm_single_return *ids);

#endif
