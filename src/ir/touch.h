/* Edits list the blocks around each change to control flow, so that the flow analysis can be
 * computed again for their neighbourhood alone. */
#ifndef SM_IR_TOUCH_H
#define SM_IR_TOUCH_H

#include "ir/module.h"

/* For edit.c. `inst` is a label, a merge instruction or a terminator. The first lists its block and
 * all that it names, and the second its block and `target`, which may be any number. */
void sm_touch_flow(sm_module *m, const sm_inst *inst);
void sm_touch_edge(sm_module *m, const sm_inst *inst, sm_id target);

/* Of the function that holds `inst`. */
static inline bool sm_is_flow_known(const sm_module *m, const sm_inst *inst)
{
    return m->functions.items[sm_function_of(m, inst)->info].flow_known;
}

/* All of the function's flow is to be computed again. */
static inline void sm_forget_flow(sm_module *m, const sm_inst *function)
{
    sm_function_info *info = &m->functions.items[function->info];
    info->flow_known = false;
    info->touched = 0;
}

/* For one who has brought the flow up to date, or knows that it still is. */
void sm_vouch_for_flow(sm_module *m, const sm_inst *function);

/* Removed blocks come up too. */
#define sm_for_touched(block, m, function)                                                       \
    for (sm_inst *block = sm_maybe_at(m, (m)->functions.items[(function)->info].touched); block; \
         block = sm_maybe_at(m, (m)->blocks.items[block->info].next_touched))

#endif
