/* The ways out of a function: blocks that end with anything but a branch. */
#ifndef SM_ANALYSIS_EXITS_H
#define SM_ANALYSIS_EXITS_H

#include "ir/module.h"

/* Whether every path from `block` out of its function passes `gate`. This searches, but stops once
 * it is sure of a way out. */
bool sm_post_dominates(sm_module *m, const sm_inst *gate, sm_inst *block);

/* Whether some path from `block` leaves its function. */
bool sm_reaches_way_out(sm_module *m, sm_inst *block);

#endif
