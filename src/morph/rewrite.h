/* Forms of sm_rewrite that carry over the marks of facts/marks.h. */
#ifndef SM_MORPH_REWRITE_H
#define SM_MORPH_REWRITE_H

#include "ir/edit.h"

/* For the same ids in another order, or under another opcode. */
void sm_rewrite_keeping_marks(sm_module *m, sm_inst *inst, uint32_t op, sm_operands operands);

/* For an instruction whose work is now shared with the new ones from `first` up to it. If it had a
 * marked operand, all of theirs and its own are marked. */
void sm_rewrite_as_last_step(sm_module *m, const sm_inst *first, sm_inst *inst, uint32_t op,
                             sm_operands operands);

#endif
