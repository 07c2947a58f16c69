/* For merge_function_returns: the blocks through which a function's returns would break out of
 * their loops, and what speaks against the new edges. */
#ifndef SM_MORPH_FUNCTION_WAYS_OUT_H
#define SM_MORPH_FUNCTION_WAYS_OUT_H

#include "morph/kind.h"

typedef struct {
    const sm_inst *loop; /* its OpLoopMerge */
    sm_inst *block;      /* its merge block */
    uint32_t depth;      /* how many constructs lie around that */
    /* The returning blocks, and the ways out of inner loops, that would branch here; by id. */
    sm_inst_list returners;
    sm_inst_list bypassed; /* the dominators of `block` that their edges would go around */
} sm_way_out;

/* It lives in the module's scratch arena. */
typedef struct {
    SM_LIST(sm_way_out) loops; /* the deepest first, then by id */
    sm_inst_list outermost;    /* the returners that lie in no loop, by id */
} sm_ways_out;

/* The function's reachable blocks that end in a terminator of this sort. */
sm_inst_list sm_reachable_exits(sm_module *m, const sm_inst *function, bool (*is_exit)(uint32_t));

sm_ways_out sm_find_ways_out(sm_module *m, sm_inst_list returning);

/* Why spirv-fuzz refuses the new edges, or crashes on them; or NULL. */
const char *sm_why_not_bypass(sm_module *m, const sm_way_out *way);

/* Why the new edges into the block are unsound whatever values they bring, or NULL. */
const char *sm_why_not_leave_by(sm_state *s, const sm_way_out *way);

void sm_sort_by_id(sm_inst_list *blocks);

#endif
