/* What the threads of a hunt share, and what each has to itself. Internal to hunt/. */
#ifndef SM_HUNT_CAMPAIGN_H
#define SM_HUNT_CAMPAIGN_H

#include <pthread.h>

#include "base/clock.h"
#include "base/map.h"
#include "hunt/hunt.h"
#include "hunt/learning.h"

typedef enum {
    SM_PAIR_UNTRIED,
    SM_PAIR_USABLE,
    SM_PAIR_MISCOMPILED, /* so the results of its variants tell nothing new */
    SM_PAIR_SET_ASIDE,   /* the target does not pass the shader itself */
} sm_pair_state;

/* A shader and a target. */
typedef struct {
    sm_pair_state state;
    sm_result on_device; /* empty unless variants are compared with it */
} sm_pair;

typedef struct {
    pthread_mutex_t lock; /* held while it is studied */
    bool is_studied;
    sm_original original;
} sm_original_slot;

typedef struct {
    const sm_shader *touchstone; /* it passed this at the start */
    /* Seconds spent on faults that turned out to be nothing new. */
    double wasted[SM_TRIAL_RESULT_COUNT];
    uint32_t shaders_set_aside;
    bool is_full; /* it has met the limit on findings */
} sm_target_state;

/* A signature that has been met. */
typedef struct {
    sm_finding finding; /* it has no `dir` until it is stored */
    const char *kinds;  /* as in sm_shape; empty for one of an earlier hunt */
    sm_kind_set needs;  /* likewise */
    uint32_t attempts;  /* by this hunt, to make a finding of it */
    bool is_busy, is_ignored, is_to_resume;
    bool is_shrunk; /* by this hunt, and so `needs` is known */
    bool is_met;    /* by this hunt */
} sm_known;

typedef struct {
    const sm_hunt_options *options;
    sm_limits limits;
    double started; /* as if it had never been cut off */
    sm_original_slot *originals;
    sm_shader trivial;
    uint32_t features; /* that variants draw from */

    pthread_mutex_t lock; /* guards the rest, and the calls back */
    pthread_cond_t is_done;
    uint32_t hunters; /* still at work */
    sm_store *store;
    sm_hunt_status status;
    sm_target_state *targets;
    sm_pair *pairs;     /* by shader and then target */
    uint32_t left_over; /* how many of the first of the variants begun are from an earlier run */
    double inquiry_seconds[2]; /* on faults with a message, and on those without */
    SM_LIST(sm_known *) known;
    sm_map aliases; /* from sm_hash_shrunk to one more than a position among those */
    sm_learning learning;
    bool failed;
    sm_error error;
    sm_arena arena;
} sm_campaign;

typedef struct {
    sm_campaign *campaign;
    const char *staging; /* where it writes a folder before that is complete */
    sm_fuzzer fuzzer;
    sm_words variant;
    sm_pipeline pipeline; /* empty unless the variant has gone through it */
    sm_passage passage;
    sm_baseline piped_run;
    sm_trial trial;
    sm_arena arena; /* for one variant */
    sm_error error;
} sm_hunter;

#define SM_LOCKED(campaign, action)                         \
    (pthread_mutex_lock(&(campaign)->lock), (void)(action), \
     (void)pthread_mutex_unlock(&(campaign)->lock))

static inline uint32_t sm_index_of(const sm_campaign *campaign, const sm_target *target)
{
    return (uint32_t)(target - campaign->options->targets.items);
}

static inline bool sm_is_time_up(const sm_campaign *campaign)
{
    return campaign->options->seconds > 0 &&
           sm_now() - campaign->started > campaign->options->seconds;
}

/* In probe.c. A target that passes no shader is broken or wrongly set up, and nothing is its fault.
 */
bool sm_probe_target(sm_hunter *hunter, sm_target *target);
/* One trial, with the target's plainest flags. */
bool sm_compile_as_it_is(sm_hunter *hunter, const sm_target *target, const sm_shader *shader);
/* Fails if it has broken down since: on a full disk, say. */
bool sm_still_works(sm_hunter *hunter, const sm_target *target);
/* Completes an order for a variant, after trying the original if that is still to do. Its target
 * becomes NULL if variants of this shader can tell nothing about it. */
bool sm_prepare_order(sm_hunter *hunter, uint32_t shader, sm_order *order);
/* For triage: fails unless some target goes wrong on the shader. Looks for inputs if none are
 * given. */
bool sm_provoke_fault(sm_hunter *hunter);
const sm_original *sm_original_at(sm_campaign *campaign, uint32_t shader);

/* In features.c. Sets the campaign's features. */
bool sm_probe_features(sm_hunter *hunter);

/* In variant.c. `index` counts within the shard. Sets `is_tested` if some target has run on it. */
bool sm_test_variant(sm_hunter *hunter, uint64_t index, bool *is_tested);

/* In follow_up.c. Deals with the fault that the hunter's last trial met on the specimen: counts it
 * and, if it is new, confirms it, cuts it down and writes its folder. */
bool sm_follow_up(sm_hunter *hunter, sm_specimen specimen, const sm_order *order);
/* Goes on with the findings that were put off, or that earlier hunts left unfinished. */
bool sm_resume_findings(sm_hunter *hunter);

#endif
