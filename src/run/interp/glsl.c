/* The functions of GLSL.std.450 that work on floats component by component. The errors and formulas
 * are those of Vulkan's "Precision and Operation of SPIR-V Instructions". */
#include "run/interp/bounded.h"

static bool is_coarse(const sm_precision *p)
{
    return p->digits == sm_half.digits;
}

static sm_bounded scaled(sm_bounded x, double constant, const sm_precision *p)
{
    return sm_times(x, sm_converted(sm_exactly(constant), p), p);
}

static sm_bounded offset(sm_bounded x, double constant, const sm_precision *p)
{
    return sm_plus(x, sm_exactly(constant), p);
}

static sm_bounded squared(sm_bounded x, const sm_precision *p)
{
    return sm_signed_as(sm_times(x, x, p), true);
}

/* A function may be as far from its true value as the formula that it inherits from. */
static sm_bounded inherited(double truth, sm_bounded formula, const sm_precision *p)
{
    return sm_inexact(truth, formula.error + fabs(formula.value - truth), fabs(truth), p->ulp, p);
}

static sm_bounded absolute(sm_bounded x)
{
    return sm_signed_as(signbit(x.value) ? sm_negated(x) : x, true);
}

static double sign_of(double x)
{
    return (x > 0) - (x < 0);
}

static sm_bounded step(sm_bounded edge, sm_bounded x)
{
    double value = x.value < edge.value ? 0 : 1;
    return sm_order_is_sure(x, edge, SM_LESS) ? sm_exactly(value) : sm_unknown(value);
}

static sm_bounded clamp(const sm_bounded *x, const sm_precision *p)
{
    sm_bounded clamped = sm_minimum(sm_maximum(x[0], x[1], p), x[2], p);
    return sm_high(x[1]) <= sm_low(x[2]) ? clamped : sm_unknown(clamped.value);
}

static sm_bounded mix(const sm_bounded *x, const sm_precision *p)
{
    sm_bounded rest = offset(sm_negated(x[2]), 1, p);
    sm_bounded mixed = sm_plus(sm_times(x[0], rest, p), sm_times(x[1], x[2], p), p);
    /* As x + (y - x) * a it may overflow or dip below zero, though neither end does. */
    if (fabs(x[1].value - x[0].value) + x[0].error + x[1].error > p->largest)
        return sm_unknown(mixed.value);
    mixed.nonnegative = mixed.value >= mixed.error && sm_is_known(mixed);
    return mixed;
}

static sm_bounded smooth_step(const sm_bounded *x, const sm_precision *p)
{
    sm_bounded width = sm_minus(x[1], x[0], p);
    sm_bounded t = sm_clamped(sm_over(sm_minus(x[2], x[0], p), width, p), 0, 1, p);
    sm_bounded eased = sm_times(squared(t, p), offset(scaled(t, -2, p), 3, p), p);
    return sm_low(width) > 0 ? eased : sm_unknown(eased.value);
}

/* Vulkan promises nothing beyond half a turn each way. */
static sm_bounded sinusoid(double (*function)(double), sm_bounded x, const sm_precision *p)
{
    double value = function(x.value);
    if (!(fabs(x.value) + x.error <= M_PI))
        return sm_unknown(sm_nearest(value, p));
    return sm_inexact(value, x.error + (is_coarse(p) ? 0x1p-7 : 0x1p-11), fabs(value), p->ulp, p);
}

static sm_bounded tangent(sm_bounded x, const sm_precision *p)
{
    return inherited(tan(x.value), sm_over(sinusoid(sin, x, p), sinusoid(cos, x, p), p), p);
}

static double arctangent_ulps(const sm_precision *p)
{
    return is_coarse(p) ? 5 : 4096;
}

static sm_bounded angle_of(sm_bounded y, sm_bounded x, const sm_precision *p)
{
    double value = atan2(y.value, x.value);
    /* It jumps along the negative x axis, and has no value at the origin. */
    if (!(sm_clearance(y) > 0 || sm_low(x) > 0))
        return sm_unknown(sm_nearest(value, p));
    double across = sm_greater(sm_clearance(x), 0), up = sm_greater(sm_clearance(y), 0);
    double turn = (fabs(x.value) + x.error) * y.error + (fabs(y.value) + y.error) * x.error;
    return sm_inexact(value, turn / (across * across + up * up), fabs(value),
                      sm_ulps(arctangent_ulps(p), p), p);
}

/* The square root of 1 - x * x. */
static sm_bounded other_leg(sm_bounded x, const sm_precision *p)
{
    return sm_square_root(offset(sm_negated(squared(x, p)), 1, p), p);
}

static sm_bounded exponential(double (*function)(double), sm_bounded x, const sm_precision *p)
{
    double ulps = (is_coarse(p) ? 1 : 3) + 2 * (fabs(x.value) + x.error);
    return sm_signed_as(sm_monotonic(function, x, ulps, 0, p), true);
}

static sm_bounded logarithm(double (*function)(double), sm_bounded x, const sm_precision *p)
{
    bool near_one = sm_low(x) <= 2 && sm_high(x) >= 0.5;
    return sm_monotonic(function, x, 3, !near_one ? 0 : is_coarse(p) ? 0x1p-7 : 0x1p-21, p);
}

static sm_bounded power_by_formula(sm_bounded x, sm_bounded y, const sm_precision *p)
{
    return exponential(exp2, sm_times(y, logarithm(log2, x, p), p), p);
}

static sm_bounded power(sm_bounded x, sm_bounded y, const sm_precision *p)
{
    double truth = pow(x.value, y.value);
    if (sm_low(x) != 0 || !(sm_low(y) > 0))
        return sm_signed_as(inherited(truth, power_by_formula(x, y, p), p), true);
    if (x.error == 0)
        return sm_exactly(0);
    /* The base may be zero, which has no logarithm, so the result runs from there to the top's. */
    double top = sm_high(power_by_formula(sm_exactly(sm_high(x)), y, p));
    return sm_signed_as(sm_inexact(truth, top, truth, p->ulp, p), true);
}

/* The hyperbolic cosine if `sign` is 1, and the sine if it is -1. */
static sm_bounded hyperbolic(sm_bounded x, double sign, const sm_precision *p)
{
    sm_bounded falling = scaled(exponential(exp, sm_negated(x), p), sign, p);
    return scaled(sm_plus(exponential(exp, x, p), falling, p), 0.5, p);
}

/* The inverse hyperbolic sine if `addend` is 1, and the cosine if it is -1. */
static sm_bounded inverse_hyperbolic(sm_bounded x, double addend, const sm_precision *p)
{
    return logarithm(log, sm_plus(x, sm_square_root(offset(squared(x, p), addend, p), p), p), p);
}

static sm_bounded inverse_hyperbolic_tangent(sm_bounded x, const sm_precision *p)
{
    sm_bounded ratio = sm_over(offset(x, 1, p), offset(sm_negated(x), 1, p), p);
    return scaled(logarithm(log, ratio, p), 0.5, p);
}

/* Name, operands, and a formula in the operands `x` and the precision `p`. */
#define FUNCTIONS(X)                                                                         \
    X(Round, 1, sm_rounded(*x))                                                              \
    X(RoundEven, 1, sm_stepped(nearbyint, *x))                                               \
    X(Trunc, 1, sm_stepped(trunc, *x))                                                       \
    X(Floor, 1, sm_stepped(floor, *x))                                                       \
    X(Ceil, 1, sm_stepped(ceil, *x))                                                         \
    X(FSign, 1, sm_stepped(sign_of, *x))                                                     \
    X(Fract, 1, sm_signed_as(sm_minus(*x, sm_stepped(floor, *x), p), true))                  \
    X(FAbs, 1, absolute(*x))                                                                 \
    X(FMin, 2, sm_minimum(x[0], x[1], p))                                                    \
    X(NMin, 2, sm_minimum(x[0], x[1], p))                                                    \
    X(FMax, 2, sm_maximum(x[0], x[1], p))                                                    \
    X(NMax, 2, sm_maximum(x[0], x[1], p))                                                    \
    X(FClamp, 3, clamp(x, p))                                                                \
    X(NClamp, 3, clamp(x, p))                                                                \
    X(FMix, 3, mix(x, p))                                                                    \
    X(Step, 2, step(x[0], x[1]))                                                             \
    X(SmoothStep, 3, smooth_step(x, p))                                                      \
    X(Fma, 3, sm_plus(sm_times(x[0], x[1], p), x[2], p))                                     \
    X(Radians, 1, scaled(*x, M_PI / 180, p))                                                 \
    X(Degrees, 1, scaled(*x, 180 / M_PI, p))                                                 \
    X(Sin, 1, sinusoid(sin, *x, p))                                                          \
    X(Cos, 1, sinusoid(cos, *x, p))                                                          \
    X(Tan, 1, tangent(*x, p))                                                                \
    X(Asin, 1, inherited(asin(x->value), angle_of(*x, other_leg(*x, p), p), p))              \
    X(Acos, 1, inherited(acos(x->value), angle_of(other_leg(*x, p), *x, p), p))              \
    X(Atan, 1, sm_monotonic(atan, *x, arctangent_ulps(p), 0, p))                             \
    X(Atan2, 2, angle_of(x[0], x[1], p))                                                     \
    X(Sinh, 1, inherited(sinh(x->value), hyperbolic(*x, -1, p), p))                          \
    X(Cosh, 1, inherited(cosh(x->value), hyperbolic(*x, 1, p), p))                           \
    X(Tanh, 1,                                                                               \
      inherited(tanh(x->value), sm_over(hyperbolic(*x, -1, p), hyperbolic(*x, 1, p), p), p)) \
    X(Asinh, 1, inherited(asinh(x->value), inverse_hyperbolic(*x, 1, p), p))                 \
    X(Acosh, 1, inherited(acosh(x->value), inverse_hyperbolic(*x, -1, p), p))                \
    X(Atanh, 1, inherited(atanh(x->value), inverse_hyperbolic_tangent(*x, p), p))            \
    X(Pow, 2, power(x[0], x[1], p))                                                          \
    X(Exp, 1, exponential(exp, *x, p))                                                       \
    X(Exp2, 1, exponential(exp2, *x, p))                                                     \
    X(Log, 1, logarithm(log, *x, p))                                                         \
    X(Log2, 1, logarithm(log2, *x, p))                                                       \
    X(Sqrt, 1, sm_square_root(*x, p))                                                        \
    X(InverseSqrt, 1, sm_inverse_square_root(*x, p))

#define DEFINE(name, operand_count, formula)                                     \
    static sm_bounded compute_##name(const sm_bounded *x, const sm_precision *p) \
    {                                                                            \
        (void)p;                                                                 \
        return formula;                                                          \
    }
FUNCTIONS(DEFINE)

typedef struct {
    uint32_t instruction, operand_count;
    sm_bounded (*compute)(const sm_bounded *x, const sm_precision *p);
} glsl_function;

#define ROW(name, operand_count, formula) {GLSLstd450##name, operand_count, compute_##name},
static const glsl_function functions[] = {FUNCTIONS(ROW)};

static const sm_op *run_function(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    const glsl_function *function = op->detail;
    const sm_precision *p = sm_precision_of(op, op->shape.width);
    bool clamps =
        function->instruction == GLSLstd450FClamp || function->instruction == GLSLstd450NClamp;
    for (uint32_t i = 0; i < op->count; i++) {
        sm_bounded x[3] = {0};
        for (uint32_t k = 0; k < function->operand_count; k++)
            x[k] = sm_bounded_from(r + op->operands[k] + i, p);
        sm_cell *result = r + op->result + i;
        *result = sm_cell_from(function->compute(x, p), p);
        for (uint32_t k = 0; k < function->operand_count; k++)
            sm_inherit_undefined(result, r + op->operands[k] + i);
        if (clamps && x[1].value > x[2].value && x[1].error + x[2].error == 0 &&
            result->certainty != SM_UNDEFINED)
            *result = sm_undefined_by(op, result->bits);
    }
    return op + 1;
}

static void split_off_fraction(const sm_op *op, sm_cell *r)
{
    const sm_precision *p = sm_precision_of(op, op->shapes[0].width);
    uint32_t count = op->count / 2;
    for (uint32_t i = 0; i < count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_bounded_from(operand, p), whole = sm_stepped(trunc, x);
        sm_cell *first = r + op->result + i, *second = first + count;
        *first = sm_cell_from(sm_minus(x, whole, p), p);
        *second = sm_cell_from(whole, p);
        sm_inherit_undefined(first, operand);
        sm_inherit_undefined(second, operand);
    }
}

static double binary_exponent(double x)
{
    int exponent = 0;
    if (isfinite(x))
        frexp(x, &exponent);
    return exponent;
}

static sm_bounded times_power_of_two(sm_bounded x, int exponent, const sm_precision *p)
{
    /* A device may build the power as a float, which then overflows or is flushed. */
    if (exponent < p->least_exponent || exponent > sm_exponent_of(p->largest))
        return sm_unknown(sm_nearest(ldexp(x.value, exponent), p));
    return sm_times(x, sm_exactly(ldexp(1, exponent)), p);
}

static void split_off_exponent(const sm_op *op, sm_cell *r)
{
    const sm_precision *p = sm_precision_of(op, op->shapes[0].width);
    uint32_t count = op->count / 2;
    for (uint32_t i = 0; i < count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_bounded_from(operand, p), exponent = sm_stepped(binary_exponent, x);
        bool sure = sm_is_known(exponent) && (x.error == 0 || sm_clearance(x) > 0);
        sm_bounded significand = times_power_of_two(x, -(int)exponent.value, p);
        sm_cell *first = r + op->result + i, *second = first + count;
        *first = sm_cell_from(sure ? significand : sm_unknown(significand.value), p);
        *second =
            (sm_cell){.bits = sm_truncated((uint64_t)(int64_t)exponent.value, op->shape.width),
                      .certainty = sure ? SM_EXACT : SM_UNKNOWN};
        sm_inherit_undefined(first, operand);
        sm_inherit_undefined(second, operand);
    }
}

static void load_exponent(const sm_op *op, sm_cell *r)
{
    const sm_precision *p = sm_precision_of(op, op->shape.width);
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *operand = r + op->operands[0] + i, *exponent = r + op->operands[1] + i;
        double asked = (double)sm_sign_extended(exponent->bits, op->shapes[1].width);
        int limited = (int)sm_greater(INT16_MIN, sm_lesser(asked, INT16_MAX));
        sm_cell *result = r + op->result + i;
        *result = sm_cell_from(times_power_of_two(sm_bounded_from(operand, p), limited, p), p);
        sm_inherit_undefined(result, operand);
        sm_inherit_doubt(result, exponent);
    }
}

SM_HANDLER(run_modf, split_off_fraction(op, r))
SM_HANDLER(run_frexp, split_off_exponent(op, r))
SM_HANDLER(run_ldexp, load_exponent(op, r))

bool sm_choose_glsl(sm_op *op, uint32_t instruction)
{
    for (size_t i = 0; i < SM_COUNT_OF(functions); i++)
        if (functions[i].instruction == instruction)
            return sm_use_handler(op, run_function, &functions[i]);
    switch (instruction) {
    case GLSLstd450ModfStruct:
        return sm_use_handler(op, run_modf, NULL);
    case GLSLstd450FrexpStruct:
        return sm_use_handler(op, run_frexp, NULL);
    case GLSLstd450Ldexp:
        return sm_use_handler(op, run_ldexp, NULL);
    default:
        return sm_choose_glsl_integer(op, instruction) || sm_choose_glsl_packing(op, instruction) ||
               sm_choose_glsl_linear(op, instruction);
    }
}
