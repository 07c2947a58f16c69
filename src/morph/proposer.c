#include "morph/proposer.h"

#include "morph/wgsl.h"

void sm_attempt(sm_proposer *p, const sm_kind *kind)
{
    /* The bound never falls, so ids from it on are fresh, and a failed attempt leaves no gap. */
    p->next_fresh_id = p->module->bound;
    sm_arena_reset(&p->module->scratch);
    kind->does->propose(p);
}

void sm_inspect_progress(sm_proposer *p, sm_inspector inspector, uint32_t kind)
{
    if (!p->failed &&
        !sm_inspect(inspector, p->state, kind, SM_FINE, p->recording->count, p->error)) {
        p->failed = true;
        p->steps_left = 0;
    }
}

bool sm_try(sm_proposer *p, uint32_t kind, ProtobufCMessage *message)
{
    const sm_kind *row = sm_kind_numbered(kind);
    message->descriptor = row->descriptor;
    sm_entry entry = {kind, message};
    if (!p->steps_left || sm_check_entry(p->state, entry).answer != SM_FINE ||
        (p->for_wgsl && !sm_wgsl_has_entry(p->module, entry)))
        return false;

    sm_apply_entry(p->state, entry, SM_FINE);
    sm_record_entry(p->recording, entry);
    p->applied[row - sm_kinds]++;
    p->steps_left--;
    sm_inspect_progress(p, p->inspector, kind);
    return true;
}

uint32_t *sm_draw_permutation(sm_proposer *p, uint32_t count)
{
    uint32_t *order = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sm_random_shuffle(&p->random, order, count);
    return order;
}
