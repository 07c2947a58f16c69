/* The shaders that a fuzzer starts from if its corpus has none. */
#ifndef SM_MUTATE_STARTERS_H
#define SM_MUTATE_STARTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* They come in an order that the seed draws, and last a tiny one that is valid everywhere. False
 * once all have had their turn. */
bool sm_starter_at(uint32_t seed, uint32_t turn, const uint8_t **data, size_t *size);

#endif
