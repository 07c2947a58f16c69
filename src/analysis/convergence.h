/* What invocations must come to together, or agree on. */
#ifndef SM_ANALYSIS_CONVERGENCE_H
#define SM_ANALYSIS_CONVERGENCE_H

#include "ir/module.h"

/* Whether a barrier, a derivative or a subgroup operation may run before the invocations that part
 * at the end of the block have met again. It looks at a bounded part of the module. */
bool sm_branch_controls_convergent_code(sm_module *m, const sm_inst *block);

/* Whether the module may compute an index that Vulkan wants the same in all invocations that run
 * it together: one into an array of descriptors, or into push constants. */
bool sm_may_compute_uniform_index(const sm_module *m);

#endif
