/* The other end of mutate/helper.h. */
#ifndef SM_CLI_HELPER_SERVE_H
#define SM_CLI_HELPER_SERVE_H

#include "tools/environment.h"
#include "tools/optimiser.h"

/* The tests have faulty ones. */
typedef struct {
    bool (*run_pass)(const char *environment, const char *flag, const uint32_t *words, size_t count,
                     sm_optimiser_sink sink);
    /* May be NULL. What it objects to is invalid. */
    bool (*object)(const sm_words *module);
} sm_helper_tools;

/* Gives the exit status. */
int sm_serve_mutators(sm_helper_tools tools);

#endif
