#include "run/layout.h"

#include "ir/decorations.h"
#include "ir/types.h"

typedef struct {
    uint32_t offset, matrix_stride;
    bool row_major;
} member_layout;

typedef struct {
    sm_layout *layout;
    const sm_module *m;
    const sm_specializations *specializations;
    uint32_t size;
    bool fixed_part_only;
    uint32_t structs_left; /* empty ones take no room, and can be nested exponentially */
    sm_error *error;
} walker;

static bool add_type(walker *w, sm_id type, uint64_t offset, member_layout member);

static bool fail_to_fit(const walker *w)
{
    return sm_fail_input(w->error, "the block does not fit in %u bytes", w->size);
}

static bool add_field(walker *w, uint64_t offset, sm_scalar scalar, uint8_t place)
{
    uint64_t end = offset + scalar.width / 8u;
    /* More fields than bytes would overlap. */
    if (end > w->size || w->layout->fields.count >= w->size)
        return fail_to_fit(w);
    sm_vector_push(&w->layout->fields, (sm_field){(uint32_t)offset, scalar, place});
    w->layout->extent = SM_MAX(w->layout->extent, (uint32_t)end);
    return true;
}

static bool add_numbers(walker *w, sm_id type, uint64_t offset, member_layout member)
{
    const sm_module *m = w->m;
    sm_scalar scalar = sm_scalar_of(m, type);
    if (scalar.width < 8)
        return sm_fail_input(w->error, "the block holds %%%u, a type that we cannot lay out", type);
    bool is_matrix = sm_op_of(m, type) == SpvOpTypeMatrix;
    uint32_t columns = is_matrix ? sm_element_count(m, type) : 1;
    uint32_t rows = sm_lane_count(m, is_matrix ? sm_element_type(m, type, 0) : type);
    bool by_rows = is_matrix && member.row_major;
    uint64_t column_step = by_rows ? scalar.width / 8u : member.matrix_stride;
    uint64_t row_step = by_rows ? member.matrix_stride : scalar.width / 8u;
    for (uint32_t column = 0; column < columns; column++)
        for (uint32_t row = 0; row < rows; row++) {
            uint8_t place = !is_matrix      ? SM_NOT_IN_MATRIX
                            : row == column ? SM_ON_DIAGONAL
                                            : SM_OFF_DIAGONAL;
            if (!add_field(w, offset + column * column_step + row * row_step, scalar, place))
                return false;
        }
    return true;
}

static bool add_array(walker *w, const sm_inst *array, uint64_t offset, member_layout member)
{
    sm_layout *layout = w->layout;
    uint32_t stride = 0, length = 0;
    if (!sm_find_decoration(w->m, array->id, SpvDecorationArrayStride, &stride) || !stride)
        return sm_fail_input(w->error, "the array %%%u has no ArrayStride", array->id);
    if (offset > w->size)
        return fail_to_fit(w);
    if (array->op == SpvOpTypeRuntimeArray) {
        length = w->fixed_part_only ? 0 : (w->size - (uint32_t)offset) / stride;
        layout->runtime_length = length;
        layout->runtime_stride = stride;
        layout->extent = SM_MAX(layout->extent, (uint32_t)offset);
    } else if (!sm_specialized_length(w->m, w->specializations, array, &length, w->error)) {
        return false;
    }
    uint32_t first = layout->fields.count;
    if (length && !add_type(w, sm_arg(w->m, array, 0), offset, member))
        return false;
    uint32_t end = layout->fields.count;
    if (end > first && offset + (uint64_t)(length - 1) * stride > w->size)
        return fail_to_fit(w);
    for (uint64_t element = 1; end > first && element < length; element++)
        for (uint32_t i = first; i < end; i++) {
            sm_field field = layout->fields.items[i];
            if (!add_field(w, field.offset + element * stride, field.scalar, field.place))
                return false;
        }
    return true;
}

static bool add_struct(walker *w, const sm_inst *type, uint64_t offset)
{
    if (!w->structs_left--)
        return sm_fail_input(w->error, "the block has too many nested structs");
    member_layout *members = sm_allocate(sizeof *members * (type->arg_count + 1u));
    sm_for_decorations(decoration, w->m, type->id) {
        if (decoration.member >= type->arg_count)
            continue;
        member_layout *member = &members[decoration.member];
        if (decoration.kind == SpvDecorationOffset)
            member->offset = decoration.value;
        else if (decoration.kind == SpvDecorationMatrixStride)
            member->matrix_stride = decoration.value;
        else if (decoration.kind == SpvDecorationRowMajor)
            member->row_major = true;
    }
    bool fits = true;
    for (uint32_t i = 0; fits && i < type->arg_count; i++)
        fits = add_type(w, sm_arg(w->m, type, i), offset + members[i].offset, members[i]);
    free(members);
    return fits;
}

static bool add_type(walker *w, sm_id type, uint64_t offset, member_layout member)
{
    switch (sm_op_of(w->m, type)) {
    case SpvOpTypeStruct:
        return add_struct(w, sm_def(w->m, type), offset);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return add_array(w, sm_def(w->m, type), offset, member);
    case SpvOpTypePointer:
        return add_field(w, offset, (sm_scalar){SM_UNSIGNED, 64}, SM_NOT_IN_MATRIX);
    default:
        return add_numbers(w, type, offset, member);
    }
}

static bool walk(walker w, sm_id block)
{
    *w.layout = (sm_layout){.fields = w.layout->fields};
    w.layout->fields.count = 0;
    w.structs_left = 1 << 16;
    return add_type(&w, block, 0, (member_layout){0});
}

bool sm_lay_out(sm_layout *layout, const sm_module *m, const sm_specializations *specializations,
                sm_id block, uint32_t size, sm_error *error)
{
    return walk((walker){layout, m, specializations, size, .error = error}, block);
}

bool sm_lay_out_fixed_part(sm_layout *layout, const sm_module *m,
                           const sm_specializations *specializations, sm_id block, uint32_t limit,
                           sm_error *error)
{
    return walk((walker){layout, m, specializations, limit, true, .error = error}, block);
}
