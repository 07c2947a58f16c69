/* Selecting on an undefined condition gives an undefined value, but branching on one is undefined
 * behaviour. */
#ifndef SM_MORPH_CONTROL_CONDITIONS_H
#define SM_MORPH_CONTROL_CONDITIONS_H

#include "morph/kind.h"

/* True only if the condition is defined in every run that reaches `point` and has no undefined
 * behaviour. It looks at a bounded number of instructions. */
bool sm_is_safe_to_branch_on(sm_state *s, sm_id condition, const sm_inst *point);

#endif
