/* Where a pointer comes from, and whether a new access through it is safe. Each sm_why_ function
 * gives the reason against, or NULL if there is none. */
#ifndef SM_ANALYSIS_POINTERS_H
#define SM_ANALYSIS_POINTERS_H

#include "ir/module.h"

/* The variable or parameter behind access chains and copies, or NULL if it cannot be told. */
sm_inst *sm_pointer_root(const sm_module *m, sm_id pointer);

/* The variable, and then every pointer that may lead into it: chains, copies, selections and
 * parameters, though none that went through memory. In the module's scratch arena. */
sm_inst_list sm_derived_pointers(sm_module *m, sm_id variable);
/* Whether those are all chains and copies. */
bool sm_are_plain_pointers(sm_inst_list derived);

/* Whether every index on the way from the root is certainly in range. */
bool sm_pointer_is_in_bounds(sm_module *m, sm_id pointer);

/* Whether the pointer is to an array of descriptors. */
bool sm_points_to_descriptor_array(const sm_module *m, sm_id pointer);

/* Whether the variable is a storage buffer, in its old form or its new. */
bool sm_is_writable_buffer(const sm_module *m, sm_id variable);

/* By spirv-fuzz's rule, which misses some: see sm_why_not_write. */
bool sm_pointer_is_read_only(const sm_module *m, sm_id pointer);

/* Whether two reads of the memory may differ with no write between. True if it cannot be told. */
bool sm_pointer_may_be_volatile(sm_module *m, sm_id pointer);

/* Whether some function may see this Function or Private variable, or parameter, under a second
 * name. That is harmless while nothing writes to it, but a compiler may assume that it is not so.
 */
bool sm_may_be_aliased(sm_module *m, const sm_inst *root);

/* These three are about validity and static use, so they hold for code that never runs too. */
const char *sm_why_not_mention(sm_module *m, sm_id pointer, const sm_inst *function);
const char *sm_why_not_read(sm_module *m, sm_id pointer, const sm_inst *function);
const char *sm_why_not_write(sm_module *m, sm_id pointer, const sm_inst *function);

/* What further speaks against a read that does run. */
const char *sm_why_not_really_read(sm_module *m, sm_id pointer);

#endif
