/* Dominators, for a whole function or a stretch of it. Only flow_update.c needs this. */
#ifndef SM_ANALYSIS_DOMINATORS_H
#define SM_ANALYSIS_DOMINATORS_H

#include "analysis/cfg.h"

/* Values of sm_block_info.number. */
enum {
    SM_OUTSIDE_STRETCH = 0,
    SM_IN_STRETCH = INT32_MAX,
};

/* What `top` leads to, short of the blocks that it does not dominate and those that `bottom` does.
 * Both keep their intervals. */
typedef struct {
    sm_inst *top;
    sm_inst *bottom;     /* may be NULL */
    const sm_inst *cut;  /* taken to have no successors; may be NULL */
    sm_inst_list blocks; /* with `top` and `bottom`; each is numbered SM_IN_STRETCH */
} sm_stretch;

/* Gives each block that `top` reaches its dominator, its interval and another number. False if
 * `bottom` is not among them, or if there is no room for the intervals. */
bool sm_find_dominators(sm_module *m, const sm_stretch *stretch);

#endif
