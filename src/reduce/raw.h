/* Deletes instructions from words that need not be valid, or even fit the grammar. */
#ifndef SM_REDUCE_RAW_H
#define SM_REDUCE_RAW_H

#include "reduce/search.h"

/* Goes through the module once, last first. `adopt` gets each improvement, and may overwrite
 * `module`. Whether there was any. */
bool sm_delete_instructions(sm_search *search, const sm_words *module,
                            void (*adopt)(void *context, const sm_words *module), void *context);

#endif
