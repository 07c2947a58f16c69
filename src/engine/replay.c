#include "engine/replay.h"

void sm_steps_of(const sm_sequence *sequence, bool may_be_unsound, sm_steps *steps)
{
    steps->count = 0;
    for (uint32_t i = 0; i < sequence->count; i++)
        sm_vector_push(steps,
                       (sm_step){.entry = sequence->entries[i], .may_be_unsound = may_be_unsound});
}

void sm_reserve_overflow_ids(sm_state *s, const sm_steps *steps)
{
    sm_module *m = &s->module;
    sm_id first = SM_MAX(m->bound, s->first_overflow_id);
    for (uint32_t i = 0; i < steps->count; i++) {
        sm_id highest = sm_highest_fresh_id(&m->scratch, steps->items[i].entry);
        /* An entry with an impossible id never applies, and should not spoil the others. */
        if (highest < SM_MAX_BOUND)
            first = SM_MAX(first, highest + 1);
        sm_arena_reset(&m->scratch);
    }
    s->next_overflow_id = s->first_overflow_id = first;
}

void sm_replay_step(sm_state *s, sm_step *step)
{
    sm_arena_reset(&s->module.scratch);
    step->verdict = sm_check_entry(s, step->entry);
    sm_answer answer = step->verdict.answer;
    step->applied = answer == SM_FINE || (answer == SM_UNSOUND && step->may_be_unsound);
    if (step->applied)
        sm_apply_entry(s, step->entry, answer);
}

bool sm_replay(sm_state *s, sm_steps *steps, uint32_t range, sm_inspector inspector,
               sm_error *error)
{
    sm_reserve_overflow_ids(s, steps);
    for (uint32_t i = 0; i < steps->count; i++) {
        sm_step *step = &steps->items[i];
        step->verdict = (sm_verdict){SM_INAPPLICABLE, "it is past the range"};
        step->applied = false;
        if (i < range)
            sm_replay_step(s, step);
        if (step->applied &&
            !sm_inspect(inspector, s, step->entry.kind, step->verdict.answer, i + 1, error))
            return false;
    }
    return true;
}

void sm_keep_applied(sm_steps *steps)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        if (steps->items[i].applied)
            steps->items[kept++] = steps->items[i];
    steps->count = kept;
}

void sm_record_steps(const sm_steps *steps, sm_recording *recording)
{
    for (uint32_t i = 0; i < steps->count; i++)
        sm_record_entry(recording, steps->items[i].entry);
}
