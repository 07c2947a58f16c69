/* The order of the instructions and of their operands is spirv-fuzz's, so that its sequences
 * replay. Counting runs the same code as emitting, so the two cannot disagree. */
#include "morph/value/scalarize.h"

#include "ir/types.h"
#include "morph/rewrite.h"

enum {
    MOST_PARTS = 16
};

typedef struct {
    sm_id id, type;
} value;

/* Terms of a sum, or constituents of a composite. */
typedef struct {
    sm_id ids[MOST_PARTS];
    uint32_t count;
} parts;

typedef struct {
    sm_module *m;
    sm_inst *inst;
    const sm_id *ids; /* NULL while counting */
    uint32_t used;
    bool misshapen; /* a cooperative matrix, say */
} expansion;

static sm_id emit(expansion *e, uint32_t op, sm_id type, sm_operands operands)
{
    uint32_t position = e->used++;
    return e->ids ? sm_insert(e->m, sm_before(e->inst), op, type, e->ids[position], operands)->id
                  : 0;
}

static void add_part(parts *list, sm_id id)
{
    list->ids[list->count++] = id;
}

static sm_operands operands_of(const parts *list)
{
    return (sm_operands){list->ids, list->count};
}

static uint32_t size_of(expansion *e, sm_id type)
{
    uint32_t size = sm_element_count(e->m, type);
    e->misshapen |= size < 2 || size > MOST_PARTS;
    return e->misshapen ? 0 : size;
}

static uint32_t rows_of(expansion *e, value matrix)
{
    return size_of(e, sm_element_type(e->m, matrix.type, 0));
}

static value extract(expansion *e, value whole, uint32_t index)
{
    sm_id type = sm_element_type(e->m, whole.type, index);
    e->misshapen |= !type;
    return (value){emit(e, SpvOpCompositeExtract, type, SM_OPERANDS(whole.id, index)), type};
}

static uint32_t extract_all(expansion *e, value whole, value *elements)
{
    uint32_t size = size_of(e, whole.type);
    for (uint32_t i = 0; i < size; i++)
        elements[i] = extract(e, whole, i);
    return size;
}

static sm_id column_type(const expansion *e)
{
    return sm_element_type(e->m, e->inst->type, 0);
}

static sm_id arithmetic(expansion *e, uint32_t op, sm_id a, sm_id b)
{
    bool gives_matrix = sm_op_of(e->m, e->inst->type) == SpvOpTypeMatrix;
    sm_id type = sm_component_type(e->m, gives_matrix ? column_type(e) : e->inst->type);
    e->misshapen |= !type;
    return emit(e, op, type, SM_OPERANDS(a, b));
}

static sm_id sum(expansion *e, const parts *terms)
{
    sm_id total = terms->ids[0];
    for (uint32_t i = 1; i < terms->count; i++)
        total = i == 1 ? arithmetic(e, SpvOpFAdd, total, terms->ids[1])
                       : arithmetic(e, SpvOpFAdd, terms->ids[i], total);
    return total;
}

static sm_id build_column(expansion *e, const parts *elements)
{
    e->misshapen |= !column_type(e);
    return emit(e, SpvOpCompositeConstruct, column_type(e), operands_of(elements));
}

/* Each of these gives the operands of the instruction that finishes the work. */

static parts transpose(expansion *e, value matrix)
{
    parts columns = {0};
    for (uint32_t i = 0; i < rows_of(e, matrix); i++) {
        parts row = {0};
        for (uint32_t j = 0; j < size_of(e, matrix.type); j++)
            add_part(&row, extract(e, extract(e, matrix, j), i).id);
        add_part(&columns, build_column(e, &row));
    }
    return columns;
}

static parts vector_times_scalar(expansion *e, value vector, value scalar)
{
    parts products = {0};
    for (uint32_t i = 0; i < size_of(e, vector.type); i++)
        add_part(&products, arithmetic(e, SpvOpFMul, extract(e, vector, i).id, scalar.id));
    return products;
}

static parts matrix_times_scalar(expansion *e, value matrix, value scalar)
{
    parts columns = {0};
    for (uint32_t i = 0; i < size_of(e, matrix.type); i++) {
        parts products = vector_times_scalar(e, extract(e, matrix, i), scalar);
        add_part(&columns, build_column(e, &products));
    }
    return columns;
}

static parts vector_times_matrix(expansion *e, value vector, value matrix)
{
    value lanes[MOST_PARTS];
    uint32_t length = extract_all(e, vector, lanes);
    parts sums = {0};
    for (uint32_t i = 0; i < size_of(e, matrix.type); i++) {
        value column = extract(e, matrix, i);
        parts products = {0};
        for (uint32_t j = 0; j < length; j++)
            add_part(&products, arithmetic(e, SpvOpFMul, lanes[j].id, extract(e, column, j).id));
        add_part(&sums, sum(e, &products));
    }
    return sums;
}

static parts matrix_times_vector(expansion *e, value matrix, value vector)
{
    value columns[MOST_PARTS], lanes[MOST_PARTS];
    uint32_t width = extract_all(e, matrix, columns), length = extract_all(e, vector, lanes);
    parts sums = {0};
    for (uint32_t i = 0; i < rows_of(e, matrix); i++) {
        parts products = {0};
        for (uint32_t j = 0; j < SM_MIN(width, length); j++)
            add_part(&products,
                     arithmetic(e, SpvOpFMul, extract(e, columns[j], i).id, lanes[j].id));
        add_part(&sums, sum(e, &products));
    }
    return sums;
}

static sm_id row_times_column(expansion *e, value matrix, uint32_t row, value column)
{
    parts products = {0};
    for (uint32_t k = 0; k < size_of(e, matrix.type); k++) {
        sm_id left = extract(e, extract(e, matrix, k), row).id;
        add_part(&products, arithmetic(e, SpvOpFMul, left, extract(e, column, k).id));
    }
    return sum(e, &products);
}

static parts matrix_times_matrix(expansion *e, value left, value right)
{
    parts columns = {0};
    for (uint32_t i = 0; i < size_of(e, right.type); i++) {
        value column = extract(e, right, i);
        parts sums = {0};
        for (uint32_t j = 0; j < rows_of(e, left); j++)
            add_part(&sums, row_times_column(e, left, j, column));
        add_part(&columns, build_column(e, &sums));
    }
    return columns;
}

static parts outer_product(expansion *e, value left, value right)
{
    parts columns = {0};
    for (uint32_t i = 0; i < size_of(e, right.type); i++) {
        sm_id factor = extract(e, right, i).id;
        parts products = {0};
        for (uint32_t j = 0; j < size_of(e, left.type); j++)
            add_part(&products, arithmetic(e, SpvOpFMul, factor, extract(e, left, j).id));
        add_part(&columns, build_column(e, &products));
    }
    return columns;
}

static parts dot(expansion *e, value left, value right)
{
    parts products = {0};
    for (uint32_t i = 0; i < size_of(e, left.type); i++) {
        sm_id factor = extract(e, left, i).id;
        add_part(&products, arithmetic(e, SpvOpFMul, factor, extract(e, right, i).id));
    }
    if (products.count <= 2)
        return products;
    sm_id last = products.ids[--products.count];
    return (parts){{last, sum(e, &products)}, 2};
}

static parts expand(expansion *e)
{
    sm_id first = sm_arg(e->m, e->inst, 0), second = sm_arg(e->m, e->inst, 1);
    value a = {first, sm_type_of(e->m, first)}, b = {second, sm_type_of(e->m, second)};
    switch (e->inst->op) {
    case SpvOpTranspose:
        return transpose(e, a);
    case SpvOpVectorTimesScalar:
        return vector_times_scalar(e, a, b);
    case SpvOpMatrixTimesScalar:
        return matrix_times_scalar(e, a, b);
    case SpvOpVectorTimesMatrix:
        return vector_times_matrix(e, a, b);
    case SpvOpMatrixTimesVector:
        return matrix_times_vector(e, a, b);
    case SpvOpMatrixTimesMatrix:
        return matrix_times_matrix(e, a, b);
    case SpvOpOuterProduct:
        return outer_product(e, a, b);
    case SpvOpDot:
        return dot(e, a, b);
    default:
        return (parts){0};
    }
}

uint32_t sm_scalarized_size(sm_module *m, sm_inst *inst)
{
    expansion e = {.m = m, .inst = inst};
    expand(&e);
    return e.misshapen ? 0 : e.used;
}

void sm_scalarize(sm_module *m, sm_inst *inst, const sm_id *ids)
{
    parts last = expand(&(expansion){.m = m, .inst = inst, .ids = ids});
    sm_rewrite_as_last_step(m, sm_def(m, ids[0]), inst,
                            inst->op == SpvOpDot ? SpvOpFAdd : SpvOpCompositeConstruct,
                            operands_of(&last));
}
