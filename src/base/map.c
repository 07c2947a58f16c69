#include "base/map.h"

#include <assert.h>

#include "base/hash.h"

static sm_map_entry *entry_for(const sm_map *map, uint32_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t at = (uint32_t)sm_hash_word(0, key) & mask;
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

void sm_map_reserve(sm_map *map, size_t count)
{
    sm_map old = *map;
    while (map->capacity <= 2 * count)
        map->capacity = map->capacity ? 4 * map->capacity : 16;
    if (map->capacity == old.capacity)
        return;
    map->entries = sm_arena_new(map->arena, sm_map_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *entry_for(map, old.entries[i].key) = old.entries[i];
}

uint32_t sm_map_get(const sm_map *map, uint32_t key)
{
    return map->count ? entry_for(map, key)->value : 0;
}

void sm_map_put(sm_map *map, uint32_t key, uint32_t value)
{
    assert(key);
    if (2 * map->count >= map->capacity)
        sm_map_reserve(map, map->count);
    sm_map_entry *entry = entry_for(map, key);
    map->count += !entry->key;
    *entry = (sm_map_entry){key, value};
}

bool sm_map_add(sm_map *map, uint32_t key)
{
    uint32_t before = map->count;
    sm_map_put(map, key, 1);
    return map->count > before;
}
