/* Removes what a reduction has left without a purpose, so that no test is spent on it. What had
 * none before may be the very cause of a fault, and stays. */
#ifndef SM_REDUCE_PRUNE_H
#define SM_REDUCE_PRUNE_H

#include "ir/module.h"

typedef enum {
    SM_PRUNE_NOTHING,
    SM_PRUNE_DECLARATIONS, /* types, constants, strings and imports */
    SM_PRUNE_LOCALS,       /* instructions in blocks, and nothing else */
    SM_PRUNE_ALL,
} sm_pruning;

/* Replaces the content of `idle` with the handles of what serves no purpose now. */
void sm_find_idle(sm_module *m, sm_words *idle);

/* `idle` is from the module that this one is an edited copy of. */
void sm_prune(sm_module *m, const sm_words *idle, sm_pruning pruning);

#endif
