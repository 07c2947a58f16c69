/* Drops whole kinds whose entries each add several instructions, the dearest first. A fault often
 * has more than one cause in a long sequence, and this leaves the cheap ones to be found. */
#include "reduce/sequence/shrinker.h"

typedef struct {
    uint32_t kind;
    uint64_t entries, added;
} kind_cost;

typedef struct {
    sm_shrinker *s;
    kind_cost costs[SM_KIND_COUNT];
} kind_dropper;

static int compare_costs(const void *first, const void *second)
{
    const kind_cost *a = first, *b = second;
    uint64_t left = a->added * SM_MAX(b->entries, 1), right = b->added * SM_MAX(a->entries, 1);
    return left != right ? (left < right) - (left > right)
                         : (a->kind > b->kind) - (a->kind < b->kind);
}

static bool build(void *context, const sm_words *changes, sm_words *module)
{
    const kind_dropper *d = context;
    sm_shrinker *s = d->s;
    s->shared = s->best->count;
    s->steps.count = 0;
    for (uint32_t i = 0; i < s->best->count; i++) {
        bool is_dropped = false;
        for (uint32_t j = 0; j < changes->count; j++)
            is_dropped |= d->costs[changes->items[j]].kind == s->best->items[i].entry.kind;
        if (is_dropped)
            s->shared = SM_MIN(s->shared, i);
        else
            sm_vector_push(&s->steps, s->best->items[i]);
    }
    return s->shared < s->best->count && sm_build_candidate(s, module);
}

void sm_drop_dear_kinds(sm_shrinker *s)
{
    kind_dropper d = {.s = s};
    sm_replay_best(s, 0);
    for (uint32_t i = 0; i < s->best->count; i++) {
        const sm_step *step = &s->best->items[i];
        kind_cost *cost = &d.costs[sm_kind_numbered(step->entry.kind) - sm_kinds];
        uint32_t before = s->state.module.inst_count;
        sm_arena_reset(&s->state.module.scratch);
        sm_apply_entry(&s->state, step->entry, step->verdict.answer);
        *cost = (kind_cost){step->entry.kind, cost->entries + 1,
                            cost->added + s->state.module.inst_count - before};
    }
    qsort(d.costs, SM_KIND_COUNT, sizeof *d.costs, compare_costs);
    sm_changes changes = {
        .context = &d, .build = build, .admit = sm_admit_candidate, .adopt = sm_adopt_candidate};
    while (changes.count < SM_KIND_COUNT &&
           d.costs[changes.count].added > 2 * d.costs[changes.count].entries)
        changes.count++;
    sm_sweep(&s->search, &changes, UINT32_MAX);
}
