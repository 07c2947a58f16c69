#include "base/list.h"

#include <string.h>

void *sm_list_grow(sm_arena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = *capacity ? 2 * *capacity : 16;
    void *grown = sm_arena_allocate(arena, *capacity * item_size);
    return items ? memcpy(grown, items, old_size) : grown;
}
