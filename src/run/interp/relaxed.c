/* Where RelaxedPrecision lets a value lose precision on its way. */
#include "analysis/pointers.h"
#include "ir/decorations.h"
#include "run/interp/bounded.h"
#include "run/interp/decoder.h"

enum {
    MOST_PIECES = 4096 /* of one aggregate, each of which takes an op */
};

static bool is_relaxed(const sm_module *m, sm_id id)
{
    return sm_has_decoration(m, id, SpvDecorationRelaxedPrecision);
}

static bool is_member_relaxed(const sm_module *m, sm_id structure, uint32_t member)
{
    sm_for_decorations(decoration, m, structure)
        if (decoration.kind == SpvDecorationRelaxedPrecision && decoration.member == member)
            return true;
    return false;
}

static sm_id innermost_element(const sm_module *m, sm_id type)
{
    while (sm_op_of(m, type) == SpvOpTypeArray)
        type = sm_element_type(m, type, 0);
    return type;
}

/* These handlers copy their operand, as RelaxedPrecision may leave it. */

static const sm_op *relax_float(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    for (uint32_t i = 0; i < op->count; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_bounded x = sm_converted(sm_bounded_from(operand, &sm_single), &sm_relaxed);
        bool kept = x.error == 0 || operand->certainty == SM_UNDEFINED;
        r[op->result + i] = kept ? *operand : sm_cell_from(x, &sm_relaxed);
    }
    return op + 1;
}

static const sm_op *relax_integers(const sm_op *op, sm_cell *r, int64_t least, int64_t largest)
{
    for (uint32_t i = 0; i < op->count; i++) {
        sm_cell cell = r[op->operands[0] + i];
        int64_t value = sm_sign_extended(cell.bits, 32);
        if (value < least || value > largest)
            sm_inherit_doubt(&cell, &(sm_cell){.certainty = SM_UNKNOWN});
        r[op->result + i] = cell;
    }
    return op + 1;
}

static const sm_op *relax_signed(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    return relax_integers(op, r, INT16_MIN, INT16_MAX);
}

static const sm_op *relax_unsigned(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    return relax_integers(op, r, 0, UINT16_MAX);
}

/* NULL unless all its cells are numbers of one type, of 32 bits. */
static sm_handler *relaxer_of(const sm_module *m, sm_id type)
{
    sm_scalar scalar = sm_scalar_of(m, innermost_element(m, type));
    return scalar.width != 32             ? NULL
           : scalar.encoding == SM_FLOAT  ? relax_float
           : scalar.encoding == SM_SIGNED ? relax_signed
                                          : relax_unsigned;
}

static void emit_piece(sm_program *p, const sm_inst *inst, sm_id type, uint32_t to, uint32_t from)
{
    sm_shape shape = sm_shape_of(p->m, innermost_element(p->m, type));
    sm_emit_op(p, (sm_op){relaxer_of(p->m, type),
                          to,
                          {from},
                          sm_cell_count(p, type),
                          inst->self,
                          shape,
                          .shapes = {shape}});
}

/* False if there are too many. */
static bool emit_pieces(sm_program *p, const sm_inst *inst, sm_id type, bool relaxed, uint32_t to,
                        uint32_t from, uint32_t *pieces)
{
    sm_module *m = p->m;
    if (!sm_cell_count(p, type) || (!relaxed && !sm_has_trait(m, type, SM_TRAIT_RELAXED)))
        return true;
    if (sm_op_of(m, innermost_element(m, type)) != SpvOpTypeStruct) {
        if (relaxed && relaxer_of(m, type))
            emit_piece(p, inst, type, to, from);
        return ++*pieces <= MOST_PIECES;
    }
    for (uint32_t i = 0, at = 0; i < sm_length_of(p, type); i++) {
        sm_id element = sm_element_type(m, type, i);
        if (!emit_pieces(p, inst, element, relaxed || is_member_relaxed(m, type, i), to + at,
                         from + at, pieces))
            return false;
        at += sm_cell_count(p, element);
    }
    return true;
}

static sm_range emit_relaxed(sm_program *p, const sm_inst *inst, sm_id type, bool as_a_whole,
                             sm_range value)
{
    bool has_members = sm_op_of(p->m, innermost_element(p->m, type)) == SpvOpTypeStruct;
    if (has_members ? !as_a_whole && !sm_has_trait(p->m, type, SM_TRAIT_RELAXED)
                    : !as_a_whole || !relaxer_of(p->m, type))
        return value;
    sm_range relaxed = sm_new_cells(p, value.count);
    if (has_members)
        sm_emit_copy(p, inst, relaxed, value.first);
    if (!p->refusal &&
        !emit_pieces(p, inst, type, as_a_whole, relaxed.first, value.first, &(uint32_t){0}))
        sm_emit_op(p, (sm_op){sm_run_unmodelled, .instruction = inst->self});
    return relaxed;
}

sm_range sm_emit_relaxed(sm_program *p, const sm_inst *inst, sm_id type, sm_range value)
{
    return emit_relaxed(p, inst, type, true, value);
}

void sm_relax_in_place(sm_program *p, const sm_inst *inst, sm_range value)
{
    if (!is_relaxed(p->m, inst->id))
        return;
    sm_range relaxed = sm_emit_relaxed(p, inst, inst->type, value);
    if (relaxed.first != value.first)
        sm_emit_copy(p, inst, value, relaxed.first);
}

void sm_relax_result(sm_program *p, const sm_inst *inst)
{
    if (!inst->type || !is_relaxed(p->m, inst->id))
        return;
    sm_range precise = sm_cells_of(p, inst->id);
    uint32_t relaxed = sm_emit_relaxed(p, inst, inst->type, precise).first;
    if (relaxed != precise.first)
        p->meanings[inst->self] = (sm_meaning){.cell = relaxed};
}

static bool passes_relaxed_member(sm_program *p, const sm_inst *chain)
{
    const sm_module *m = p->m;
    sm_id type = sm_pointee_of(m, sm_arg(m, chain, 0));
    for (uint32_t i = 1; i < chain->arg_count; i++) {
        const sm_cell *index =
            sm_op_of(m, type) == SpvOpTypeStruct ? sm_constant_cells(p, sm_arg(m, chain, i)) : NULL;
        uint32_t member = index ? (uint32_t)index->bits : 0;
        if (index && is_member_relaxed(m, type, member))
            return true;
        type = sm_element_type(m, type, member);
    }
    return false;
}

static bool leads_to_relaxed(sm_program *p, sm_id pointer)
{
    const sm_module *m = p->m;
    const sm_inst *root = sm_pointer_root(m, pointer);
    if (!root)
        return false;
    for (const sm_inst *step = sm_def(m, pointer); step != root;
         step = sm_def(m, sm_arg(m, step, 0)))
        if (sm_is_access_chain(step->op) && passes_relaxed_member(p, step))
            return true;
    return is_relaxed(m, root->id);
}

sm_range sm_emit_as_held(sm_program *p, const sm_inst *inst, sm_id pointer, sm_range value)
{
    sm_id type = sm_pointee_of(p->m, pointer);
    return emit_relaxed(p, inst, type, leads_to_relaxed(p, pointer), value);
}
