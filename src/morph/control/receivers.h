/* The successors that propagate_instruction_down copies an instruction into. */
#ifndef SM_MORPH_CONTROL_RECEIVERS_H
#define SM_MORPH_CONTROL_RECEIVERS_H

#include "ir/module.h"

/* The successors of the instruction's block at whose start all of its operands are available, each
 * once. They come in spirv-fuzz's order, which decides the ids and operands of the result. */
sm_inst_list sm_receivers_of(sm_module *m, const sm_inst *inst);

#endif
