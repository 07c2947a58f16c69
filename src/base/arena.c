#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum {
    FIRST_CHUNK_SIZE = 16 * 1024
};

struct sm_arena_chunk {
    sm_arena_chunk *older;
    size_t size;
    alignas(max_align_t) char data[];
};

static void add_chunk(sm_arena *arena, size_t needed)
{
    size_t size = SM_MAX(needed, arena->chunk ? 2 * arena->chunk->size : FIRST_CHUNK_SIZE);
    sm_arena_chunk *chunk = sm_reallocate(NULL, sizeof *chunk + size);
    chunk->older = arena->chunk;
    chunk->size = size;
    ASAN_POISON_MEMORY_REGION(chunk->data, size);
    *arena = (sm_arena){chunk, 0};
}

void *sm_arena_allocate(sm_arena *arena, size_t size)
{
    size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->chunk || padded > arena->chunk->size - arena->used)
        add_chunk(arena, padded);
    char *memory = arena->chunk->data + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memset(memory, 0, size);
}

char *sm_arena_format(sm_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = sm_arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static void free_chunks(sm_arena_chunk *chunk)
{
    while (chunk) {
        sm_arena_chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void sm_arena_reset(sm_arena *arena)
{
    if (!arena->chunk)
        return;
    free_chunks(arena->chunk->older);
    arena->chunk->older = NULL;
    ASAN_POISON_MEMORY_REGION(arena->chunk->data, arena->used);
    arena->used = 0;
}

void sm_arena_free(sm_arena *arena)
{
    free_chunks(arena->chunk);
    *arena = (sm_arena){0};
}
