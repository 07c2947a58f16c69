#include "run/amber/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "run/number.h"

sm_amber_type sm_amber_type_of_texel(SpvImageFormat format)
{
    const sm_texel_format *texel = sm_texel_format_of(format);
    return (sm_amber_type){texel->channel, texel->channels};
}

sm_amber_type sm_amber_type_of_buffer(uint32_t size, const sm_part *expected)
{
    uint8_t width = size % 4 == 0 ? 32 : size % 2 == 0 ? 16 : 8;
    for (uint32_t i = 0; expected && i < expected->written.count; i++)
        if (expected->written.items[i].certainty != SM_EXACT)
            width = SM_MIN(width, expected->written.items[i].scalar.width);
    return (sm_amber_type){{SM_UNSIGNED, width}, 1};
}

void sm_amber_name_type(sm_amber_type type, bool as_format, sm_text *script)
{
    static const char *const endings[] = {[SM_UNSIGNED] = "UINT",
                                          [SM_SIGNED] = "SINT",
                                          [SM_FLOAT] = "SFLOAT",
                                          [SM_UNORM] = "UNORM",
                                          [SM_SNORM] = "SNORM"};
    sm_scalar scalar = type.scalar;
    if (as_format) {
        for (uint32_t i = 0; i < type.channels; i++)
            sm_text_format(script, "%c%u", "RGBA"[i], scalar.width);
        sm_text_format(script, "_%s", endings[scalar.encoding]);
    } else if (scalar.encoding == SM_FLOAT) {
        sm_text_add(script, scalar.width == 16   ? "float16"
                            : scalar.width == 32 ? "float"
                                                 : "double");
    } else {
        sm_text_format(script, "%sint%u", scalar.encoding == SM_SIGNED ? "" : "u", scalar.width);
    }
}

/* To Amber a number without a point is an integer, and infinity has no name. */
static void add_float(double value, uint32_t width, sm_text *script)
{
    char digits[40];
    snprintf(digits, sizeof digits, "%.*g", width == 64 ? 17 : 9, value);
    if (isnan(value))
        sm_text_add(script, " nan");
    else if (isinf(value))
        sm_text_add(script, value < 0 ? " -1.0e999" : " 1.0e999");
    else if (strchr(digits, '.'))
        sm_text_format(script, " %s", digits);
    else
        sm_text_format(script, strchr(digits, 'e') ? " %.1e" : " %.1f", value);
}

void sm_amber_add_value(uint64_t bits, sm_scalar scalar, sm_text *script)
{
    if (scalar.encoding == SM_FLOAT)
        add_float(sm_float_value(bits, scalar.width), scalar.width, script);
    else if (sm_is_twos_complement(scalar))
        sm_text_format(script, " %" PRId64, sm_sign_extended(bits, scalar.width));
    else if (bits > UINT16_MAX)
        sm_text_format(script, " 0x%" PRIx64, bits);
    else
        sm_text_format(script, " %" PRIu64, bits);
}

static bool is_lost_half(uint64_t bits, sm_scalar scalar)
{
    if (scalar.encoding != SM_FLOAT || scalar.width != 16)
        return false;
    double value = sm_half_value(bits);
    return !isfinite(value) || (value != 0 && fabs(value) < sm_least_normal(16));
}

bool sm_amber_write_content(sm_amber_type type, const sm_bytes *bytes, bool is_image,
                            sm_text *script, sm_error *error)
{
    uint32_t size = type.scalar.width / 8u, count = bytes->count / size;
    bool is_zero = true;
    for (uint32_t at = 0; at < bytes->count; at++)
        is_zero &= !bytes->items[at];
    if (is_zero) {
        if (!is_image)
            sm_text_format(script, " SIZE %u", count / type.channels);
        sm_text_add(script, " FILL 0\n");
        return true;
    }
    sm_text_add(script, " DATA");
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = sm_read_bits(bytes->items + i * size, type.scalar.width);
        if (is_lost_half(bits, type.scalar))
            return sm_fail_input(error, "Amber reads only normal numbers as halves");
        if (i % SM_AMBER_VALUES_PER_LINE == 0)
            sm_text_add(script, "\n ");
        sm_amber_add_value(bits, type.scalar, script);
    }
    sm_text_add(script, "\nEND\n");
    return true;
}
