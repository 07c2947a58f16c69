/* Drops entries, last first, so that the steps before a change never move. Once an entry has proved
 * to be needed, so are those that it depends on, and that takes no test: their ids show it, or
 * replay does. */
#include "reduce/sequence/shrinker.h"

typedef struct {
    sm_shrinker *s;
    uint32_t count; /* of the entries at the start */
    uint32_t most_needed, found_needed;
    sm_map mentioned; /* by the needed entries */
    bool *supplies;   /* by position: it defines something that is mentioned */
    sm_arena arena;
} dropper;

static uint32_t position_of(const dropper *d, uint32_t change)
{
    return d->count - 1 - change;
}

static void note_dependencies(dropper *d, uint32_t position)
{
    const sm_step *steps = d->s->best->items;
    sm_note_mentions(steps[position].entry, &d->mentioned);
    while (position--) {
        sm_arena_reset(&d->s->arena);
        if (!d->supplies[position] &&
            sm_supplies(&d->s->arena, steps[position].entry, &d->mentioned)) {
            d->supplies[position] = true;
            sm_note_mentions(steps[position].entry, &d->mentioned);
        }
    }
}

static bool is_open(void *context, uint32_t change)
{
    const dropper *d = context;
    uint32_t position = position_of(d, change);
    if (d->found_needed && d->found_needed == d->most_needed)
        return false;
    return position < d->s->best->count && !d->supplies[position] &&
           !d->s->best->items[position].is_needed;
}

static void refuse(void *context, uint32_t change)
{
    dropper *d = context;
    if (d->most_needed == SM_TRUST_NOTHING)
        return;
    d->found_needed++;
    d->s->best->items[position_of(d, change)].is_needed = true;
    note_dependencies(d, position_of(d, change));
}

static bool build(void *context, const sm_words *changes, sm_words *module)
{
    const dropper *d = context;
    sm_shrinker *s = d->s;
    uint32_t left = changes->count;
    s->shared = position_of(d, changes->items[left - 1]);
    s->steps.count = 0;
    for (uint32_t i = 0; i < s->best->count; i++) {
        if (left && i == position_of(d, changes->items[left - 1])) {
            left--;
            continue;
        }
        sm_vector_push(&s->steps, s->best->items[i]);
    }
    return sm_build_candidate(s, module);
}

bool sm_drop_entries(sm_shrinker *s, uint32_t most_needed)
{
    bool trusts_needs = most_needed != SM_TRUST_NOTHING;
    dropper d = {.s = s, .count = s->best->count, .most_needed = most_needed};
    d.mentioned.arena = &d.arena;
    d.supplies = sm_arena_new(&d.arena, bool, d.count + 1);
    for (uint32_t i = d.count; i--;) {
        s->best->items[i].is_needed &= trusts_needs;
        if (s->best->items[i].is_needed && !d.supplies[i])
            note_dependencies(&d, i);
    }
    sm_changes changes = {d.count, &d, is_open, build, sm_admit_candidate, sm_adopt_candidate,
                          refuse};
    bool progressed = sm_sweep(&s->search, &changes, trusts_needs ? d.count / 2 : 1);
    sm_arena_free(&d.arena);
    return progressed;
}
