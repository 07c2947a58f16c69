/* Growable arrays of plain data. A zeroed vector is empty. The macros evaluate `v` repeatedly. */
#ifndef SM_BASE_VECTOR_H
#define SM_BASE_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

#define SM_VECTOR(type)    \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

typedef SM_VECTOR(uint32_t) sm_words;
typedef SM_VECTOR(uint8_t) sm_bytes;

#define sm_vector_reserve(v, wanted)                                                            \
    ((wanted) > (v)->capacity ? (void)((v)->items = sm_vector_grow((v)->items, &(v)->capacity,  \
                                                                   wanted, sizeof *(v)->items)) \
                              : (void)0)

#define sm_vector_push(v, ...) \
    (sm_vector_reserve(v, (size_t)(v)->count + 1), (void)((v)->items[(v)->count++] = (__VA_ARGS__)))

/* Appends `n` items read from `source`, or zeroed ones if that is NULL. */
#define sm_vector_append(v, source, n)                                                        \
    ((void)((v)->items = sm_vector_extend((v)->items, &(v)->count, &(v)->capacity, source, n, \
                                          sizeof *(v)->items)))

/* Grows the vector with zeroed items until `index` is within it. */
#define sm_vector_cover(v, index) \
    ((index) >= (v)->count ? sm_vector_append(v, NULL, (size_t)(index) + 1 - (v)->count) : (void)0)

#define sm_vector_copy(to, from) \
    ((to)->count = 0, sm_vector_append(to, (from)->items, (from)->count))

#define sm_vector_free(v) \
    (free((void *)(v)->items), (void)((v)->items = NULL), (void)((v)->count = (v)->capacity = 0))

void *sm_vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));
void *sm_vector_extend(void *items, uint32_t *count, uint32_t *capacity, const void *source,
                       size_t added, size_t item_size) __attribute__((returns_nonnull));

static inline bool sm_words_equal(const uint32_t *a, const uint32_t *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static inline bool sm_same_words(const sm_words *a, const sm_words *b)
{
    return a->count == b->count && sm_words_equal(a->items, b->items, a->count);
}

#endif
