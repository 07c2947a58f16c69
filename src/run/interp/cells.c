/* Gives types their sizes, and values their cells. */
#include <string.h>

#include "run/interp/decoder.h"
#include "run/number.h"

enum {
    MAX_CELLS = 1 << 23, /* of one invocation */
};

static uint32_t saturated(uint64_t cells)
{
    return (uint32_t)SM_MIN(cells, MAX_CELLS + 1);
}

uint32_t sm_length_of(sm_program *p, sm_id composite_type)
{
    const sm_inst *array = sm_def_as(p->m, composite_type, SpvOpTypeArray);
    if (!array)
        return sm_element_count(p->m, composite_type);
    const sm_cell *length = sm_constant_cells(p, sm_arg(p->m, array, 1));
    if (length && length->certainty == SM_EXACT && length->bits)
        return saturated(length->bits);
    p->refusal = "the length of an array cannot be told";
    return 1;
}

uint32_t sm_element_offset(sm_program *p, sm_id composite_type, uint32_t index)
{
    if (sm_op_of(p->m, composite_type) != SpvOpTypeStruct)
        return saturated((uint64_t)index *
                         sm_cell_count(p, sm_element_type(p->m, composite_type, 0)));
    uint64_t offset = 0;
    for (uint32_t i = 0; i < index; i++)
        offset += sm_cell_count(p, sm_element_type(p->m, composite_type, i));
    return saturated(offset);
}

uint32_t sm_cell_count(sm_program *p, sm_id type)
{
    uint32_t op = sm_op_of(p->m, type);
    if (op == SpvOpNop || op == SpvOpTypeVoid || op == SpvOpTypeRuntimeArray)
        return 0;
    if (!sm_is_composite_type(p->m, type))
        return 1;
    sm_meaning *meaning = sm_meaning_of(p, type);
    if (!meaning->cell)
        meaning->cell = 1 + sm_element_offset(p, type, sm_length_of(p, type));
    return meaning->cell - 1;
}

sm_shape sm_shape_of(const sm_module *m, sm_id type)
{
    if (sm_op_of(m, type) == SpvOpTypeStruct)
        type = sm_element_type(m, type, sm_element_count(m, type) - 1);
    uint32_t columns = 1;
    if (sm_op_of(m, type) == SpvOpTypeMatrix) {
        columns = sm_element_count(m, type);
        type = sm_element_type(m, type, 0);
    }
    uint32_t width = sm_component_op(m, type) == SpvOpTypeBool ? 1 : sm_bit_width(m, type);
    return (sm_shape){(uint8_t)width, (uint8_t)sm_lane_count(m, type), (uint8_t)columns};
}

sm_range sm_new_cells(sm_program *p, uint32_t count)
{
    if ((uint64_t)p->cells.count + count > MAX_CELLS) {
        p->refusal = "an invocation needs more memory than the interpreter's limit";
        return (sm_range){0};
    }
    sm_range range = {p->cells.count, count};
    sm_vector_append(&p->cells, NULL, count);
    return range;
}

bool sm_reserve_bytes(sm_program *p, uint64_t bytes)
{
    p->bytes += bytes;
    if (p->bytes >> 20 >= SM_MAX_INTERPRETER_MIB)
        p->refusal = "it needs more memory than the interpreter's limit";
    return !p->refusal;
}

sm_range sm_define(sm_program *p, const sm_inst *inst)
{
    sm_range range = sm_new_cells(p, sm_cell_count(p, inst->type));
    p->meanings[inst->self].cell = range.first;
    return range;
}

sm_range sm_cells_of(sm_program *p, sm_id value)
{
    const sm_inst *definition = sm_def(p->m, value);
    sm_meaning *meaning = &p->meanings[definition->self];
    if (!meaning->cell && !p->refusal) {
        if (definition->op == SpvOpVariable)
            sm_decode_variable(p, definition);
        else
            sm_decode_constant(p, definition);
    }
    uint32_t count = sm_cell_count(p, definition->type);
    return p->refusal ? (sm_range){0} : (sm_range){meaning->cell, count};
}

const sm_cell *sm_constant_cells(sm_program *p, sm_id value)
{
    sm_range range = sm_cells_of(p, value);
    return sm_meaning_of(p, value)->is_constant && !p->refusal ? p->cells.items + range.first
                                                               : NULL;
}

void sm_define_constant(sm_program *p, const sm_inst *inst, const sm_cell *content)
{
    sm_range range = sm_define(p, inst);
    memcpy(p->cells.items + range.first, content, range.count * sizeof *content);
    p->meanings[inst->self].is_constant = true;
}

static uint64_t literal_bits(const sm_program *p, const sm_inst *constant)
{
    uint64_t bits = sm_specialized_literal(p->m, &p->launch->inputs->specializations, constant);
    return sm_truncated(bits, sm_shape_of(p->m, constant->type).width);
}

/* Decodes the instruction as any other, runs its ops on the initial cells, and drops them.
 * False if it is undefined. */
static bool evaluate(sm_program *p, sm_source s)
{
    for (uint32_t i = 0; i < s.inst->arg_count; i++)
        if (sm_arg_is_id(p->m, s.inst, i))
            sm_cells_of(p, sm_arg(p->m, s.inst, i));
    uint32_t first = p->ops.count;
    if (!sm_decode_value(p, s))
        p->meanings[s.inst->self].cell = 0;
    sm_machine machine = {.program = p, .lane = &(sm_lane){0}};
    for (uint32_t i = first; i < p->ops.count && !p->refusal; i++)
        p->ops.items[i].run(&p->ops.items[i], p->cells.items, &machine);
    p->ops.count = first;
    return !sm_has_stopped(&machine);
}

static void fill(sm_program *p, const sm_inst *constant, sm_cell content)
{
    sm_range range = sm_define(p, constant);
    for (uint32_t i = 0; i < range.count; i++)
        p->cells.items[range.first + i] = content;
}

void sm_decode_constant(sm_program *p, const sm_inst *constant)
{
    const uint32_t *args = sm_args(p->m, constant);
    sm_source source = {constant, SpvOpCompositeConstruct, args, constant->arg_count};
    switch (constant->op) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        fill(p, constant, sm_exact(literal_bits(p, constant)));
        break;
    case SpvOpConstantNull:
        fill(p, constant, sm_exact(0));
        break;
    case SpvOpUndef:
        fill(p, constant, sm_undefined(constant->self));
        break;
    case SpvOpSpecConstantOp:
        source = (sm_source){constant, args[0], args + 1, constant->arg_count - 1u};
        /* fall through */
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (!evaluate(p, source))
            fill(p, constant, sm_undefined(constant->self));
        break;
    default:
        break;
    }
    if (!p->meanings[constant->self].cell)
        fill(p, constant, (sm_cell){.certainty = SM_UNKNOWN});
    p->meanings[constant->self].is_constant = true;
}
