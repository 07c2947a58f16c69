/* The reference interpreter: what Vulkan allows a shader to give, and whether it is defined. */
#ifndef SM_RUN_INTERP_INTERP_H
#define SM_RUN_INTERP_INTERP_H

#include "run/interp/observations.h"
#include "run/result.h"

typedef enum {
    SM_FINISHED,
    SM_UNDEFINED_BEHAVIOUR,
    SM_OUT_OF_STEPS,
    SM_CANNOT_JUDGE, /* it needs something that is not modelled */
} sm_conclusion;

typedef enum {
    SM_NO_FAULT,
    SM_UNDEFINED_OUTPUT,
    SM_UNDEFINED_BRANCH,
    SM_UNDEFINED_ADDRESS,
    SM_OUT_OF_BOUNDS,
    SM_BAD_DIVISION,
    SM_BAD_SHIFT,
    SM_BAD_CONVERSION,
    SM_REACHED_UNREACHABLE,
    SM_DIVERGENT_BARRIER,
    SM_DIVERGENT_DERIVATIVE,
    SM_DATA_RACE,
} sm_fault;

#define SM_NO_INVOCATION UINT32_MAX

typedef struct {
    sm_conclusion conclusion;
    sm_fault fault;
    const char *reason;    /* a phrase with static storage; NULL if it finished */
    sm_handle instruction; /* where it stopped, or 0 */
    sm_handle origin;      /* where an undefined value arose, or the other access of a race, or 0 */
    uint32_t invocation, other_invocation;
    uint64_t steps;
} sm_interpretation;

enum {
    SM_DEFAULT_STEP_LIMIT = 200 * 1000 * 1000, /* instructions, over all invocations */
    SM_MAX_INTERPRETER_MIB = 1024,
};

/* "undefined output", "data race" and so on. */
const char *sm_fault_name(sm_fault fault);

/* The module must be valid. `result` is good only if the interpreter finished. */
sm_interpretation sm_interpret(const sm_launch *launch, uint64_t step_limit, sm_result *result);
/* Also fills `seen`, unless that is NULL. */
sm_interpretation sm_observe(const sm_launch *launch, uint64_t step_limit, sm_result *result,
                             sm_observations *seen);

#endif
