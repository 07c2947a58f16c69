#include "run/interp/channels.h"

#include <math.h>

#include "run/number.h"

/* Vulkan lets a normalized channel take either neighbouring integer. One this near is taken. */
#define SURELY_ROUNDED 0.125
/* Devices read 8-bit channels through fixed-point numbers. */
#define NORMALIZED_READ_ERROR 0x1p-12

static void store_normalized(sm_written *stored, double value, uint64_t *bits)
{
    double scale = sm_channel_scale(stored->scalar);
    double least = stored->scalar.encoding == SM_SNORM ? -1 : 0;
    *bits = sm_number_bits(nearbyint(fmin(fmax(value, least), 1) * scale), stored->scalar);
    stored->low = floor(fmin(fmax(stored->low, least), 1) * scale + SURELY_ROUNDED);
    stored->high = ceil(fmin(fmax(stored->high, least), 1) * scale - SURELY_ROUNDED);
    if (stored->certainty != SM_UNKNOWN)
        stored->certainty = stored->low == stored->high ? SM_EXACT : SM_APPROXIMATE;
}

static void store_float(sm_written *stored, double value, uint32_t from_width, uint64_t *bits)
{
    uint32_t width = stored->scalar.width;
    if (width != from_width)
        *bits = sm_float_bits(value, width);
    bool is_rounded =
        width < from_width && (stored->certainty || sm_float_value(*bits, width) != value);
    if (is_rounded) {
        double unit = width == 16 ? 0x1p-10 : 0x1p-23;
        stored->low -= fabs(stored->low) * unit;
        stored->high += fabs(stored->high) * unit;
    }
    double least = sm_least_normal(SM_MIN(width, from_width));
    bool may_be_flushed =
        (stored->low > 0 && stored->low < least) || (stored->high < 0 && stored->high > -least);
    if (may_be_flushed || (is_rounded && fmin(fabs(stored->low), fabs(stored->high)) < least)) {
        stored->low = fmin(stored->low, -least);
        stored->high = fmax(stored->high, least);
    }
    if (!isfinite(sm_float_value(sm_float_bits(fmax(-stored->low, stored->high), width), width)))
        stored->certainty = SM_UNKNOWN;
    else if (stored->certainty == SM_EXACT && (is_rounded || may_be_flushed))
        stored->certainty = SM_APPROXIMATE;
}

sm_written sm_stored_as(const sm_cell *value, sm_scalar from, sm_scalar to, uint64_t *bits)
{
    sm_written stored = {.scalar = to, .certainty = SM_MIN(value->certainty, SM_UNKNOWN)};
    *bits = value->bits;
    if (from.encoding != SM_FLOAT) {
        double number = sm_number_value(value->bits, from);
        if (from.width != to.width)
            *bits = sm_number_bits(number, to);
        if (stored.certainty || (from.width != to.width && sm_number_value(*bits, to) != number))
            stored.certainty = SM_UNKNOWN;
        return stored;
    }
    double number = sm_float_value(value->bits, from.width);
    double error = value->certainty == SM_APPROXIMATE ? value->error : 0;
    stored.low = number - error;
    stored.high = number + error;
    if (!isfinite(number))
        stored.certainty = SM_UNKNOWN;
    if (to.encoding == SM_FLOAT)
        store_float(&stored, number, from.width, bits);
    else
        store_normalized(&stored, number, bits);
    return stored;
}

sm_cell sm_read_channel(const sm_cell *value, sm_scalar channel)
{
    if (value->certainty == SM_UNDEFINED)
        return *value;
    sm_scalar wide = sm_shader_scalar(channel);
    uint64_t bits;
    sm_written stored = sm_stored_as(value, wide, channel, &bits);
    double stored_number = sm_number_value(bits, channel), scale = sm_channel_scale(channel);
    double number = stored_number / scale;
    sm_cell read = {.bits = wide.width == channel.width ? bits : sm_number_bits(number, wide),
                    .certainty = stored.certainty};
    if (stored.certainty == SM_UNKNOWN || wide.encoding != SM_FLOAT)
        return read;
    double error = fmax(stored.high - stored_number, stored_number - stored.low) / scale;
    if (channel.encoding != SM_FLOAT && (error > 0 || (number != 0 && fabs(number) != 1))) {
        read.certainty = SM_APPROXIMATE;
        error += fmin(NORMALIZED_READ_ERROR, SURELY_ROUNDED / 2 / scale);
    }
    if (read.certainty == SM_APPROXIMATE)
        read.error = (float)(error * (1 + 0x1p-20));
    return read;
}
