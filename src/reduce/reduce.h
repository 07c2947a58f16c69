/* Makes a module as small as it can be while it is still interesting. Its meaning is not kept. */
#ifndef SM_REDUCE_REDUCE_H
#define SM_REDUCE_REDUCE_H

#include "reduce/defined.h"
#include "reduce/search.h"
#include "tools/environment.h"

/* The two callbacks may be NULL, and get the test's context. */
typedef struct {
    sm_test test;
    /* Called between tests, with the best so far, when that has changed. */
    void (*improved)(void *context, const sm_words *module);
    /* Called as the test is, for a candidate that should have been valid and is not. */
    void (*invalid)(void *context, const sm_words *module, const char *reduction,
                    const char *complaint);
    sm_environment environment;
    bool may_be_invalid; /* the module and the candidates; the environment is unused */
    const sm_definedness *definedness; /* if the candidates must be defined */
    sm_id only_function;               /* to edit, or 0 */
} sm_reduce_options;

/* Leaves the best module in `module`. */
sm_search_result sm_reduce(sm_words *module, const sm_reduce_options *options);

#endif
