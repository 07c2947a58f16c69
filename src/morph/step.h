/* Checking and applying one entry of any kind. */
#ifndef SM_MORPH_STEP_H
#define SM_MORPH_STEP_H

#include "morph/kind.h"

sm_verdict sm_check_entry(sm_state *s, sm_entry entry);

/* `answer` is what sm_check_entry has just given: fine or unsound. */
void sm_apply_entry(sm_state *s, sm_entry entry, sm_answer answer);

/* Whether the ids are fresh and distinct. */
sm_verdict sm_check_fresh_ids(sm_state *s, sm_id_list ids);

/* All of them, those on demand too; some may be 0. */
sm_id_list sm_fresh_ids_of(sm_arena *arena, sm_entry entry);
/* The highest of the entry's fresh ids, or 0. */
sm_id sm_highest_fresh_id(sm_arena *scratch, sm_entry entry);

/* For `check`: whether an entry that lacks `count` ids can borrow them. */
bool sm_can_borrow_ids(const sm_state *s, uint32_t count);

static inline sm_id sm_borrow_id(sm_state *s)
{
    return s->next_overflow_id++;
}

/* Called after each entry is applied; false stops the run. A zeroed one is not called. */
typedef struct {
    bool (*after_step)(void *context, sm_state *s, sm_answer answer, sm_error *error);
    void *context;
} sm_inspector;

/* The error says which entry it was. */
bool sm_inspect(sm_inspector inspector, sm_state *s, uint32_t kind, sm_answer answer,
                uint32_t position, sm_error *error);

#endif
