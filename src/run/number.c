#include "run/number.h"

#include <math.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
};

double sm_half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

uint64_t sm_half_bits(double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    double magnitude = fabs(value);
    if (!(magnitude < 65520))
        return sign | (isnan(value) ? HALF_NAN : HALF_INFINITY);
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* The leading bit of a normal number, and a carry out of the fraction, add to the exponent. */
    uint64_t fraction = (uint64_t)nearbyint(ldexp(magnitude, 10 - exponent));
    return sign | (((uint64_t)(exponent + 14) << 10) + fraction);
}

double sm_number_value(uint64_t bits, sm_scalar scalar)
{
    if (scalar.encoding == SM_FLOAT)
        return sm_float_value(bits, scalar.width);
    return sm_is_twos_complement(scalar) ? (double)sm_sign_extended(bits, scalar.width)
                                         : (double)bits;
}

uint64_t sm_number_bits(double value, sm_scalar scalar)
{
    if (scalar.encoding == SM_FLOAT)
        return sm_float_bits(value, scalar.width);
    uint64_t largest = sm_truncated(UINT64_MAX, scalar.width) >> sm_is_twos_complement(scalar);
    double limit = ldexp(1, scalar.width - sm_is_twos_complement(scalar));
    if (value >= limit)
        return largest;
    if (value >= 0)
        return (uint64_t)value;
    if (!sm_is_twos_complement(scalar) || isnan(value))
        return 0;
    return sm_truncated((uint64_t)(int64_t)fmax(value, -limit), scalar.width);
}

const char *sm_scalar_name(sm_scalar scalar)
{
    static const char *const names[][4] = {
        [SM_UNSIGNED] = {"u8", "u16", "u32", "u64"},
        [SM_SIGNED] = {"i8", "i16", "i32", "i64"},
        [SM_FLOAT] = {"", "f16", "f32", "f64"},
        [SM_BOOLEAN] = {"bool"},
        [SM_UNORM] = {"u8", "u16"},
        [SM_SNORM] = {"i8", "i16"},
    };
    return names[scalar.encoding][scalar.width == 64 ? 3 : scalar.width / 16];
}
