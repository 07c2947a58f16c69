/* What propagate_instruction_up and propagate_instruction_down share. */
#ifndef SM_MORPH_CONTROL_PROPAGATE_H
#define SM_MORPH_CONTROL_PROPAGATE_H

#include "ir/edit.h"

enum {
    /* Proposers leave wider forks and joins alone, so that one entry stays small. */
    SM_MOST_PROPOSED_EDGES = 8
};

/* Why the instruction cannot be replaced by copies in other blocks, or NULL. */
const char *sm_why_not_propagate(const sm_module *m, const sm_inst *inst);

/* Appends copies of the id's decorations to the annotations, and joins the same groups. */
void sm_copy_decorations(sm_module *m, sm_id from, sm_id to);

#endif
