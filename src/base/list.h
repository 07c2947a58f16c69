/* A growable array that lives in an arena, for short-lived work. A zeroed list is empty. */
#ifndef SM_BASE_LIST_H
#define SM_BASE_LIST_H

#include <stdint.h>

#include "base/arena.h"

#define SM_LIST(type)      \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

#define sm_list_push(arena, list, ...)                                                  \
    ((list)->count == (list)->capacity                                                  \
         ? (void)((list)->items = sm_list_grow(arena, (list)->items, &(list)->capacity, \
                                               sizeof *(list)->items))                  \
         : (void)0,                                                                     \
     (void)((list)->items[(list)->count++] = (__VA_ARGS__)))

void *sm_list_grow(sm_arena *arena, const void *items, uint32_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#endif
