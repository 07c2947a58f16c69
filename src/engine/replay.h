/* Applies recorded entries in order, passing over those that no longer fit. */
#ifndef SM_ENGINE_REPLAY_H
#define SM_ENGINE_REPLAY_H

#include "morph/step.h"

/* One entry, what may be done with it, and what was. */
typedef struct {
    sm_entry entry;
    bool may_be_unsound;          /* in: apply it even if it is unsound, as spirv-fuzz would */
    sm_verdict verdict;           /* out */
    bool applied;                 /* out */
    bool is_needed, is_rewritten; /* the shrinker's notes */
} sm_step;

typedef SM_VECTOR(sm_step) sm_steps;

/* Replaces the content of `steps`. */
void sm_steps_of(const sm_sequence *sequence, bool may_be_unsound, sm_steps *steps);

/* Applies the first `range` steps to `s`. The later ones still decide where borrowed ids start.
 * False only if the inspector objects. */
bool sm_replay(sm_state *s, sm_steps *steps, uint32_t range, sm_inspector inspector,
               sm_error *error);

/* The two parts of that. */
void sm_reserve_overflow_ids(sm_state *s, const sm_steps *steps);
void sm_replay_step(sm_state *s, sm_step *step);

/* Drops those that the last replay did not apply. */
void sm_keep_applied(sm_steps *steps);

/* Appends them all. */
void sm_record_steps(const sm_steps *steps, sm_recording *recording);

#endif
