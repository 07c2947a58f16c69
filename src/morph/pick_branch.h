#ifndef SM_MORPH_PICK_BRANCH_H
#define SM_MORPH_PICK_BRANCH_H

#include "morph/pick.h"

/* Any OpBranchConditional, or NULL. A guard's was made as an OpBranch, so SM_PICK_OP misses it. */
static inline sm_inst *sm_pick_conditional_branch(sm_proposer *p)
{
    const sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    sm_inst *exit = block ? sm_terminator(p->module, block) : NULL;
    return exit && exit->op == SpvOpBranchConditional ? exit
                                                      : SM_PICK_OP(p, SpvOpBranchConditional);
}

#endif
