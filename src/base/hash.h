/* Fast hashing for tables and caches; not for security. */
#ifndef SM_BASE_HASH_H
#define SM_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t sm_hash_word(uint64_t hash, uint32_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ (hash >> 32);
}

static inline uint64_t sm_hash_words(uint64_t hash, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = sm_hash_word(hash, words[i]);
    return hash;
}

static inline uint64_t sm_hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = sm_hash_word(hash, (unsigned char)*text);
    return hash;
}

#endif
