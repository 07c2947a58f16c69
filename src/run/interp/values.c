/* Copies, composites and choices, and the way in to arithmetic. */
#include <spirv/unified1/GLSL.std.450.h>

#include "ir/decorations.h"
#include "ir/operands.h"
#include "run/interp/arithmetic.h"
#include "run/interp/decoder.h"

static const sm_op *copy_one(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    r[op->result] = r[op->operands[0]];
    return op + 1;
}

static const sm_op *copy_many(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    sm_cell *to = r + op->result;
    const sm_cell *from = r + op->operands[0];
    for (uint32_t i = 0, count = op->count; i < count; i++)
        to[i] = from[i];
    return op + 1;
}

void sm_emit_copy(sm_program *p, const sm_inst *inst, sm_range to, uint32_t from)
{
    sm_emit_op(p, (sm_op){to.count == 1 ? copy_one : copy_many,
                          to.first,
                          {from},
                          to.count,
                          .instruction = inst->self});
}

/* Up to four cells, each from a place of its own. */
static const sm_op *gather(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    for (uint32_t i = 0, count = op->count; i < count; i++)
        r[op->result + i] = r[op->operands[i]];
    return op + 1;
}

static void emit_pieces(sm_program *p, const sm_inst *inst, const sm_range *pieces, uint32_t count)
{
    sm_range result = sm_define(p, inst);
    sm_op small = {gather, result.first, .count = result.count, .instruction = inst->self};
    bool is_small = result.count <= SM_COUNT_OF(small.operands);
    for (uint32_t i = 0, at = 0; i < count && !p->refusal; at += pieces[i++].count) {
        for (uint32_t j = 0; is_small && j < pieces[i].count; j++)
            small.operands[at + j] = pieces[i].first + j;
        if (!is_small && pieces[i].count)
            sm_emit_copy(p, inst, (sm_range){result.first + at, pieces[i].count}, pieces[i].first);
    }
    if (is_small)
        sm_emit_op(p, small);
}

/* A part of a value needs no cells of its own: whatever runs the value's definition again must run
 * this one again before it can use the part. */
static void share_cells(sm_program *p, const sm_inst *inst, sm_id whole, uint32_t offset)
{
    uint32_t first = sm_cells_of(p, whole).first + offset;
    p->meanings[inst->self] =
        (sm_meaning){.cell = first, .is_constant = sm_meaning_of(p, whole)->is_constant};
}

/* False if an index is past an array whose length is specialized. */
static bool find_part(sm_program *p, sm_id whole, const uint32_t *path, uint32_t length,
                      uint32_t *offset)
{
    sm_id type = sm_type_of(p->m, whole);
    *offset = 0;
    for (uint32_t i = 0; i < length; i++) {
        if (path[i] >= sm_length_of(p, type))
            return false;
        *offset += sm_element_offset(p, type, path[i]);
        type = sm_element_type(p->m, type, path[i]);
    }
    return true;
}

static bool decode_insert(sm_program *p, sm_source s)
{
    sm_range part = sm_cells_of(p, s.args[0]), whole = sm_cells_of(p, s.args[1]);
    uint32_t before;
    if (!find_part(p, s.args[1], s.args + 2, s.count - 2, &before))
        return false;
    uint32_t after = before + part.count;
    sm_range pieces[] = {{whole.first, before}, part, {whole.first + after, whole.count - after}};
    emit_pieces(p, s.inst, pieces, SM_COUNT_OF(pieces));
    return true;
}

static bool decode_construct(sm_program *p, sm_source s)
{
    sm_range *pieces = sm_arena_new(&p->arena, sm_range, s.count);
    uint64_t total = 0;
    for (uint32_t i = 0; i < s.count; i++) {
        pieces[i] = sm_cells_of(p, s.args[i]);
        total += pieces[i].count;
    }
    if (total != sm_cell_count(p, s.inst->type))
        return false;
    emit_pieces(p, s.inst, pieces, s.count);
    return true;
}

static void decode_shuffle(sm_program *p, sm_source s)
{
    sm_range a = sm_cells_of(p, s.args[0]), b = sm_cells_of(p, s.args[1]);
    sm_range *pieces = sm_arena_new(&p->arena, sm_range, s.count - 2);
    for (uint32_t i = 0; i < s.count - 2; i++) {
        uint32_t lane = s.args[2 + i];
        pieces[i] = lane == UINT32_MAX ? sm_new_cells(p, 1)
                    : lane < a.count   ? (sm_range){a.first + lane, 1}
                                       : (sm_range){b.first + lane - a.count, 1};
        if (lane == UINT32_MAX)
            p->cells.items[pieces[i].first] = sm_undefined(s.inst->self);
    }
    emit_pieces(p, s.inst, pieces, s.count - 2);
}

static const sm_op *select_value(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    bool by_lane = op->shapes[0].rows > 1;
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *condition = r + op->operands[0] + (by_lane ? i : 0);
        const sm_cell *a = r + op->operands[1] + i, *b = r + op->operands[2] + i;
        r[op->result + i] = condition->bits ? *a : *b;
        if (condition->certainty == SM_UNDEFINED ||
            (condition->certainty && (a->certainty || b->certainty || a->bits != b->bits)))
            sm_depend_on(r + op->result + i, 1, condition);
    }
    return op + 1;
}

/* All samplers are alike, but one may be undefined. */
static const sm_op *add_sampler(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    const sm_cell *sampler = r + op->operands[1];
    r[op->result] = sampler->certainty == SM_UNDEFINED ? *sampler : r[op->operands[0]];
    return op + 1;
}

static bool is_lane_of(const sm_op *op, const sm_cell *index, sm_machine *machine)
{
    if (index->certainty == SM_UNDEFINED)
        return sm_stop_at_undefined(machine, op->instruction, SM_UNDEFINED_ADDRESS, index);
    return index->bits < op->shapes[0].rows ||
           sm_stop_at_fault(machine, op, SM_OUT_OF_BOUNDS, "an index is outside its vector", index);
}

static const sm_op *extract_lane(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_cell *index = r + op->operands[1];
    if (!is_lane_of(op, index, machine))
        return NULL;
    r[op->result] = r[op->operands[0] + index->bits];
    sm_depend_on(r + op->result, 1, index);
    return op + 1;
}

static const sm_op *insert_lane(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_cell *index = r + op->operands[2];
    if (!is_lane_of(op, index, machine))
        return NULL;
    copy_many(op, r, machine);
    r[op->result + index->bits] = r[op->operands[1]];
    sm_depend_on(r + op->result, op->count, index);
    return op + 1;
}

static sm_op arithmetic_op(sm_program *p, const sm_inst *inst, sm_operands values)
{
    sm_op op = sm_op_for(p, inst, sm_run_unmodelled, values);
    op.relaxed = sm_has_decoration(p->m, inst->id, SpvDecorationRelaxedPrecision);
    for (uint32_t i = 0; op.relaxed && i < values.count; i++)
        op.operands[i] = sm_emit_relaxed(p, inst, sm_type_of(p->m, values.words[i]),
                                         sm_cells_of(p, values.words[i]))
                             .first;
    return op;
}

static bool is_number_or_boolean(const sm_module *m, sm_id type)
{
    if (sm_op_of(m, type) == SpvOpTypeMatrix)
        type = sm_element_type(m, type, 0);
    const sm_inst *component = sm_def(m, sm_component_type(m, type));
    /* A float with a second operand has another encoding, such as bfloat16. */
    return component && sm_lane_count(m, type) <= 4 &&
           (component->op != SpvOpTypeFloat || component->arg_count == 1);
}

static bool are_plain_numbers(const sm_module *m, sm_source s)
{
    for (uint32_t i = 0; i < s.count; i++)
        if (!sm_arg_is_id(m, s.inst, s.inst->arg_count - s.count + i) ||
            !is_number_or_boolean(m, sm_type_of(m, s.args[i])))
            return false;
    return s.count <= 4 &&
           (sm_op_of(m, s.inst->type) == SpvOpTypeStruct || is_number_or_boolean(m, s.inst->type));
}

static bool decode_arithmetic(sm_program *p, sm_source s)
{
    /* Their last operand only says that the others are packed, which their shapes show. */
    if (s.op >= SpvOpSDot && s.op <= SpvOpSUDotAccSat)
        s.count = s.op < SpvOpSDotAccSat ? 2 : 3;
    else if (!are_plain_numbers(p->m, s))
        return false;
    sm_op op = arithmetic_op(p, s.inst, (sm_operands){s.args, s.count});
    if (!p->refusal && !sm_choose_arithmetic(&op, s.op))
        return false;
    sm_emit_op(p, op);
    sm_for_decorations(decoration, p->m, s.inst->id)
        if ((decoration.kind == SpvDecorationNoSignedWrap ||
             decoration.kind == SpvDecorationNoUnsignedWrap) &&
            sm_choose_no_wrap(&op, s.op, decoration.kind == SpvDecorationNoSignedWrap))
            sm_emit_op(p, op);
    return true;
}

/* Modf and Frexp are their struct forms, with the second member stored. */
static void decode_split(sm_program *p, const sm_inst *inst, uint32_t struct_form, sm_id value,
                         sm_id pointer)
{
    sm_op op = arithmetic_op(p, inst, SM_OPERANDS(value));
    sm_range both = sm_new_cells(p, 2 * op.count), second = {both.first + op.count, op.count};
    p->meanings[inst->self].cell = op.result = both.first;
    op.count = both.count;
    op.shape = sm_shape_of(p->m, sm_pointee_of(p->m, pointer));
    sm_choose_glsl(&op, struct_form);
    sm_emit_op(p, op);
    sm_emit_store_op(p, inst, pointer, second);
}

static bool decode_glsl(sm_program *p, sm_source s)
{
    if (sm_ext_set_of(p->m, s.args[0]) != SM_SET_GLSL)
        return false;
    s = (sm_source){s.inst, s.args[1], s.args + 2, s.count - 2};
    if (s.op == GLSLstd450Modf || s.op == GLSLstd450Frexp) {
        uint32_t form = s.op == GLSLstd450Modf ? GLSLstd450ModfStruct : GLSLstd450FrexpStruct;
        decode_split(p, s.inst, form, s.args[0], s.args[1]);
        return true;
    }
    if (!are_plain_numbers(p->m, s))
        return false;
    sm_op op = arithmetic_op(p, s.inst, (sm_operands){s.args, s.count});
    if (!p->refusal && !sm_choose_glsl(&op, s.op))
        return false;
    sm_emit_op(p, op);
    return true;
}

bool sm_decode_value(sm_program *p, sm_source s)
{
    const sm_module *m = p->m;
    sm_operands all = {s.args, s.count};
    uint32_t offset;
    switch (s.op) {
    case SpvOpBitcast:
        if (!sm_bit_width(m, s.inst->type) ||
            sm_bit_width(m, s.inst->type) != sm_bit_width(m, sm_type_of(m, s.args[0])))
            return decode_arithmetic(p, s);
        /* fall through */
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpImage:
        if (sm_cell_count(p, s.inst->type) != sm_cells_of(p, s.args[0]).count)
            return false;
        share_cells(p, s.inst, s.args[0], 0);
        return true;
    case SpvOpCompositeExtract:
        if (!find_part(p, s.args[0], s.args + 1, s.count - 1, &offset))
            return false;
        share_cells(p, s.inst, s.args[0], offset);
        return true;
    case SpvOpCompositeInsert:
        return decode_insert(p, s);
    case SpvOpCompositeConstruct:
        return decode_construct(p, s);
    case SpvOpVectorShuffle:
        decode_shuffle(p, s);
        return true;
    case SpvOpSampledImage:
        sm_emit_op(p, sm_op_for(p, s.inst, add_sampler, all));
        return true;
    case SpvOpSelect:
        sm_emit_op(p, sm_op_for(p, s.inst, select_value, all));
        return true;
    case SpvOpVectorExtractDynamic:
        sm_emit_op(p, sm_op_for(p, s.inst, extract_lane, all));
        return true;
    case SpvOpVectorInsertDynamic:
        sm_emit_op(p, sm_op_for(p, s.inst, insert_lane, all));
        return true;
    case SpvOpExtInst:
        return decode_glsl(p, s);
    default:
        return decode_arithmetic(p, s);
    }
}
