#include "run/interp/bounded.h"

sm_bounded sm_dot(const sm_bounded *a, const sm_bounded *b, uint32_t count, const sm_precision *p)
{
    double sum = -0.0, bulk = 0, spread = 0;
    int grain = SM_ZERO_GRAIN;
    bool nonnegative = true;
    for (uint32_t i = 0; i < count; i++) {
        sum = sm_nearest(sum + sm_nearest(a[i].value * b[i].value, p), p);
        bulk += a[i].bulk * b[i].bulk;
        spread += sm_product_spread(a[i], b[i]);
        if (a[i].grain + b[i].grain < grain)
            grain = a[i].grain + b[i].grain;
        nonnegative &= a == b || sm_product_is_nonnegative(a[i], b[i]);
    }
    if (spread == 0 && sm_always_fits(bulk, grain, p))
        return bulk == 0 ? sm_exactly(sum) : (sm_bounded){sum, 0, bulk, grain, true, sum >= 0};
    /* A term is rounded `count` times at most. Each product and each sum may be flushed. */
    double relative = SM_ULPS_PER_ROUNDING * p->rounding * (count + 1) / 2;
    spread += 2 * (count - 1) * p->least;
    return sm_signed_as(sm_inexact(sum, spread, bulk, relative, p), nonnegative);
}

sm_bounded sm_over(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    double quotient = a.value / b.value, clearance = sm_clearance(b);
    /* Vulkan gives a precision only where the divisor's reciprocal is normal. */
    if (!(clearance >= p->least && fabs(b.value) + b.error <= 1 / p->least))
        return sm_unknown(sm_nearest(quotient, p));
    double spread = (a.error + fabs(quotient) * b.error) / clearance;
    return sm_signed_as(sm_inexact(quotient, spread, a.bulk / fabs(b.value), sm_ulps(2.5, p), p),
                        sm_product_is_nonnegative(a, b));
}

sm_bounded sm_monotonic(double (*function)(double), sm_bounded x, double ulps, double absolute,
                        const sm_precision *p)
{
    double value = function(x.value), spread = 0;
    if (x.error > 0) {
        double below = fabs(function(sm_low(x)) - value),
               above = fabs(function(sm_high(x)) - value);
        if (!sm_is_known(x) || isnan(below + above))
            return sm_unknown(sm_nearest(value, p));
        spread = sm_greater(below, above);
    }
    return sm_inexact(value, spread + absolute, fabs(value), sm_ulps(ulps, p), p);
}

sm_bounded sm_square_root(sm_bounded x, const sm_precision *p)
{
    if (x.value == 0 && x.error == 0)
        return sm_exactly(x.value);
    /* The reciprocal of the inverse square root. */
    return sm_signed_as(sm_monotonic(sqrt, x, 2 + 2.5, 0, p), true);
}

static double inverse_square_root(double x)
{
    return 1 / sqrt(x);
}

sm_bounded sm_inverse_square_root(sm_bounded x, const sm_precision *p)
{
    return sm_monotonic(inverse_square_root, x, 2, 0, p);
}

sm_bounded sm_stepped(double (*function)(double), sm_bounded x)
{
    double value = function(x.value);
    bool sure = x.error == 0 || (sm_is_known(x) && function(sm_low(x)) == function(sm_high(x)));
    return sure ? sm_exactly(value) : sm_unknown(value);
}

sm_bounded sm_rounded(sm_bounded x)
{
    double whole = nearbyint(x.value);
    return fabs(x.value - whole) + x.error < 0.5 ? sm_exactly(whole) : sm_unknown(whole);
}

static sm_bounded spanning(double value, double low, double high, const sm_precision *p)
{
    return sm_signed_as(sm_within(value, sm_greater(value - low, high - value), p), low >= 0);
}

sm_bounded sm_minimum(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    double value = b.value < a.value || isnan(a.value) ? b.value : a.value;
    if (!sm_is_known(a) || !sm_is_known(b))
        return sm_unknown(value);
    if (sm_high(a) <= sm_low(b))
        return a;
    if (sm_high(b) <= sm_low(a))
        return b;
    return spanning(value, sm_lesser(sm_low(a), sm_low(b)), sm_lesser(sm_high(a), sm_high(b)), p);
}

sm_bounded sm_maximum(sm_bounded a, sm_bounded b, const sm_precision *p)
{
    double value = b.value > a.value || isnan(a.value) ? b.value : a.value;
    if (!sm_is_known(a) || !sm_is_known(b))
        return sm_unknown(value);
    if (sm_low(a) >= sm_high(b))
        return a;
    if (sm_low(b) >= sm_high(a))
        return b;
    return spanning(value, sm_greater(sm_low(a), sm_low(b)), sm_greater(sm_high(a), sm_high(b)), p);
}

sm_bounded sm_clamped(sm_bounded x, double low, double high, const sm_precision *p)
{
    return sm_minimum(sm_maximum(x, sm_exactly(low), p), sm_exactly(high), p);
}

sm_bounded sm_converted(sm_bounded x, const sm_precision *p)
{
    if (x.error == 0 && sm_is_representable(x.value, p))
        return x;
    /* An ULP for the device and half of one for us. */
    return sm_signed_as(sm_inexact(x.value, x.error, fabs(x.value), 1.5 * p->rounding, p),
                        x.nonnegative);
}
