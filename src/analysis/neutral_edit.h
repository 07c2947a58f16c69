/* Edits to merge instructions, branches and functions that add and remove no edge and no call, and
 * so keep the analyses that a plain edit would discard. */
#ifndef SM_ANALYSIS_NEUTRAL_EDIT_H
#define SM_ANALYSIS_NEUTRAL_EDIT_H

#include "ir/edit.h"

/* A control mask and its parameters, in place of all that follows the labels. */
void sm_set_merge_control(sm_module *m, sm_inst *merge, sm_operands control);

/* These two are for an OpBranchConditional. Weights go with their targets. */
void sm_set_branch_weights(sm_module *m, sm_inst *branch, uint32_t if_true, uint32_t if_false);
void sm_swap_branch_targets(sm_module *m, sm_inst *branch);

void sm_set_function_control(sm_module *m, sm_inst *function, uint32_t control);

/* For two children of one parent, such as variables or functions. */
void sm_swap_places(sm_module *m, sm_inst *a, sm_inst *b);

#endif
