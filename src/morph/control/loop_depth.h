/* How often code may be repeated, for proposers that must not make a shader slow. */
#ifndef SM_MORPH_CONTROL_LOOP_DEPTH_H
#define SM_MORPH_CONTROL_LOOP_DEPTH_H

#include "morph/kind.h"

/* The most loops that can be around the block when it runs, those of callers included, or `limit`
 * if that is less. It is also `limit` if the callers are too many to look at, or if one is livesafe
 * and so may yet be called from within any loop. */
uint32_t sm_loop_depth(sm_state *s, const sm_inst *block, uint32_t limit);

#endif
