/* What add_dead_break and add_dead_continue share: an edge that is never taken. */
#ifndef SM_MORPH_CONTROL_DEAD_EXIT_H
#define SM_MORPH_CONTROL_DEAD_EXIT_H

#include "morph/proposer.h"

typedef struct {
    sm_inst *from, *to;
    bool guard_value;
    sm_operands phi_values;
} sm_dead_exit;

/* All but whether `to` is a proper target. `from` ends with OpBranch. */
sm_verdict sm_check_dead_exit(sm_state *s, sm_dead_exit exit);
void sm_apply_dead_exit(sm_state *s, sm_dead_exit exit);

/* A block that ends with OpBranch, or NULL. */
sm_inst *sm_pick_exit_source(sm_proposer *p);
/* Draws the rest of an exit between the blocks, and supplies its constants. */
sm_dead_exit sm_propose_dead_exit(sm_proposer *p, sm_inst *from, sm_inst *to);

#endif
