/* A wrapper is a function that does nothing but OpKill, OpUnreachable or OpTerminateInvocation. */
#ifndef SM_MORPH_FUNCTION_WRAPPERS_H
#define SM_MORPH_FUNCTION_WRAPPERS_H

#include "morph/proposer.h"

static inline bool sm_returns_value(const sm_module *m, const sm_inst *function)
{
    return sm_op_of(m, function->type) != SpvOpTypeVoid;
}

/* The module's first wrapper for the opcode, or NULL. */
sm_inst *sm_find_wrapper(const sm_module *m, uint32_t op);

void sm_propose_wrapper(sm_proposer *p, uint32_t op);

/* Replaces an early terminator with a call and a return, adding the wrapper if there is none. */
bool sm_propose_wrapping(sm_proposer *p, const sm_inst *terminator);

#endif
