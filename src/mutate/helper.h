/* The mutators live inside the compiler under test, which may hold another SPIRV-Tools. They reach
 * ours through spvmorph-helper, which also contains its crashes and hangs. */
#ifndef SM_MUTATE_HELPER_H
#define SM_MUTATE_HELPER_H

#include "mutate/settings.h"
#include "process/worker.h"

typedef enum {
    SM_GREET,       /* the argument is our version */
    SM_VALIDATE,    /* the answer is the environment */
    SM_OPTIMISE,    /* the argument is the pass's flag */
    SM_LOAD_DONORS, /* it is a path; each donor comes after its length, and the answer has warnings
                     */
} sm_errand;

typedef struct {
    sm_errand errand;
    const char *environment; /* as sm_describe_environment has it; empty to follow the module */
    const char *argument;
} sm_helper_request;

/* A zeroed one is started when it is first asked, and again after it has died. */
typedef struct {
    sm_worker worker;
    pid_t owner;
    uint64_t path_hash; /* of the setting that it was started with */
    const char *answer; /* good until the next request */
    sm_bytes request, reply;
    sm_outcome outcome;
} sm_helper;

/* Fails if it cannot be run, is of another release, or does not know the settings' environment. */
bool sm_start_helper(sm_helper *helper, const sm_mutator_settings *settings, sm_error *error);

/* `module` and `result` may be NULL. It is a system error if the helper cannot be run; if it
 * refuses, crashes or hangs, the input is at fault. */
bool sm_ask_helper(sm_helper *helper, const sm_mutator_settings *settings,
                   sm_helper_request request, const sm_words *module, sm_words *result,
                   sm_error *error);

void sm_helper_free(sm_helper *helper);

#endif
