/* Some faults hang on something that any change upsets, such as the order of a hash table. Nearly
 * every entry then seems needed, though a few would do if they were the right ones. So this draws
 * small sequences from the whole one: a few entries like those that seem needed, with what they
 * depend on. */
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "ir/binary.h"
#include "reduce/sequence/shrinker.h"

enum {
    DRAWS = 150,
    MOST_OF_A_LOOK = 4,
};

typedef struct {
    sm_shrinker *s;
    sm_map needed; /* how many needed entries have each look */
    sm_words looks;
    bool has_won;
    sm_arena arena;
} gambler;

/* Its kind, and the fields that name no ids. */
static uint32_t look_of(sm_entry entry)
{
    const ProtobufCMessageDescriptor *descriptor = entry.message->descriptor;
    uint64_t hash = sm_hash_word(0, entry.kind);
    for (const ProtobufCFieldDescriptor *field = descriptor->fields;
         field < descriptor->fields + descriptor->n_fields; field++)
        if (field->type != PROTOBUF_C_TYPE_MESSAGE && !sm_field_is_repeated(field) &&
            !strstr(field->name, "_id") && !strstr(field->name, "block"))
            hash = sm_hash_word(hash, sm_field_get(entry.message, field, 0).number);
    return (uint32_t)hash | 1;
}

static void draw(const gambler *g, uint32_t seed, bool *chosen)
{
    const sm_steps *whole = &g->s->whole;
    sm_random random = {seed};
    sm_map done = {.arena = &g->s->arena};
    for (uint32_t first = 0; first < whole->count; first++) {
        uint32_t look = g->looks.items[first];
        uint32_t most = SM_MIN(sm_map_get(&g->needed, look), MOST_OF_A_LOOK);
        if (!most || !sm_map_add(&done, look))
            continue;
        SM_LIST(uint32_t) alike = {0};
        for (uint32_t i = first; i < whole->count; i++)
            if (g->looks.items[i] == look)
                sm_list_push(&g->s->arena, &alike, i);
        for (uint32_t left = sm_random_between(&random, (most + 1) / 2, most); left && alike.count;
             left--) {
            uint32_t *drawn = &alike.items[sm_random_below(&random, alike.count)];
            chosen[*drawn] = true;
            *drawn = alike.items[--alike.count];
        }
    }
}

static bool is_open(void *context, uint32_t change)
{
    (void)change;
    return !((const gambler *)context)->has_won;
}

static bool build(void *context, const sm_words *changes, sm_words *module)
{
    const gambler *g = context;
    sm_shrinker *s = g->s;
    sm_arena_reset(&s->arena);
    bool *chosen = sm_arena_new(&s->arena, bool, s->whole.count);
    sm_map mentioned = {.arena = &s->arena};
    draw(g, changes->items[0], chosen);
    for (uint32_t i = s->whole.count; i--;)
        if ((chosen[i] |= sm_supplies(&s->arena, s->whole.items[i].entry, &mentioned)))
            sm_note_mentions(s->whole.items[i].entry, &mentioned);
    s->shared = s->steps.count = 0;
    for (uint32_t i = 0; i < s->whole.count; i++)
        if (chosen[i])
            sm_vector_push(&s->steps, s->whole.items[i]);
    return sm_build_candidate(s, module) &&
           sm_count_instructions(module) < sm_count_instructions(s->best_module);
}

static void adopt(void *context, const sm_words *module)
{
    ((gambler *)context)->has_won = true;
    sm_adopt_candidate(context, module);
}

bool sm_gamble(sm_shrinker *s)
{
    gambler g = {.s = s, .needed.arena = &g.arena};
    for (uint32_t i = 0; i < s->best->count; i++) {
        uint32_t look = look_of(s->best->items[i].entry);
        sm_map_put(&g.needed, look, sm_map_get(&g.needed, look) + s->best->items[i].is_needed);
    }
    /* A sequence that has become sound stays so. */
    bool may_be_unsound = sm_has_unsound_step(s->best);
    for (uint32_t i = 0; i < s->whole.count; i++) {
        s->whole.items[i].may_be_unsound &= may_be_unsound;
        sm_vector_push(&g.looks, look_of(s->whole.items[i].entry));
    }
    sm_sweep(&s->search, &(sm_changes){DRAWS, &g, is_open, build, sm_admit_candidate, adopt, NULL},
             1);
    sm_vector_free(&g.looks);
    sm_arena_free(&g.arena);
    return g.has_won;
}
