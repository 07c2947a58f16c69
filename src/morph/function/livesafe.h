/* A livesafe function ends, has no undefined behaviour, and touches only memory that does not
 * matter, provided that its arguments and that memory hold defined values. To keep them so, its
 * memory is set aside: other entries no longer trust that they may write there. */
#ifndef SM_MORPH_FUNCTION_LIVESAFE_H
#define SM_MORPH_FUNCTION_LIVESAFE_H

#include "morph/kind.h"

/* spirv-fuzz's rewriting of a valid function: it limits loops, clamps indices, and returns where
 * the function would kill. Gives the reason if that fails, and then leaves it half done. */
const char *sm_make_livesafe(sm_state *s, const sm_inst *function, const Sm__AddFunction *how);

/* Why the function is not livesafe even after that, or NULL. `before` is the module without it. */
const char *sm_why_not_harmless(sm_state *s, const sm_inst *function, const Sm__AddFunction *how,
                                const sm_module *before);

/* An initialised variable that does not matter, and that nothing uses yet. */
bool sm_can_set_aside(const sm_state *s, sm_id variable);

/* Claims that the function is livesafe, and sets its globals aside. */
void sm_record_livesafe(sm_state *s, const sm_inst *function);

#endif
