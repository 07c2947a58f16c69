#include "morph/proposer.h"

void sm_attempt(sm_proposer *p, const sm_kind *kind)
{
    /* The bound never falls, so ids from it on are fresh, and a failed attempt leaves no gap. */
    p->next_fresh_id = p->module->bound;
    sm_arena_reset(&p->module->scratch);
    kind->does->propose(p);
}

bool sm_try(sm_proposer *p, uint32_t kind, ProtobufCMessage *message)
{
    const sm_kind *row = sm_kind_numbered(kind);
    message->descriptor = row->descriptor;
    sm_entry entry = {kind, message};
    if (!p->steps_left || sm_check_entry(p->state, entry).answer != SM_FINE)
        return false;

    sm_apply_entry(p->state, entry, SM_FINE);
    sm_record_entry(p->recording, entry);
    p->applied[row - sm_kinds]++;
    p->steps_left--;
    if (!sm_inspect(p->inspector, p->state, entry, SM_FINE, p->recording->count, p->error)) {
        p->failed = true;
        p->steps_left = 0;
    }
    return true;
}

uint32_t *sm_draw_permutation(sm_proposer *p, uint32_t count)
{
    uint32_t *order = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = sm_below(p, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}
