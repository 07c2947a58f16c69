/* What the threads of a hunt share, and what each has to itself. Internal to hunt/. */
#ifndef SM_HUNT_CAMPAIGN_H
#define SM_HUNT_CAMPAIGN_H

#include <pthread.h>

#include "engine/fuzzer.h"
#include "hunt/hunt.h"
#include "hunt/store.h"

typedef enum {
    SM_PAIR_UNTRIED,
    SM_PAIR_USABLE,
    SM_PAIR_SET_ASIDE, /* the target does not pass the shader itself */
} sm_pair_state;

typedef struct {
    const sm_hunt_options *options;
    const char *scratch;
    double started;
    uint64_t first_index; /* follows on from earlier hunts into the folder */

    pthread_mutex_t lock; /* guards the rest, and the calls to `progress` */
    sm_store *store;
    uint8_t *pairs;           /* sm_pair_state, by shader and then target */
    uint64_t begun, untested; /* the latter had no target that could take them */
    uint64_t variants, variants_stored;
    uint64_t results[SM_INVALID_OUTPUT + 1];
    uint32_t findings;
    double last_status;
    bool failed;
    sm_error error;
} sm_campaign;

typedef struct {
    sm_campaign *campaign;
    sm_fuzzer fuzzer;
    sm_words variant;
    sm_trial trial;
    sm_error error;
} sm_hunter;

/* Prints a line of status if one is due, and stores the counts. */
void sm_campaign_tick(sm_campaign *campaign);

/* Whether the user has stopped the hunt, or it is more than `grace` seconds past its time. */
bool sm_campaign_is_over(const sm_campaign *campaign, double grace);

/* Deals with the fault that the hunter's last trial met on `variant`, which `sequence` makes from
 * the shader: counts it and, if it is new, confirms it, shrinks it and writes its folder. */
bool sm_follow_up(sm_hunter *hunter, const sm_target *target, const sm_shader *shader,
                  const sm_words *variant, const sm_bytes *sequence);

#endif
