#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void *or_abort(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void *sm_allocate(size_t size)
{
    return or_abort(calloc(1, size ? size : 1));
}

void *sm_reallocate(void *memory, size_t size)
{
    return or_abort(realloc(memory, size ? size : 1));
}

char *sm_duplicate(const char *text)
{
    return or_abort(strdup(text));
}
