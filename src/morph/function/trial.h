/* Asking the validator about a new function. Its time goes by the module's size, so it is shown
 * only what has a bearing on that function. */
#ifndef SM_MORPH_FUNCTION_TRIAL_H
#define SM_MORPH_FUNCTION_TRIAL_H

#include "morph/kind.h"

/* `function` is of the state's module, which stays as it is. */
sm_answer sm_judge_function(const sm_state *s, const sm_inst *function);

#endif
