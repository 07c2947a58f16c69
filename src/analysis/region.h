/* A single-entry, single-exit region: the blocks that its entry dominates and its exit
 * post-dominates. */
#ifndef SM_ANALYSIS_REGION_H
#define SM_ANALYSIS_REGION_H

#include "ir/inst_set.h"

/* It lives in the module's scratch arena. */
typedef struct {
    sm_inst *entry, *exit;
    sm_inst_list blocks; /* in layout order */
    sm_inst_set members;
} sm_region;

/* NULL if the two blocks bound a region that is left only through its exit and cuts no construct
 * in two (the exit may be a header, whose construct then lies outside); otherwise the reason. */
const char *sm_find_region(sm_module *m, sm_inst *entry, sm_inst *exit, sm_region *region);

static inline bool sm_region_holds(const sm_region *region, const sm_inst *block)
{
    return sm_set_holds(&region->members, block);
}

/* Whether the id labels one of its blocks, or is a result in one. */
bool sm_region_defines(const sm_module *m, const sm_region *region, sm_id id);

bool sm_region_is_entered_from_unreachable_block(sm_module *m, const sm_region *region);

/* The parameters that the region uses, then in layout order the results from outside that it uses
 * before the exit's terminator. */
sm_inst_list sm_region_inputs(sm_module *m, const sm_region *region);

/* In layout order, the region's results that are used outside it or by the exit's terminator. */
sm_inst_list sm_region_outputs(sm_module *m, const sm_region *region);

#endif
