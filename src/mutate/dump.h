/* What reproduces a mutator's fault: FOLDER/mutator/N.KIND.log, .original.spv and so on. */
#ifndef SM_MUTATE_DUMP_H
#define SM_MUTATE_DUMP_H

#include "mutate/mutator.h"

/* `serial` rises to the first number that no dump in the folder has. */
bool sm_dump_mutator(const sm_mutator *mutator, const char *folder, uint32_t *serial,
                     sm_error *error);

#endif
