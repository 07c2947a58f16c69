/* Which modules are valid, and where, by their hashes. Validating costs as much as a hundred
 * mutations, so it is done once for an input and not at all for what we have made. */
#ifndef SM_MUTATE_VERDICTS_H
#define SM_MUTATE_VERDICTS_H

#include "base/list.h"
#include "base/map.h"
#include "base/vector.h"

/* A zeroed one is empty. */
typedef struct {
    sm_map judged; /* by the validator; none is forgotten */
    uint64_t
        *vouched; /* our outputs, which are countless, so a later one may displace an earlier */
    SM_LIST(const char *) environments;
    sm_arena arena;
} sm_verdicts;

uint64_t sm_hash_module(const sm_words *module);

/* False if there is none. The environment of an invalid module is NULL. */
bool sm_recall_verdict(const sm_verdicts *verdicts, uint64_t hash, const char **environment);
/* Gives a lasting copy of the environment. */
const char *sm_note_verdict(sm_verdicts *verdicts, uint64_t hash, const char *environment);
void sm_vouch_for(sm_verdicts *verdicts, uint64_t hash, const char *environment);
void sm_verdicts_free(sm_verdicts *verdicts);

#endif
