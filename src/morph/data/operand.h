/* The two sorts of operand that these kinds send on a detour. Each has a filter, and a function
 * that says why a use is not of such a value or cannot be rerouted, or else gives NULL. */
#ifndef SM_MORPH_DATA_OPERAND_H
#define SM_MORPH_DATA_OPERAND_H

#include "morph/own.h"

/* A scalar, or a vector that formulas have lanes for. */
bool sm_is_lanewise(sm_module *m, const sm_inst *value, uint32_t unused);
const char *sm_why_not_reroute_lanes(sm_state *s, sm_use use);

/* The value is small, and its type may be nested and kept in any variable. */
bool sm_can_be_carried(sm_module *m, const sm_inst *value, uint32_t unused);
const char *sm_why_not_carry_operand(sm_state *s, sm_use use);

#endif
