/* What a kind's `propose` works with. Proposers may guess: sm_try applies only what is fine. */
#ifndef SM_MORPH_PROPOSER_H
#define SM_MORPH_PROPOSER_H

#include "morph/donation/donor.h"
#include "morph/sites.h"
#include "morph/step.h"

struct sm_proposer {
    sm_state *state;
    sm_module *module; /* the state's */
    sm_facts *facts;   /* likewise */
    sm_random random;
    sm_sites sites;
    sm_id next_fresh_id;
    sm_donors donors;
    bool for_wgsl;
    uint32_t features; /* sm_feature bits */
    uint32_t tries_at_raising;

    sm_recording *recording;
    uint32_t steps_left;
    uint32_t applied[SM_KIND_COUNT]; /* how often so far, by row of the table */

    sm_inspector inspector;
    sm_error *error;
    bool failed; /* the inspector objected */
};

/* Runs one attempt of a kind's proposer. */
void sm_attempt(sm_proposer *p, const sm_kind *kind);

/* Shows the inspector what an entry or pass of this kind has made. An objection ends the run. */
void sm_inspect_progress(sm_proposer *p, sm_inspector inspector, uint32_t kind);

/* Checks, and if that is fine and the budget allows, applies and records. */
bool sm_try(sm_proposer *p, uint32_t kind, ProtobufCMessage *message);
#define SM_TRY(p, name, ...) sm_try(p, SM_KIND_##name, &(sm_##name##_entry){__VA_ARGS__}.base)

/* For kinds that are worth only so many entries in a variant. */
#define SM_TIMES_APPLIED(p, name) ((p)->applied[SM_ROW_##name])

static inline sm_id sm_fresh(sm_proposer *p)
{
    return p->next_fresh_id++;
}

static inline bool sm_chance(sm_proposer *p, uint32_t percent)
{
    return sm_random_chance(&p->random, percent);
}

static inline uint32_t sm_below(sm_proposer *p, uint32_t limit)
{
    return sm_random_below(&p->random, limit);
}

static inline uint32_t sm_between(sm_proposer *p, uint32_t low, uint32_t high)
{
    return sm_random_between(&p->random, low, high);
}

#define sm_one_of(p, array) ((array)[sm_below(p, SM_COUNT_OF(array))])

/* An array for a message, good until the attempt ends. */
static inline uint32_t *sm_new_words(sm_proposer *p, uint32_t count)
{
    return sm_arena_new(&p->module->scratch, uint32_t, count);
}

static inline sm_id *sm_fresh_list(sm_proposer *p, uint32_t count)
{
    sm_id *ids = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = sm_fresh(p);
    return ids;
}

/* 0 to `count` - 1 in a random order. */
uint32_t *sm_draw_permutation(sm_proposer *p, uint32_t count);

#endif
