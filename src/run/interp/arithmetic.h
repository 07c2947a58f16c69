/* The instructions that compute a value from values alone. */
#ifndef SM_RUN_INTERP_ARITHMETIC_H
#define SM_RUN_INTERP_ARITHMETIC_H

#include "run/interp/op.h"

/* Each sets `run`, and perhaps `detail`, in an op that has all else. False if the instruction is
 * not one of theirs. They leave out copies, composites, OpSelect, and Modf and Frexp with a
 * pointer. */
bool sm_choose_arithmetic(sm_op *op, uint32_t opcode);
bool sm_choose_glsl(sm_op *op, uint32_t instruction);

/* For NoSignedWrap and NoUnsignedWrap: an op with the fields of the decorated one, to run after it.
 * It makes the components that wrapped undefined. */
bool sm_choose_no_wrap(sm_op *op, uint32_t opcode, bool is_signed);

#endif
