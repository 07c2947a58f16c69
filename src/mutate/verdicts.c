#include "mutate/verdicts.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"

/* An entry is a hash whose lowest byte has given way to a code: 0 for an invalid module, or else
 * one more than a position among the environments. */
enum {
    CODE_MASK = 0xff,
    VOUCHED_BITS = 20,
};

/* In four lanes, so that the multiplications overlap. */
uint64_t sm_hash_module(const sm_words *module)
{
    uint64_t lanes[4] = {0};
    uint32_t at = 0;
    for (; at + 4 <= module->count; at += 4) {
        lanes[0] = sm_hash_word(lanes[0], module->items[at]);
        lanes[1] = sm_hash_word(lanes[1], module->items[at + 1]);
        lanes[2] = sm_hash_word(lanes[2], module->items[at + 2]);
        lanes[3] = sm_hash_word(lanes[3], module->items[at + 3]);
    }
    uint64_t hash = sm_hash_words(module->count, module->items + at, module->count - at);
    for (int i = 0; i < 4; i++)
        hash = sm_hash_word(hash ^ lanes[i], 0);
    return hash;
}

static bool matches(uint64_t entry, uint64_t hash)
{
    return (entry ^ hash) <= CODE_MASK;
}

static uint64_t *vouched_slot(const sm_verdicts *verdicts, uint64_t hash)
{
    return &verdicts->vouched[hash >> (64 - VOUCHED_BITS)];
}

/* The map's keys are the upper halves, so a clash moves on to the next. The extra bit keeps its
 * values from being 0. */
static uint32_t judged_key(const sm_verdicts *verdicts, uint64_t hash, uint32_t *entry)
{
    uint32_t key = (uint32_t)(hash >> 32) | 1;
    while ((*entry = sm_map_get(&verdicts->judged, key)) &&
           !matches(*entry, (uint32_t)hash | 1u << 31))
        key += 2;
    return key;
}

static const char *environment_of(const sm_verdicts *verdicts, uint64_t entry)
{
    return entry & CODE_MASK ? verdicts->environments.items[(entry & CODE_MASK) - 1] : NULL;
}

static uint64_t entry_for(sm_verdicts *verdicts, uint64_t hash, const char *environment)
{
    uint32_t position = 0;
    hash &= ~(uint64_t)CODE_MASK;
    if (!environment)
        return hash;
    while (position < verdicts->environments.count &&
           strcmp(verdicts->environments.items[position], environment) != 0)
        position++;
    if (position == verdicts->environments.count)
        sm_list_push(&verdicts->arena, &verdicts->environments,
                     sm_arena_format(&verdicts->arena, "%s", environment));
    assert(position < CODE_MASK);
    return hash | (position + 1);
}

bool sm_recall_verdict(const sm_verdicts *verdicts, uint64_t hash, const char **environment)
{
    uint32_t judged;
    judged_key(verdicts, hash, &judged);
    uint64_t vouched = verdicts->vouched ? *vouched_slot(verdicts, hash) : 0;
    bool is_vouched = vouched && matches(vouched, hash);
    *environment = environment_of(verdicts, judged || !is_vouched ? judged : vouched);
    return judged || is_vouched;
}

const char *sm_note_verdict(sm_verdicts *verdicts, uint64_t hash, const char *environment)
{
    uint32_t old, entry = (uint32_t)entry_for(verdicts, hash, environment) | 1u << 31;
    verdicts->judged.arena = &verdicts->arena;
    sm_map_put(&verdicts->judged, judged_key(verdicts, hash, &old), entry);
    return environment_of(verdicts, entry);
}

void sm_vouch_for(sm_verdicts *verdicts, uint64_t hash, const char *environment)
{
    if (!verdicts->vouched)
        verdicts->vouched = sm_allocate(sizeof *verdicts->vouched << VOUCHED_BITS);
    *vouched_slot(verdicts, hash) = entry_for(verdicts, hash, environment);
}

void sm_verdicts_free(sm_verdicts *verdicts)
{
    free(verdicts->vouched);
    sm_arena_free(&verdicts->arena);
}
