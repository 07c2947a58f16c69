/* The .facts format, and putting the facts that it states into a store. */
#ifndef SM_SEQUENCE_FACTS_FILE_H
#define SM_SEQUENCE_FACTS_FILE_H

#include "base/error.h"
#include "facts/facts.h"
#include "sequence/message.h"

/* NULL on failure; the message then names `path`. */
const Sm__FactSequence *sm_parse_facts(sm_arena *arena, const sm_bytes *json, const char *path,
                                       sm_error *error);

/* Adds each as trusted. One that does not fit the module is skipped, with a warning that names
 * `path`. */
void sm_assume_facts(sm_facts *facts, sm_module *m, const Sm__FactSequence *stated,
                     const char *path, sm_warnings warnings);

#endif
