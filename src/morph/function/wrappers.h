/* A wrapper is a function that does nothing but OpKill, OpUnreachable or OpTerminateInvocation. */
#ifndef SM_MORPH_FUNCTION_WRAPPERS_H
#define SM_MORPH_FUNCTION_WRAPPERS_H

#include "morph/proposer.h"

/* The module's first wrapper for the opcode, or NULL. */
sm_inst *sm_find_wrapper(const sm_module *m, uint32_t op);

void sm_propose_wrapper(sm_proposer *p, uint32_t op);

#endif
