/* For proposers that need a plain block in front of a loop. */
#ifndef SM_MORPH_CONTROL_PREHEADER_H
#define SM_MORPH_CONTROL_PREHEADER_H

#include "morph/proposer.h"

/* The one block outside the loop that leads to `header`, ends with OpBranch and is no header
 * itself. add_loop_preheader adds it if the loop has none. NULL if that fails. */
sm_inst *sm_supply_preheader(sm_proposer *p, const sm_inst *header);

#endif
