/* The instructions on whole vectors and matrices of floats. */
#include "run/interp/bounded.h"

enum {
    MAX_CELLS = SM_MAX_ROWS * SM_MAX_ROWS,
};

typedef sm_bounded operands[3][MAX_CELLS];

/* Returns whether all of it is known, and so none of it undefined. */
static inline bool load(const sm_op *op, const sm_cell *r, uint32_t operand, sm_bounded *into)
{
    const sm_precision *p = sm_precision_of(op, op->shapes[operand].width);
    bool known = true;
    for (uint32_t i = 0; i < sm_shape_cells(op->shapes[operand]); i++) {
        into[i] = sm_bounded_from(r + op->operands[operand] + i, p);
        known &= sm_is_known(into[i]);
    }
    return known;
}

/* The product of a matrix of `rows` and `inner` columns with one of `inner` rows. */
static void multiply(const sm_op *op, sm_cell *r, uint32_t rows, uint32_t inner)
{
    const sm_precision *p = sm_precision_of(op, op->shape.width);
    const sm_cell *left = r + op->operands[0], *right = r + op->operands[1];
    sm_bounded columns[MAX_CELLS], row[SM_MAX_ROWS];
    load(op, r, 1, columns);
    for (uint32_t y = 0; y < rows; y++) {
        for (uint32_t k = 0; k < inner; k++)
            row[k] = sm_bounded_from(&left[k * rows + y], p);
        for (uint32_t at = y, top = 0; at < op->count; at += rows, top += inner) {
            bool squares = left == right + top && rows == 1;
            sm_cell *result = r + op->result + at;
            *result = sm_cell_from(sm_dot(row, squares ? row : columns + top, inner, p), p);
            for (uint32_t k = 0; result->certainty == SM_UNKNOWN && k < inner; k++) {
                sm_inherit_undefined(result, &left[k * rows + y]);
                sm_inherit_undefined(result, &right[top + k]);
            }
        }
    }
}

static void transpose(const sm_op *op, sm_cell *r)
{
    uint32_t rows = op->shape.rows, columns = op->shape.columns;
    for (uint32_t x = 0; x < columns; x++)
        for (uint32_t y = 0; y < rows; y++)
            r[op->result + x * rows + y] = r[op->operands[0] + y * columns + x];
}

SM_HANDLER(row_times, multiply(op, r, 1, op->shapes[0].rows))
SM_HANDLER(times_columns, multiply(op, r, op->shapes[0].rows, op->shapes[0].columns))
SM_HANDLER(run_transpose, transpose(op, r))

static bool is_small(const sm_op *op, uint32_t operand_count)
{
    for (uint32_t k = 0; k < operand_count; k++)
        if (op->shapes[k].rows > SM_MAX_ROWS || op->shapes[k].columns > SM_MAX_ROWS)
            return false;
    return true;
}

bool sm_choose_linear(sm_op *op, uint32_t opcode)
{
    switch (opcode) {
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
        return is_small(op, 2) && sm_use_handler(op, row_times, NULL);
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct:
        return is_small(op, 2) && sm_use_handler(op, times_columns, NULL);
    case SpvOpTranspose:
        return sm_use_handler(op, run_transpose, NULL);
    default:
        return false;
    }
}

/* `n` is the first operand's rows. */
typedef void formula(operands x, uint32_t n, sm_bounded *result, const sm_precision *p);

static void length(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    *result = sm_square_root(sm_dot(x[0], x[0], n, p), p);
}

static void distance(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    for (uint32_t i = 0; i < n; i++)
        x[0][i] = sm_minus(x[0][i], x[1][i], p);
    length(x, n, result, p);
}

static void normalize(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    sm_bounded scale = sm_inverse_square_root(sm_dot(x[0], x[0], n, p), p);
    /* Dividing by the length is the same formula rearranged, and costs two divisions more. */
    scale = sm_inexact(scale.value, scale.error, scale.bulk, 2 * 2.5 * p->ulp, p);
    for (uint32_t i = 0; i < n; i++)
        result[i] = sm_times(x[0][i], scale, p);
}

static void cross(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    for (uint32_t i = 0; i < n; i++) {
        uint32_t j = (i + 1) % n, k = (i + 2) % n;
        result[i] = sm_minus(sm_times(x[0][j], x[1][k], p), sm_times(x[1][j], x[0][k], p), p);
    }
}

static void face_forward(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    sm_bounded facing = sm_dot(x[2], x[1], n, p);
    bool sure = sm_order_is_sure(facing, sm_exactly(0), SM_LESS);
    for (uint32_t i = 0; i < n; i++) {
        sm_bounded chosen = facing.value < 0 ? x[0][i] : sm_negated(x[0][i]);
        result[i] = sure ? chosen : sm_unknown(chosen.value);
    }
}

static void reflect(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    sm_bounded twice = sm_times(sm_exactly(2), sm_dot(x[1], x[0], n, p), p);
    for (uint32_t i = 0; i < n; i++)
        result[i] = sm_minus(x[0][i], sm_times(twice, x[1][i], p), p);
}

static void refract(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    sm_bounded one = sm_exactly(1), zero = sm_exactly(0), eta = sm_converted(x[2][0], p);
    sm_bounded cosine = sm_dot(x[1], x[0], n, p);
    sm_bounded sine_squared = sm_minus(one, sm_times(cosine, cosine, p), p);
    sm_bounded k = sm_minus(one, sm_times(sm_times(eta, eta, p), sine_squared, p), p);
    sm_bounded along = sm_plus(sm_times(eta, cosine, p), sm_square_root(k, p), p);
    bool sure = sm_order_is_sure(k, zero, SM_LESS);
    for (uint32_t i = 0; i < n; i++) {
        sm_bounded bent = k.value < 0
                              ? zero
                              : sm_minus(sm_times(eta, x[0][i], p), sm_times(along, x[1][i], p), p);
        result[i] = sure ? bent : sm_unknown(bent.value);
    }
}

/* Of the part of an n by n matrix in the given sets of columns and rows. Devices expand along other
 * lines, so each level's bulk is kept for the next, even if it is not exact. */
static sm_bounded minor_of(const sm_bounded *matrix, uint32_t n, uint32_t columns, uint32_t rows,
                           const sm_precision *p)
{
    if (!columns)
        return sm_exactly(1);
    uint32_t x = (uint32_t)__builtin_ctz(columns), count = 0;
    sm_bounded entries[SM_MAX_ROWS], minors[SM_MAX_ROWS];
    double bulk = 0;
    for (uint32_t y = 0; y < n; y++) {
        if (!(rows >> y & 1))
            continue;
        entries[count] = count % 2 ? sm_negated(matrix[x * n + y]) : matrix[x * n + y];
        minors[count] = minor_of(matrix, n, columns & (columns - 1), rows & ~(1u << y), p);
        bulk += entries[count].bulk * minors[count].bulk;
        count++;
    }
    sm_bounded sum = count == 1 ? entries[0] : sm_dot(entries, minors, count, p);
    sum.bulk = sm_greater(sum.bulk, bulk);
    return sum;
}

/* Vulkan gives no precision for this or the inverse, so neither is ever exact. */
static void determinant(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    sm_bounded sum = minor_of(x[0], n, (1u << n) - 1, (1u << n) - 1, p);
    *result = sm_inexact(sum.value, sum.error, sum.bulk, sm_ulps(n, p), p);
}

static void inverse(operands x, uint32_t n, sm_bounded *result, const sm_precision *p)
{
    sm_bounded whole;
    determinant(x, n, &whole, p);
    uint32_t all = (1u << n) - 1;
    for (uint32_t column = 0; column < n; column++)
        for (uint32_t row = 0; row < n; row++) {
            sm_bounded minor = minor_of(x[0], n, all & ~(1u << row), all & ~(1u << column), p);
            result[column * n + row] =
                sm_over((row + column) % 2 ? sm_negated(minor) : minor, whole, p);
        }
}

typedef struct {
    uint32_t instruction, operand_count;
    formula *compute;
} glsl_function;

static const glsl_function functions[] = {
    {GLSLstd450Length, 1, length},
    {GLSLstd450Distance, 2, distance},
    {GLSLstd450Normalize, 1, normalize},
    {GLSLstd450Cross, 2, cross},
    {GLSLstd450FaceForward, 3, face_forward},
    {GLSLstd450Reflect, 2, reflect},
    {GLSLstd450Refract, 3, refract},
    {GLSLstd450Determinant, 1, determinant},
    {GLSLstd450MatrixInverse, 1, inverse},
};

static bool depends_on(const glsl_function *function, uint32_t result, uint32_t operand,
                       uint32_t cell)
{
    if (function->compute == cross)
        return cell != result;
    return function->compute != face_forward || operand != 0 || cell == result;
}

static const sm_op *run_function(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    const glsl_function *function = op->detail;
    const sm_precision *p = sm_precision_of(op, op->shape.width);
    operands x;
    bool known = true;
    for (uint32_t k = 0; k < function->operand_count; k++)
        known &= load(op, r, k, x[k]);
    sm_bounded results[MAX_CELLS];
    function->compute(x, op->shapes[0].rows, results, p);
    for (uint32_t i = 0; i < op->count; i++) {
        r[op->result + i] = sm_cell_from(results[i], p);
        for (uint32_t k = 0; !known && k < function->operand_count; k++)
            for (uint32_t cell = 0; cell < sm_shape_cells(op->shapes[k]); cell++)
                if (depends_on(function, i, k, cell))
                    sm_inherit_undefined(r + op->result + i, r + op->operands[k] + cell);
    }
    return op + 1;
}

bool sm_choose_glsl_linear(sm_op *op, uint32_t instruction)
{
    for (size_t i = 0; i < SM_COUNT_OF(functions); i++)
        if (functions[i].instruction == instruction)
            return is_small(op, functions[i].operand_count) &&
                   sm_use_handler(op, run_function, &functions[i]);
    return false;
}
