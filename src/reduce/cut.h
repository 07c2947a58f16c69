/* Removing instructions and operands, with all that depends on them. */
#ifndef SM_REDUCE_CUT_H
#define SM_REDUCE_CUT_H

#include "reduce/reduction.h"

/* Names, decorations and interfaces mention an id without using it. */
bool sm_is_used(const sm_module *m, sm_id id);

/* Removes something that nothing outside it uses, with the notes on it and on its children. */
void sm_erase(sm_module *m, sm_inst *inst);

/* Removes a value, parameter, variable or statement. Its users take a constant instead or, if its
 * type has none, go too. */
void sm_cut(sm_subject *s, sm_inst *inst);

#endif
