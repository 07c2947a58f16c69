/* The donors of a run. Each is read at the start, but validated and surveyed only when it is first
 * drawn, so that a long list costs a short run little. */
#ifndef SM_SHADER_DONORS_H
#define SM_SHADER_DONORS_H

#include <pthread.h>

#include "morph/donation/donor.h"
#include "shader/corpus.h"

typedef struct sm_donor_slot sm_donor_slot;

/* It must not move once a donor has been added. Start it with sm_new_donor_pool. */
typedef struct {
    SM_VECTOR(sm_donor_slot *) slots;
    sm_warnings warnings;  /* says why a donor is passed over; called by one thread at a time */
    bool splits_at_blanks; /* its lists, as Tint has them, and not just at line ends */
    pthread_mutex_t lock;
} sm_donor_pool;

static inline sm_donor_pool sm_new_donor_pool(sm_warnings warnings)
{
    return (sm_donor_pool){.warnings = warnings, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* A folder of modules, one module, or a list. */
bool sm_add_donors(sm_donor_pool *pool, const char *path, sm_error *error);
/* A text file with a module's path on each line. One that cannot be read is an error. */
bool sm_add_donor_list(sm_donor_pool *pool, const char *path, sm_error *error);
/* Takes a copy of each. */
void sm_add_donor_corpus(sm_donor_pool *pool, const sm_corpus *corpus);

sm_donors sm_donors_of(sm_donor_pool *pool);
void sm_donor_pool_free(sm_donor_pool *pool);

#endif
