/* Numbers as bits of some width, and as doubles. */
#ifndef SM_RUN_NUMBER_H
#define SM_RUN_NUMBER_H

#include <string.h>

#include "run/image.h"

static inline uint64_t sm_truncated(uint64_t bits, uint32_t width)
{
    return bits & (UINT64_MAX >> (64 - width));
}

static inline int64_t sm_sign_extended(uint64_t bits, uint32_t width)
{
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

double sm_half_value(uint64_t bits);
uint64_t sm_half_bits(double value);

static inline double sm_float_value(uint64_t bits, uint32_t width)
{
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    return width == 32 ? single.value : width == 64 ? wide.value : sm_half_value(bits);
}

static inline double sm_least_normal(uint32_t width)
{
    return width == 16 ? 0x1p-14 : width == 32 ? 0x1p-126 : 0x1p-1022;
}

/* Rounds to nearest. */
static inline uint64_t sm_float_bits(double value, uint32_t width)
{
    union {
        double value;
        uint64_t bits;
    } wide = {value};
    union {
        float value;
        uint32_t bits;
    } single = {(float)value};
    return width == 32 ? single.bits : width == 64 ? wide.bits : sm_half_bits(value);
}

/* A normalized channel counts as its integer. Integers saturate. */
double sm_number_value(uint64_t bits, sm_scalar scalar);
uint64_t sm_number_bits(double value, sm_scalar scalar);

/* The stored number that stands for 1. */
static inline double sm_channel_scale(sm_scalar channel)
{
    if (!sm_is_normalized(channel))
        return 1;
    return (double)(sm_truncated(UINT64_MAX, channel.width) >> sm_is_twos_complement(channel));
}

/* "u8" to "f64". A normalized channel counts as its integer. */
const char *sm_scalar_name(sm_scalar scalar);

static inline uint64_t sm_read_bits(const uint8_t *bytes, uint32_t width)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, width / 8);
    return bits;
}

static inline void sm_write_bits(uint8_t *bytes, uint32_t width, uint64_t bits)
{
    memcpy(bytes, &bits, width / 8);
}

#endif
