/* Which values may be used where. */
#ifndef SM_ANALYSIS_AVAILABILITY_H
#define SM_ANALYSIS_AVAILABILITY_H

#include "analysis/cfg.h"

/* Not among the phis or variables, nor the branch that follows a merge instruction. */
static inline bool sm_can_insert_before(const sm_module *m, const sm_inst *inst)
{
    return !sm_is_in_prologue(m, inst) && !(inst->prev && sm_is_merge(sm_at(m, inst->prev)->op));
}

/* Whether a new instruction before `point`, which lies in a block, could use the id. */
bool sm_is_available_before(sm_module *m, sm_id id, const sm_inst *point);

/* Whether the id could be operand `index` of `user`. */
bool sm_is_available_at_use(sm_module *m, sm_id id, sm_inst *user, uint32_t index);

#endif
