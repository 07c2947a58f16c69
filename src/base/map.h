/* A hash map from non-zero 32-bit keys to 32-bit values that lives in an arena. */
#ifndef SM_BASE_MAP_H
#define SM_BASE_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    uint32_t key, value;
} sm_map_entry;

/* Start with `sm_map map = {.arena = arena}`. */
typedef struct {
    sm_arena *arena;
    sm_map_entry *entries;
    uint32_t count, capacity;
} sm_map;

/* Saves growing it step by step. */
void sm_map_reserve(sm_map *map, size_t count);
/* 0 if the key is absent. */
uint32_t sm_map_get(const sm_map *map, uint32_t key);
void sm_map_put(sm_map *map, uint32_t key, uint32_t value);
/* Uses the map as a set. False if the key was there already. */
bool sm_map_add(sm_map *map, uint32_t key);

#endif
