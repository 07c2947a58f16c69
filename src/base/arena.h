/* A bump allocator whose memory is released all at once. A zeroed arena is empty. */
#ifndef SM_BASE_ARENA_H
#define SM_BASE_ARENA_H

#include <stddef.h>

#include "base/memory.h"

typedef struct sm_arena_chunk sm_arena_chunk;

typedef struct {
    sm_arena_chunk *chunk;
    size_t used;
} sm_arena;

/* Zeroed, and aligned for any type. */
void *sm_arena_allocate(sm_arena *arena, size_t size) __attribute__((returns_nonnull));
#define sm_arena_new(arena, type, count) ((type *)sm_arena_allocate(arena, sizeof(type) * (count)))

char *sm_arena_format(sm_arena *arena, const char *format, ...) SM_PRINTF(2, 3);

/* Forgets every allocation but keeps the largest chunk, so a steady loop does not call malloc. */
void sm_arena_reset(sm_arena *arena);
void sm_arena_free(sm_arena *arena);

#endif
