#include "run/amber_values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "run/number.h"

enum {
    VALUES_PER_LINE = 16
};

static const double least_normal_half = 0x1p-14;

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

static bool is_signed(sm_scalar scalar)
{
    return scalar.encoding == SM_SIGNED || scalar.encoding == SM_SNORM;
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

static void add_value(uint64_t bits, sm_scalar scalar, sm_text *script)
{
    if (scalar.encoding == SM_FLOAT)
        add_float(sm_float_value(bits, scalar.width), scalar.width, script);
    else if (is_signed(scalar))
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
    return !isfinite(value) || (value != 0 && fabs(value) < least_normal_half);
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
        if (i % VALUES_PER_LINE == 0)
            sm_text_add(script, "\n ");
        add_value(bits, type.scalar, script);
    }
    sm_text_add(script, "\nEND\n");
    return true;
}

/* What one scalar may be, as bits. */
typedef struct {
    uint64_t low, high;
    bool is_free;
} range;

/* Gathers neighbours into one line. */
typedef struct {
    const char *name;
    const sm_part *part;
    sm_text *script;
    const sm_written **written; /* for each byte, the least sure scalar that covers it */
    sm_amber_type type;         /* as declared */
    uint32_t views;             /* a bit for each copy that has been declared */

    sm_scalar scalar; /* of the line */
    uint32_t offset, count;
    range ranges[VALUES_PER_LINE];
} checker;

static bool is_same_scalar(sm_scalar a, sm_scalar b)
{
    return a.encoding == b.encoding && a.width == b.width;
}

static void add_name(checker *c)
{
    sm_text_add(c->script, c->name);
    if (is_same_scalar(c->scalar, c->type.scalar))
        return;
    sm_text_add(c->script, "_as_");
    sm_amber_name_type((sm_amber_type){c->scalar, 1}, false, c->script);
}

/* A copy is the only way to read a buffer as another type. */
static void declare_view(checker *c)
{
    uint32_t bit = (c->scalar.width / 8u) << 4 * c->scalar.encoding;
    if (is_same_scalar(c->scalar, c->type.scalar) || c->views & bit)
        return;
    c->views |= bit;
    sm_text_add(c->script, "BUFFER ");
    add_name(c);
    sm_text_add(c->script, " DATA_TYPE ");
    sm_amber_name_type((sm_amber_type){c->scalar, 1}, false, c->script);
    sm_text_format(c->script, " SIZE %u FILL 0\nCOPY %s TO ",
                   c->part->bytes.count / (c->type.scalar.width / 8u), c->name);
    add_name(c);
    sm_text_add(c->script, "\n");
}

typedef enum {
    LOW,
    HIGH,
    NOT_A_NUMBER
} operand;

static void add_line(checker *c, const char *comparator, operand which)
{
    sm_text_add(c->script, "EXPECT ");
    add_name(c);
    sm_text_format(c->script, " IDX %u %s", c->offset, comparator);
    for (uint32_t i = 0; i < c->count; i++)
        if (which == NOT_A_NUMBER)
            sm_text_add(c->script, " nan");
        else
            add_value(which == LOW ? c->ranges[i].low : c->ranges[i].high, c->scalar, c->script);
    sm_text_add(c->script, "\n");
}

/* Amber's TOLERANCE is one for a whole line, whereas a pair of bounds gives each scalar its own.
 * NaN passes both of those. */
static void end_line(checker *c)
{
    bool is_exact = true, has_free = false;
    for (uint32_t i = 0; i < c->count; i++) {
        is_exact &= c->ranges[i].low == c->ranges[i].high;
        has_free |= c->ranges[i].is_free;
    }
    if (!c->count)
        return;
    declare_view(c);
    if (is_exact) {
        add_line(c, "EQ", LOW);
    } else {
        add_line(c, "GE", LOW);
        add_line(c, "LE", HIGH);
        if (c->scalar.encoding == SM_FLOAT && !has_free)
            add_line(c, "NE", NOT_A_NUMBER);
    }
    c->count = 0;
}

static void add_ranges(checker *c, uint32_t offset, sm_scalar scalar, const range *ranges,
                       uint32_t count)
{
    bool follows = offset == c->offset + c->count * (scalar.width / 8u);
    if (!follows || !is_same_scalar(scalar, c->scalar) || c->count + count > VALUES_PER_LINE)
        end_line(c);
    if (!c->count) {
        c->scalar = scalar;
        c->offset = offset;
    }
    for (uint32_t i = 0; i < count; i++)
        c->ranges[c->count++] = ranges[i];
}

static range free_range(sm_scalar scalar)
{
    return (range){sm_number_bits(-INFINITY, scalar), sm_number_bits(INFINITY, scalar), true};
}

/* Amber reads a subnormal half as zero. */
static uint64_t bound_bits(double bound, sm_scalar scalar)
{
    if (scalar.encoding != SM_FLOAT)
        return sm_number_bits(bound, scalar);
    uint64_t bits = sm_float_bits(bound, scalar.width);
    return scalar.width == 16 && fabs(sm_half_value(bits)) < least_normal_half ? 0 : bits;
}

static range range_at(const checker *c, uint32_t offset, sm_scalar scalar)
{
    const sm_written *written = c->written[offset];
    if (written && written->certainty == SM_APPROXIMATE && written->offset == offset &&
        is_same_scalar(written->scalar, scalar))
        return (range){bound_bits(written->low, scalar), bound_bits(written->high, scalar), false};
    for (uint32_t at = offset; at < offset + scalar.width / 8u; at++)
        if (c->written[at] && c->written[at]->certainty != SM_EXACT)
            return free_range(scalar);
    uint64_t bits = sm_read_bits(c->part->bytes.items + offset, scalar.width);
    if (scalar.encoding != SM_FLOAT)
        return (range){bits, bits, false};
    double value = sm_float_value(bits, scalar.width);
    bits = bound_bits(value, scalar);
    return isfinite(value) ? (range){bits, bits, false} : free_range(scalar);
}

static void expect_texels(checker *c, uint32_t channels)
{
    sm_scalar scalar = c->type.scalar;
    for (uint32_t at = 0; at < c->part->bytes.count; at += c->part->stride) {
        range ranges[4];
        bool is_judged = false;
        for (uint32_t i = 0; i < c->type.channels; i++) {
            ranges[i] = channels >> i & 1 ? range_at(c, at + i * (scalar.width / 8u), scalar)
                                          : free_range(scalar);
            is_judged |= !ranges[i].is_free;
        }
        if (is_judged)
            add_ranges(c, at, scalar, ranges, c->type.channels);
    }
}

/* Exact scalars go as the integers that hold their bits, unless they can go on a line of floats. */
static sm_scalar scalar_to_check(const checker *c, uint32_t offset)
{
    const sm_written *written = c->written[offset];
    if (!written || written->offset != offset)
        return c->type.scalar;
    double value = sm_number_value(
        sm_read_bits(c->part->bytes.items + offset, written->scalar.width), written->scalar);
    bool joins = c->count && is_same_scalar(written->scalar, c->scalar) &&
                 written->scalar.width == 32 && isnormal(value);
    return written->certainty == SM_APPROXIMATE || joins ? written->scalar : c->type.scalar;
}

static void expect_scalars(checker *c)
{
    for (uint32_t at = 0; at < c->part->bytes.count;) {
        sm_scalar scalar = scalar_to_check(c, at);
        range allowed = range_at(c, at, scalar);
        if (!allowed.is_free)
            add_ranges(c, at, scalar, &allowed, 1);
        at += scalar.width / 8u;
    }
}

void sm_amber_expect(const char *name, const sm_part *expected, uint32_t channels, sm_text *script)
{
    SM_VECTOR(const sm_written *) by_byte = {0};
    sm_vector_cover(&by_byte, expected->bytes.count);
    for (uint32_t i = 0; i < expected->written.count; i++) {
        const sm_written *written = &expected->written.items[i];
        for (uint32_t at = written->offset; at < written->offset + written->scalar.width / 8u; at++)
            if (!by_byte.items[at] || by_byte.items[at]->certainty <= written->certainty)
                by_byte.items[at] = written;
    }
    checker c = {name, expected, script, .written = by_byte.items};
    if (expected->image.format) {
        c.type = sm_amber_type_of_texel(expected->image.format);
        expect_texels(&c, channels);
    } else {
        c.type = sm_amber_type_of_buffer(expected->bytes.count, expected);
        expect_scalars(&c);
    }
    end_line(&c);
    sm_vector_free(&by_byte);
}
