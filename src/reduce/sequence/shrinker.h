/* What the files of the shrinker share. */
#ifndef SM_REDUCE_SEQUENCE_SHRINKER_H
#define SM_REDUCE_SEQUENCE_SHRINKER_H

#include "reduce/shrink.h"
#include "shader/baseline.h"

enum {
    SM_SNAPSHOTS = 16
};

/* The state after some first steps of the best sequence, none of which borrowed an id. */
typedef struct {
    sm_state state;
    uint32_t steps; /* 0: it is not in use */
} sm_snapshot;

typedef struct {
    const sm_shader *input;
    const sm_shrink_options *options;
    sm_search search;
    sm_steps whole; /* what gambling draws from */
    sm_steps *best;
    sm_words *best_module;
    sm_id first_borrowed; /* where the best sequence's borrowed ids start */
    bool must_stay_valid;
    sm_baseline baseline; /* taken when it is first needed */
    bool has_baseline;
    sm_snapshot snapshots[SM_SNAPSHOTS];

    /* The candidate. */
    sm_steps steps;
    uint32_t shared; /* how many first steps it has in common with the best */
    sm_state state;
    sm_arena arena; /* for rewritten entries, until they are adopted */
} sm_shrinker;

/* Leaves in `state` what the first `count` steps of the best sequence give. */
void sm_replay_best(sm_shrinker *s, uint32_t count);

/* Replays the candidate's steps and drops those that do not apply. False if a step that is
 * needed is among them. */
bool sm_build_candidate(sm_shrinker *s, sm_words *module);

bool sm_has_unsound_step(const sm_steps *steps);

/* For a candidate with rewritten entries: it must also be smaller than the best, and if any entry
 * is unsound, give the input's result on the interpreter. */
bool sm_build_rewritten(sm_shrinker *s, sm_words *module);

/* For sm_changes, whose context must begin with a pointer to the shrinker. */
bool sm_admit_candidate(void *context, const sm_words *module);
void sm_adopt_candidate(void *context, const sm_words *module);

/* Adds the numbers that may be ids. */
void sm_note_mentions(sm_entry entry, sm_map *mentioned);

/* Whether the entry defines one of them. */
bool sm_supplies(sm_arena *scratch, sm_entry entry, const sm_map *mentioned);

/* Drops entries one by one, whatever is known about them. */
#define SM_TRUST_NOTHING 0

/* The ways of shrinking. Each goes through the sequence once, and says whether it got anywhere.
 * The first passes over what needed entries depend on, and stops when it has found `most_needed`.
 */
bool sm_drop_entries(sm_shrinker *s, uint32_t most_needed);
void sm_drop_dear_kinds(sm_shrinker *s);
bool sm_gamble(sm_shrinker *s);
bool sm_bypass_entries(sm_shrinker *s);
bool sm_reduce_added_functions(sm_shrinker *s);

#endif
