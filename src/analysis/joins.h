/* What structured control flow says about appending a block to its sole predecessor, which ends
 * with OpBranch. Each gives the reason against, or NULL. */
#ifndef SM_ANALYSIS_JOINS_H
#define SM_ANALYSIS_JOINS_H

#include "ir/module.h"

/* By spirv-fuzz's rules. */
const char *sm_why_not_join(sm_module *m, const sm_inst *block);
/* What those miss. */
const char *sm_why_join_is_invalid(sm_module *m, const sm_inst *block);

#endif
