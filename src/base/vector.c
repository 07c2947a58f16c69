#include "base/vector.h"

#include <string.h>

void *sm_vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > UINT32_MAX)
        abort();
    size_t doubled = SM_MIN(2 * (size_t)*capacity, UINT32_MAX);
    *capacity = (uint32_t)SM_MAX(wanted, SM_MAX(doubled, 16));
    return sm_reallocate(items, *capacity * item_size);
}

void *sm_vector_extend(void *items, uint32_t *count, uint32_t *capacity, const void *source,
                       size_t added, size_t item_size)
{
    if (!items || *count + added > *capacity)
        items = sm_vector_grow(items, capacity, *count + added, item_size);
    char *end = (char *)items + *count * item_size;
    if (source)
        memcpy(end, source, added * item_size);
    else
        memset(end, 0, added * item_size);
    *count += (uint32_t)added;
    return items;
}
