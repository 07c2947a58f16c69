/* Packs a worker's requests and replies. Both ends are one build, so values go as they are. */
#ifndef SM_PROCESS_MESSAGE_H
#define SM_PROCESS_MESSAGE_H

#include <string.h>

#include "base/vector.h"

#define sm_pack(message, value) sm_vector_append(message, (const void *)&(value), sizeof(value))

static inline void sm_pack_block(sm_bytes *message, const void *data, size_t size)
{
    uint32_t count = (uint32_t)size;
    sm_pack(message, count);
    sm_vector_append(message, data, size);
}

#define sm_pack_vector(message, v) \
    sm_pack_block(message, (v)->items, (v)->count * sizeof *(v)->items)

static inline void sm_pack_string(sm_bytes *message, const char *string)
{
    sm_pack_block(message, string, strlen(string) + 1);
}

/* Past the end it gives zeros and empty things, and is damaged from then on. */
typedef struct {
    const uint8_t *rest;
    uint32_t left;
    bool damaged;
} sm_unpacker;

static inline sm_unpacker sm_start_unpacking(const sm_bytes *message)
{
    return (sm_unpacker){message->items, message->count, false};
}

static inline const void *sm_unpack_bytes(sm_unpacker *from, uint32_t size)
{
    from->damaged |= size > from->left;
    if (from->damaged)
        return NULL;
    from->left -= size;
    from->rest += size;
    return from->rest - size;
}

static inline void sm_unpack_into(sm_unpacker *from, void *value, uint32_t size)
{
    const void *bytes = sm_unpack_bytes(from, size);
    if (bytes)
        memcpy(value, bytes, size);
    else
        memset(value, 0, size);
}

#define sm_unpack(from, value) sm_unpack_into(from, &(value), sizeof(value))

static inline const void *sm_unpack_block(sm_unpacker *from, uint32_t *size)
{
    sm_unpack(from, *size);
    const void *block = sm_unpack_bytes(from, *size);
    *size = block ? *size : 0;
    return block;
}

/* Replaces the vector's content. */
#define sm_unpack_vector(from, v)                                \
    do {                                                         \
        uint32_t size_;                                          \
        const void *block_ = sm_unpack_block(from, &size_);      \
        (v)->count = 0;                                          \
        sm_vector_append(v, block_, size_ / sizeof *(v)->items); \
    } while (0)

/* It lies within the message. */
static inline const char *sm_unpack_string(sm_unpacker *from)
{
    uint32_t size;
    const char *string = sm_unpack_block(from, &size);
    from->damaged |= !size || string[size - 1];
    return from->damaged ? "" : string;
}

#endif
