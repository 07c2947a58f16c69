/* Keeps the reduction of a wrong result honest: a module whose result is undefined, or open to
 * doubt, proves nothing about a compiler. */
#ifndef SM_REDUCE_DEFINED_H
#define SM_REDUCE_DEFINED_H

#include "run/interp/interp.h"

/* It borrows from the launch. */
typedef struct {
    const sm_inputs *inputs;
    const char *entry_point;
    uint64_t step_limit;
    uint32_t most_not_judged; /* scalars */
} sm_definedness;

/* Holds candidates to the standard of this launch. Fails, saying why, if it falls short itself. */
bool sm_demand_definedness(sm_definedness *definedness, const sm_launch *launch, sm_error *error);

/* For a valid module. `seen` may be NULL. */
bool sm_is_defined(const sm_definedness *definedness, const sm_words *module,
                   sm_observations *seen);

#endif
