/* Floats that carry a bound on how far a device may be from them.
 *
 * A compiler may rearrange an expression across instructions, so a result counts as exact only if
 * it would be in any order: all its terms are multiples of some power of two, the grain, and their
 * magnitudes add up to a bulk that the significand can still count in grains. */
#ifndef SM_RUN_INTERP_BOUNDED_H
#define SM_RUN_INTERP_BOUNDED_H

#include <float.h>
#include <math.h>

#include "run/interp/computing.h"

/* What Vulkan promises of a kind of float. */
typedef struct {
    uint32_t width;
    int digits, least_exponent;
    double least, largest; /* what is smaller may be flushed, and what is larger may overflow */
    double rounding;       /* an ULP, relative to the value, for what is correctly rounded */
    double ulp;            /* and for the rest */
} sm_precision;

static const sm_precision sm_half = {16, 11, -14, 0x1p-14, 65504, 0x1p-10, 0x1p-10};
static const sm_precision sm_relaxed = {32, 11, -14, 0x1p-14, 0x1p14, 0x1p-10, 0x1p-10};
static const sm_precision sm_single = {32, 24, -126, FLT_MIN, FLT_MAX, 0x1p-23, 0x1p-23};
/* Vulkan asks only that doubles be as good as singles. */
static const sm_precision sm_double = {64, 53, -126, FLT_MIN, FLT_MAX, 0x1p-52, 0x1p-23};

static inline const sm_precision *sm_precision_of(const sm_op *op, uint32_t width)
{
    return width == 16   ? &sm_half
           : width == 64 ? &sm_double
           : op->relaxed ? &sm_relaxed
                         : &sm_single;
}

typedef struct {
    double value; /* the likeliest */
    double error; /* 0 if it is exact but for the sign of a zero; infinite if it is unknown */
    double bulk;  /* no less than its magnitude */
    int grain;    /* an exponent */
    bool is_sum;  /* so a compiler may take it apart */
    bool nonnegative;
} sm_bounded;

enum {
    SM_NO_GRAIN = -4000,  /* of what is not exact: nothing is this fine */
    SM_ZERO_GRAIN = 8000, /* coarse enough to outweigh that in a product */
    SM_CELL_BIAS = 128,   /* of the exponents in a cell, where 0 stands for none */
    /* A step costs the device's rounding in any mode, half as much for ours, and as much again as
     * both for the steps that a compiler may add. */
    SM_ULPS_PER_ROUNDING = 3,
};

static inline double sm_lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double sm_greater(double a, double b)
{
    return a > b ? a : b;
}

static inline int sm_exponent_of(double value)
{
    return (int)(sm_float_bits(value, 64) >> 52 & 0x7ff) - 1023;
}

static inline int sm_grain_of(double value)
{
    int trailing_zeros = __builtin_ctzll(sm_float_bits(value, 64) | UINT64_C(1) << 52);
    return value == 0 ? SM_ZERO_GRAIN : sm_exponent_of(value) - 52 + trailing_zeros;
}

static inline double sm_nearest(double value, const sm_precision *p)
{
    return sm_float_value(sm_float_bits(value, p->width), p->width);
}

/* Whether every multiple of the grain up to the bulk is a normal number or zero. */
static inline bool sm_always_fits(double bulk, int grain, const sm_precision *p)
{
    return sm_exponent_of(bulk) < grain + p->digits && grain >= p->least_exponent &&
           bulk <= p->largest;
}

static inline bool sm_is_representable(double value, const sm_precision *p)
{
    double magnitude = fabs(value);
    return value == 0 || (sm_exponent_of(value) < sm_grain_of(value) + p->digits &&
                          magnitude >= p->least && magnitude <= p->largest);
}

static inline sm_bounded sm_exactly(double value)
{
    return (sm_bounded){value, 0, fabs(value), sm_grain_of(value), false, value >= 0};
}

static inline sm_bounded sm_unknown(double value)
{
    return (sm_bounded){value, INFINITY, fabs(value), SM_NO_GRAIN, false, false};
}

static inline sm_bounded sm_within(double value, double error, const sm_precision *p)
{
    if (!(fabs(value) + error <= p->largest))
        return sm_unknown(value);
    return (sm_bounded){value, error, fabs(value), SM_NO_GRAIN, false, value >= error};
}

static inline bool sm_is_known(sm_bounded x)
{
    return x.error < INFINITY;
}

static inline double sm_low(sm_bounded x)
{
    return x.nonnegative ? sm_greater(x.value - x.error, 0) : x.value - x.error;
}

static inline double sm_high(sm_bounded x)
{
    return x.value + x.error;
}

/* The least magnitude in its range; not positive if that holds zero. */
static inline double sm_clearance(sm_bounded x)
{
    return fabs(x.value) - x.error;
}

static inline sm_bounded sm_signed_as(sm_bounded x, bool nonnegative)
{
    x.nonnegative |= nonnegative && sm_is_known(x);
    return x;
}

/* The result of a step whose operands' errors move it by `spread`, and which is itself off by
 * `relative` times its bulk, or flushed. */
static inline sm_bounded sm_inexact(double value, double spread, double bulk, double relative,
                                    const sm_precision *p)
{
    double error = spread + relative * (bulk + spread) + p->least;
    return sm_within(sm_nearest(value, p), bulk + error <= p->largest ? error : INFINITY, p);
}

static inline sm_bounded sm_bounded_from(const sm_cell *cell, const sm_precision *p)
{
    double value = sm_float_value(cell->bits, p->width), magnitude = fabs(value);
    double error = cell->certainty == SM_APPROXIMATE ? cell->error : 0;
    if (cell->certainty >= SM_UNKNOWN || !(magnitude <= p->largest))
        return sm_unknown(value);
    if (magnitude - error < p->least)
        error = sm_greater(error, magnitude);
    if (error > 0)
        return sm_signed_as(sm_within(value, error, p), cell->nonnegative);
    sm_bounded x = sm_exactly(value);
    if (cell->grain) {
        x.is_sum = true;
        x.grain = cell->grain - SM_CELL_BIAS;
        if (cell->cancelled)
            x.bulk += sm_float_value((uint64_t)(cell->cancelled - SM_CELL_BIAS + 1023) << 52, 64);
    }
    return x;
}

static inline uint8_t sm_cell_exponent(int exponent)
{
    int biased = exponent + SM_CELL_BIAS;
    return (uint8_t)(biased < 1 ? 1 : biased > UINT8_MAX ? UINT8_MAX : biased);
}

static inline sm_cell sm_cell_from(sm_bounded x, const sm_precision *p)
{
    sm_cell cell = {.bits = sm_float_bits(x.value, p->width)};
    if (x.error == 0) {
        cell.certainty = x.value == 0 ? SM_APPROXIMATE : SM_EXACT;
        if (x.is_sum) {
            /* Rounded down, or it would double at each step. What cancels counts twice in the
             * bulk, so this still covers the larger side. */
            double cancelled = x.bulk - fabs(x.value);
            cell.cancelled = cancelled > 0 ? sm_cell_exponent(sm_exponent_of(cancelled)) : 0;
            cell.grain = sm_cell_exponent(x.grain);
        }
    } else if (x.error < FLT_MAX / 2) {
        cell.certainty = SM_APPROXIMATE;
        cell.error = (float)(x.error * (1 + FLT_EPSILON) + FLT_TRUE_MIN); /* rounded up */
        cell.nonnegative = x.nonnegative;
    } else {
        cell.certainty = SM_UNKNOWN;
    }
    return cell;
}

static inline sm_bounded sm_negated(sm_bounded x)
{
    x.value = -x.value;
    x.nonnegative = x.value >= x.error && sm_is_known(x);
    return x;
}

static inline bool sm_is_plain_zero(sm_bounded x)
{
    return x.bulk == 0 && x.error == 0;
}

static inline sm_bounded sm_plus(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    double sum = a.value + b.value, bulk = a.bulk + b.bulk, spread = a.error + b.error;
    if (sm_is_plain_zero(a) || sm_is_plain_zero(b)) {
        sm_bounded other = sm_is_plain_zero(a) ? b : a;
        other.value = sum;
        return other;
    }
    int grain = a.grain < b.grain ? a.grain : b.grain;
    /* Two terms have but one order. The subtractions show whether our own sum lost anything. A cell
     * cannot record a grain that is finer than any normal number. */
    if (sm_always_fits(bulk, grain, p) ||
        (spread == 0 && !a.is_sum && !b.is_sum && grain >= p->least_exponent &&
         sm_is_representable(sum, p) && sum - a.value == b.value && sum - b.value == a.value))
        return (sm_bounded){sum, 0, bulk, grain, true, sum >= 0};
    return sm_signed_as(sm_inexact(sum, spread, bulk, SM_ULPS_PER_ROUNDING * p->rounding, p),
                        a.nonnegative && b.nonnegative);
}

static inline sm_bounded sm_minus(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    return sm_plus(a, sm_negated(b), p);
}

/* Not a number if either is unknown and the other zero: the unknown one may be infinite. */
static inline double sm_product_spread(sm_bounded a, sm_bounded b)
{
    return fabs(a.value) * b.error + (fabs(b.value) + b.error) * a.error;
}

/* A product with a difference may be multiplied out, and then be rounded to below zero. */
static inline bool sm_product_is_nonnegative(sm_bounded a, sm_bounded b)
{
    return a.nonnegative && b.nonnegative && a.bulk <= a.value && b.bulk <= b.value;
}

static inline sm_bounded sm_times(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    double product = a.value * b.value, bulk = a.bulk * b.bulk, spread = sm_product_spread(a, b);
    int grain = a.grain + b.grain;
    if (spread == 0 && sm_always_fits(bulk, grain, p))
        return bulk == 0
                   ? sm_exactly(product)
                   : (sm_bounded){product, 0, bulk, grain, a.is_sum || b.is_sum, product >= 0};
    return sm_signed_as(sm_inexact(product, spread, bulk, SM_ULPS_PER_ROUNDING * p->rounding, p),
                        sm_product_is_nonnegative(a, b));
}

/* How one number may stand to another. */
enum {
    SM_LESS = 1,
    SM_EQUAL = 2,
    SM_GREATER = 4,
    SM_UNORDERED = 8,
};

static inline unsigned sm_likeliest_order(sm_bounded a, sm_bounded b)
{
    return a.value < b.value    ? SM_LESS
           : a.value > b.value  ? SM_GREATER
           : a.value == b.value ? SM_EQUAL
                                : SM_UNORDERED;
}

/* Whether devices agree on whether the order of the two is among `orders`. */
static inline bool sm_order_is_sure(sm_bounded a, sm_bounded b, unsigned orders)
{
    if (!sm_is_known(a) || !sm_is_known(b))
        return false;
    unsigned possible = (sm_low(a) < sm_high(b) ? SM_LESS : 0) |
                        (sm_high(a) > sm_low(b) ? SM_GREATER : 0) |
                        (sm_low(a) <= sm_high(b) && sm_high(a) >= sm_low(b) ? SM_EQUAL : 0);
    return !(possible & orders) || !(possible & ~orders);
}

/* The sum of `count` products, in any order. */
sm_bounded sm_dot(const sm_bounded *a, const sm_bounded *b, uint32_t count, const sm_precision *p);
sm_bounded sm_over(sm_bounded a, sm_bounded b, const sm_precision *p);
sm_bounded sm_square_root(sm_bounded x, const sm_precision *p);
sm_bounded sm_inverse_square_root(sm_bounded x, const sm_precision *p);
sm_bounded sm_minimum(sm_bounded a, sm_bounded b, const sm_precision *p);
sm_bounded sm_maximum(sm_bounded a, sm_bounded b, const sm_precision *p);
sm_bounded sm_clamped(sm_bounded x, double low, double high, const sm_precision *p);

/* As a float of another precision. */
sm_bounded sm_converted(sm_bounded x, const sm_precision *p);

/* A monotonic function of `x`, with an error of `ulps` and `absolute`. */
sm_bounded sm_monotonic(double (*function)(double), sm_bounded x, double ulps, double absolute,
                        const sm_precision *p);

/* The same for one with steps, such as floor: exact, or unknown if the range spans a step. */
sm_bounded sm_stepped(double (*function)(double), sm_bounded x);

/* To the nearest whole number, where a half may go either way. */
sm_bounded sm_rounded(sm_bounded x);

/* The relative error to allow where Vulkan allows so many ULPs. */
static inline double sm_ulps(double ulps, const sm_precision *p)
{
    return (ulps + SM_ULPS_PER_ROUNDING) * p->ulp;
}

#endif
