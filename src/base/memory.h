/* Heap allocation. Inputs have stated limits, so running out of memory aborts. */
#ifndef SM_BASE_MEMORY_H
#define SM_BASE_MEMORY_H

#include <stddef.h>

#define SM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SM_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Zeroed. */
void *sm_allocate(size_t size) __attribute__((returns_nonnull));
void *sm_reallocate(void *memory, size_t size) __attribute__((returns_nonnull));
char *sm_duplicate(const char *text) __attribute__((returns_nonnull));

#endif
