/* Drops an entry that later ones depend on, by giving those something else for an id that it
 * defines: an older value, type or block of the same sort, or another place to count from. */
#include "analysis/cfg.h"
#include "reduce/sequence/shrinker.h"

enum {
    MOST_LOOKALIKES = 3
};

typedef struct {
    uint32_t position;
    sm_id old, replacement;
} bypass;

typedef struct {
    sm_shrinker *s;
    SM_VECTOR(bypass) bypasses; /* by position, last first */
    uint32_t open_below;
} bypasser;

static void offer(bypasser *b, bypass wanted)
{
    bool is_new = wanted.replacement;
    for (uint32_t i = b->bypasses.count; i-- && b->bypasses.items[i].old == wanted.old;)
        is_new &= b->bypasses.items[i].replacement != wanted.replacement;
    if (is_new)
        sm_vector_push(&b->bypasses, wanted);
}

static bool is_alike(const sm_inst *a, const sm_inst *b)
{
    return a->type == b->type && (a->type || a->op == b->op);
}

static void offer_replacements(bypasser *b, uint32_t position, const sm_inst *inst, sm_id_list own)
{
    sm_module *m = &b->s->state.module;
    sm_id_list found = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i) && inst->type &&
            sm_type_of(m, sm_arg(m, inst, i)) == inst->type)
            sm_list_push(&m->scratch, &found, sm_arg(m, inst, i));
    if (inst->op == SpvOpLabel) {
        sm_for_predecessors(edge, m, inst)
            sm_list_push(&m->scratch, &found, edge.block->id);
    } else if (sm_block_of(m, inst)) {
        const sm_inst *anchor = sm_prev(m, inst);
        while (anchor && (!anchor->id || !sm_is_original(m, anchor)))
            anchor = sm_prev(m, anchor);
        sm_list_push(&m->scratch, &found, (anchor ? anchor : sm_block_of(m, inst))->id);
    }
    const sm_inst *const scopes[] = {sm_block_of(m, inst), sm_at(m, SM_GLOBALS)};
    for (size_t i = 0; i < SM_COUNT_OF(scopes); i++) {
        uint32_t most = found.count + MOST_LOOKALIKES;
        for (const sm_inst *other = scopes[i] ? sm_first(m, scopes[i]) : NULL;
             other && other != inst && found.count < most; other = sm_next(m, other))
            if (other->id && is_alike(other, inst))
                sm_list_push(&m->scratch, &found, other->id);
    }
    for (uint32_t i = 0; i < found.count; i++) {
        bool is_own = false;
        for (uint32_t j = 0; j < own.count; j++)
            is_own |= own.items[j] == found.items[i];
        offer(b, (bypass){position, inst->id, is_own ? 0 : found.items[i]});
    }
}

/* An entry of which later ones mention several ids cannot be bypassed. */
static void find_bypasses(bypasser *b)
{
    sm_shrinker *s = b->s;
    sm_arena arena = {0};
    sm_map mentioned = {.arena = &arena};
    for (uint32_t position = s->best->count; position--;) {
        sm_entry entry = s->best->items[position].entry;
        sm_id_list fresh = sm_fresh_ids_of(&arena, entry), wanted = {0};
        for (uint32_t i = 0; i < fresh.count; i++)
            if (fresh.items[i] && sm_map_get(&mentioned, fresh.items[i]))
                sm_list_push(&arena, &wanted, fresh.items[i]);
        if (wanted.count == 1) {
            sm_replay_best(s, position + 1);
            if (sm_def(&s->state.module, wanted.items[0]))
                offer_replacements(b, position, sm_def(&s->state.module, wanted.items[0]), fresh);
        }
        sm_note_mentions(entry, &mentioned);
    }
    sm_arena_free(&arena);
}

static bool is_open(void *context, uint32_t change)
{
    const bypasser *b = context;
    return b->bypasses.items[change].position < b->open_below;
}

static void replace_number(void *context, uint32_t *number)
{
    const bypass *chosen = context;
    if (*number == chosen->old)
        *number = chosen->replacement;
}

static void find_number(void *context, uint32_t *number)
{
    bypass *sought = context;
    sought->replacement |= *number == sought->old;
}

static bool build(void *context, const sm_words *changes, sm_words *module)
{
    const bypasser *b = context;
    sm_shrinker *s = b->s;
    bypass chosen = b->bypasses.items[changes->items[0]];
    if (changes->count > 1)
        return false;
    sm_arena_reset(&s->arena);
    s->shared = chosen.position;
    s->steps.count = 0;
    sm_vector_append(&s->steps, s->best->items, s->shared);
    for (uint32_t i = s->shared + 1; i < s->best->count; i++) {
        sm_step step = s->best->items[i];
        bypass sought = {.old = chosen.old};
        sm_visit_ids((ProtobufCMessage *)step.entry.message, find_number, &sought);
        if (sought.replacement) {
            ProtobufCMessage *copy = sm_copy_message(&s->arena, step.entry.message);
            sm_visit_ids(copy, replace_number, &chosen);
            step.entry.message = copy;
            step.is_rewritten = step.is_needed = true;
        }
        sm_vector_push(&s->steps, step);
    }
    return sm_build_rewritten(s, module);
}

static void adopt(void *context, const sm_words *module)
{
    bypasser *b = context;
    b->open_below = b->s->shared;
    sm_adopt_candidate(b, module);
}

bool sm_bypass_entries(sm_shrinker *s)
{
    bypasser b = {.s = s, .open_below = s->best->count};
    if (!s->search.gave_up)
        find_bypasses(&b);
    bool progressed = sm_sweep(
        &s->search,
        &(sm_changes){b.bypasses.count, &b, is_open, build, sm_admit_candidate, adopt, NULL}, 1);
    sm_vector_free(&b.bypasses);
    return progressed;
}
