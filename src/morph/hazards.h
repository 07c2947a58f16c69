/* What can go wrong when code is moved, copied, or run on new paths. */
#ifndef SM_MORPH_HAZARDS_H
#define SM_MORPH_HAZARDS_H

#include "morph/kind.h"

/* Whether an instruction with a pure opcode may have operands that it is not defined for: a zero
 * divisor, say, or an index, shift or conversion out of range. If so it must not run on a new path,
 * nor with new operands. */
bool sm_may_trap(sm_state *s, const sm_inst *inst);

/* Whether the instruction's result is undefined for some operands that it does not trap on. */
bool sm_is_partial(const sm_module *m, const sm_inst *inst);

/* Why a new phi cannot have this type, or NULL. */
const char *sm_why_not_phi_of(sm_module *m, sm_id type);

/* Whether the module could notice that invocations which parted at a new branch have not come back
 * together at its merge block. Vulkan promises that they do only where control flow is uniform. */
bool sm_may_notice_divergence(const sm_module *m);

#endif
