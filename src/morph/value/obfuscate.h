/* Constant obfuscation: hiding a constant's value behind a load of a uniform that is known to hold
 * it, so that the compiler can no longer fold what depends on it. */
#ifndef SM_MORPH_VALUE_OBFUSCATE_H
#define SM_MORPH_VALUE_OBFUSCATE_H

#include "morph/proposer.h"

/* NULL if no uniform's value is known. */
const sm_uniform *sm_pick_uniform(sm_proposer *p);

/* Replaces the operand with a load of some uniform that matches it. False if there is none, or if
 * the operand must stay a constant. */
bool sm_obfuscate_number(sm_proposer *p, sm_inst *user, uint32_t index);

#endif
