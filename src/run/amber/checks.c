/* The lines of an AmberScript that hold a buffer or an image to the interpreter's result. */
#include <math.h>

#include "run/amber/values.h"
#include "run/number.h"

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
    range ranges[SM_AMBER_VALUES_PER_LINE];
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
            sm_amber_add_value(which == LOW ? c->ranges[i].low : c->ranges[i].high, c->scalar,
                               c->script);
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
    if (!follows || !is_same_scalar(scalar, c->scalar) ||
        c->count + count > SM_AMBER_VALUES_PER_LINE)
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
    return scalar.width == 16 && fabs(sm_half_value(bits)) < sm_least_normal(16) ? 0 : bits;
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
    checker c = {name, expected, script, .written = sm_index_written(expected)};
    if (expected->image.format) {
        c.type = sm_amber_type_of_texel(expected->image.format);
        expect_texels(&c, channels);
    } else {
        c.type = sm_amber_type_of_buffer(expected->bytes.count, expected);
        expect_scalars(&c);
    }
    end_line(&c);
    free(c.written);
}
