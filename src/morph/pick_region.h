/* Random bounds for a region (analysis/region.h). They are likely to bound one, not certain to. */
#ifndef SM_MORPH_PICK_REGION_H
#define SM_MORPH_PICK_REGION_H

#include "morph/proposer.h"

/* A reachable block that sm_supply_body_block has given, or NULL. */
sm_inst *sm_pick_region_entry(sm_proposer *p);

/* Follows straight-line code, or steps over a whole construct. NULL where that would leave the
 * block's own construct. */
sm_inst *sm_step_past(sm_module *m, const sm_inst *block);

/* The entry itself, or a block a few steps on. It may be a merge block or a selection's header. */
sm_inst *sm_pick_region_exit(sm_proposer *p, sm_inst *entry);

/* A block that holds the body of this one but none of its phis or variables, and is no merge block
 * or continue target. NULL if the split that this takes fails. */
sm_inst *sm_supply_body_block(sm_proposer *p, sm_inst *block);

#endif
