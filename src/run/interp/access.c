/* Pointers, loads and stores. Those whose address is known when decoding become plain copies. */
#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/pointers.h"
#include "ir/operands.h"
#include "run/interp/decoder.h"
#include "run/number.h"

sm_object *sm_follow_pointer(sm_machine *machine, const sm_op *op, const sm_cell *pointer)
{
    if (pointer->certainty == SM_UNDEFINED)
        sm_stop_at_undefined(machine, op->instruction, SM_UNDEFINED_ADDRESS, pointer);
    else if (pointer->bits >> 32)
        return &machine->objects[pointer->bits >> 32];
    else if (pointer->certainty == SM_EXACT)
        sm_stop_at_fault(machine, op, SM_OUT_OF_BOUNDS, "a null pointer is followed", NULL);
    else
        sm_give_up(machine, op->instruction,
                   "an address is not modelled, or is inexact and may be out of bounds");
    return NULL;
}

void sm_doubt_object(sm_machine *machine, sm_object *object)
{
    if (!object->cells)
        sm_make_unknown(machine->lane->cells + object->range.first, object->range.count);
    if (!object->histories)
        return;
    object->doubted = true;
    if (object->reader && object->reader != machine->lane->number + 1)
        object->starts_doubted = machine->doubted_late = true;
}

void sm_doubt_memory(sm_machine *machine, sm_memory memory)
{
    for (uint32_t i = 1; i < machine->program->objects.count; i++)
        if (machine->objects[i].memory == memory)
            sm_doubt_object(machine, &machine->objects[i]);
    machine->verdict.steps += machine->program->objects.count / 16;
}

void sm_doubt_target(sm_machine *machine, sm_object *object)
{
    if (object->cells && machine->program->chooses_pointers)
        sm_doubt_memory(machine, object->memory);
    else
        sm_doubt_object(machine, object);
    if (!object->cells)
        machine->verdict.steps += object->range.count / 16;
}

static inline void copy_cells(sm_cell *to, const sm_cell *from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        to[i] = from[i];
}

bool sm_read_cells(sm_machine *machine, const sm_op *op, sm_object *object, const sm_cell *pointer,
                   sm_cell *to, uint32_t count)
{
    sm_range range = {(uint32_t)pointer->bits, count};
    copy_cells(to, (object->cells ? object->cells : machine->lane->cells) + range.first, count);
    if (pointer->certainty || object->doubted) {
        sm_make_unknown(to, count);
        return true;
    }
    return !object->histories || sm_note_access(machine, op, object, range, false, NULL);
}

bool sm_write_cells(sm_machine *machine, const sm_op *op, sm_object *object, const sm_cell *pointer,
                    const sm_cell *from, uint32_t count)
{
    sm_range range = {(uint32_t)pointer->bits, count};
    if (object->cells && !object->histories)
        return sm_give_up(machine, op->instruction, "read-only memory is written");
    if (object->cells && machine->lane->is_helper)
        return true;
    sm_cell *to = (object->cells ? object->cells : machine->lane->cells) + range.first;
    copy_cells(to, from, count);
    if (object->memory == SM_OUTPUT_MEMORY)
        for (uint32_t i = 0; i < count; i++)
            to[object->range.count + i].bits = op->instruction;
    if (pointer->certainty)
        sm_doubt_target(machine, object);
    return !object->histories || sm_note_access(machine, op, object, range, true, NULL);
}

static const sm_op *load(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_cell *pointer = r + op->operands[0];
    sm_object *object = sm_follow_pointer(machine, op, pointer);
    return object && sm_read_cells(machine, op, object, pointer, r + op->result, op->count) ? op + 1
                                                                                            : NULL;
}

/* Its third operand is how many cells it writes. */
static const sm_op *store(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_cell *pointer = r + op->operands[0];
    sm_object *object = sm_follow_pointer(machine, op, pointer);
    machine->verdict.steps += op->operands[2] / 16;
    return object && sm_write_cells(machine, op, object, pointer, r + op->operands[1],
                                    op->operands[2])
               ? op + 1
               : NULL;
}

/* NULL unless the pointer is the same at all times, and leads somewhere. */
static const sm_object *fixed_target(sm_program *p, sm_id pointer, uint32_t *offset)
{
    const sm_cell *address = sm_constant_cells(p, pointer);
    if (!address || address->certainty || !(address->bits >> 32))
        return NULL;
    *offset = (uint32_t)address->bits;
    return &p->objects.items[address->bits >> 32];
}

static sm_id pointee_of(const sm_module *m, sm_id pointer)
{
    return sm_pointee_of(m, pointer);
}

void sm_emit_store_op(sm_program *p, const sm_inst *inst, sm_id pointer, sm_range value)
{
    value = sm_emit_as_held(p, inst, pointer, value);
    uint32_t offset = 0, address = sm_cells_of(p, pointer).first;
    const sm_object *object = fixed_target(p, pointer, &offset);
    if (object && object->memory == SM_OWN_MEMORY)
        sm_emit_copy(p, inst, (sm_range){offset, value.count}, value.first);
    else
        sm_emit_op(p, (sm_op){store, .operands = {address, value.first, value.count},
                              .instruction = inst->self});
}

static sm_range emit_load(sm_program *p, const sm_inst *inst, sm_id pointer, bool *is_constant)
{
    sm_id type = pointee_of(p->m, pointer);
    sm_range value = sm_new_cells(p, sm_cell_count(p, type));
    uint32_t offset = 0, address = sm_cells_of(p, pointer).first;
    const sm_object *object = fixed_target(p, pointer, &offset);
    *is_constant = object && object->memory == SM_READ_ONLY_MEMORY;
    if (*is_constant)
        copy_cells(p->cells.items + value.first, object->cells + offset, value.count);
    else if (object && !object->cells)
        sm_emit_copy(p, inst, value, offset);
    else
        sm_emit_op(p,
                   (sm_op){load, value.first, {address}, value.count, .instruction = inst->self});
    sm_range relaxed = sm_emit_as_held(p, inst, pointer, value);
    *is_constant &= relaxed.first == value.first;
    return relaxed;
}

typedef struct {
    uint32_t index, width;
    uint32_t length; /* 0: that of the object's runtime array */
    uint64_t stride;
} chain_step;

typedef struct {
    uint32_t offset;
    SM_LIST(chain_step) steps;
} chain;

/* A pointer out of bounds is harmless until it is followed. One that only may be leads nowhere. */
static sm_cell follow_chain(const chain *c, sm_cell pointer, const sm_cell *r,
                            const sm_object *objects, sm_handle instruction)
{
    if (pointer.certainty == SM_UNDEFINED || !(pointer.bits >> 32))
        return pointer;
    for (uint32_t i = 0; i < c->steps.count; i++) {
        const chain_step *step = &c->steps.items[i];
        const sm_cell *index = r + step->index;
        uint32_t length = step->length ? step->length : objects[pointer.bits >> 32].runtime_length;
        bool is_inside = (uint64_t)sm_sign_extended(index->bits, step->width) < length;
        if (index->certainty == SM_UNDEFINED)
            return *index;
        if (index->certainty && (!is_inside || step->stride >> 32))
            return (sm_cell){.certainty = SM_UNKNOWN};
        if (!is_inside)
            return sm_undefined(instruction);
        if (index->certainty)
            pointer.certainty = SM_UNKNOWN;
        pointer.bits += index->bits * step->stride;
    }
    pointer.bits += c->offset;
    return pointer;
}

static const sm_op *index_into(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    r[op->result] =
        follow_chain(op->detail, r[op->operands[0]], r, machine->objects, op->instruction);
    return op + 1;
}

static void decode_chain(sm_program *p, sm_source s)
{
    const sm_module *m = p->m;
    chain *c = sm_arena_new(&p->arena, chain, 1);
    sm_id type = pointee_of(m, s.args[0]);
    bool is_fixed = sm_constant_cells(p, s.args[0]);
    for (uint32_t i = 1; i < s.count; i++) {
        const sm_cell *fixed = sm_constant_cells(p, s.args[i]);
        is_fixed &= fixed != NULL;
        uint32_t member = fixed && sm_op_of(m, type) == SpvOpTypeStruct ? (uint32_t)fixed->bits : 0;
        sm_id element = sm_element_type(m, type, member);
        if (sm_op_of(m, type) == SpvOpTypeStruct) {
            c->offset += sm_element_offset(p, type, member);
        } else {
            chain_step step = {sm_cells_of(p, s.args[i]).first,
                               sm_bit_width(m, sm_type_of(m, s.args[i])), sm_length_of(p, type),
                               sm_cell_count(p, element)};
            if (i == 1 && sm_points_to_descriptor_array(m, s.args[0]) &&
                sm_is_block_type(m, element)) {
                step.stride = sm_pointer_to(1, 0);
                step.length = step.length ? step.length : SM_RUNTIME_DESCRIPTORS;
            }
            sm_list_push(&p->arena, &c->steps, step);
        }
        type = element;
    }
    if (is_fixed && !p->refusal) {
        sm_cell pointer = follow_chain(c, *sm_constant_cells(p, s.args[0]), p->cells.items,
                                       p->objects.items, s.inst->self);
        sm_define_constant(p, s.inst, &pointer);
        return;
    }
    sm_op op = sm_op_for(p, s.inst, index_into, SM_OPERANDS(s.args[0]));
    op.detail = c;
    sm_emit_op(p, op);
    sm_emit_uniformity_check(p, s.inst);
}

static const sm_op *array_length(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_object *object = sm_follow_pointer(machine, op, r + op->operands[0]);
    if (!object)
        return NULL;
    r[op->result] = sm_exact(object->runtime_length);
    sm_depend_on(r + op->result, 1, r + op->operands[0]);
    return op + 1;
}

static const sm_op *forget(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    for (uint32_t i = 0, count = op->count; i < count; i++)
        r[op->result + i] = sm_undefined(op->instruction);
    return op + 1;
}

static void decode_local(sm_program *p, sm_source s)
{
    uint32_t offset = 0;
    const sm_object *object = fixed_target(p, s.inst->id, &offset);
    if (!object)
        return;
    sm_range range = object->range;
    if (s.count > 1)
        sm_emit_copy(p, s.inst, range, sm_cells_of(p, s.args[1]).first);
    else
        sm_emit_op(p,
                   (sm_op){forget, range.first, .count = range.count, .instruction = s.inst->self});
}

/* Not a physical or untyped pointer, nor one to several buffers or to an array of no fixed size. */
static bool is_modelled(sm_program *p, sm_id pointer, bool as_a_whole)
{
    sm_module *m = p->m;
    sm_id pointee = pointee_of(m, pointer);
    if (!pointee ||
        sm_storage_class(m, sm_type_of(m, pointer)) == SpvStorageClassPhysicalStorageBuffer)
        return false;
    return !as_a_whole || !(sm_has_trait(m, pointee, SM_TRAIT_RUNTIME_ARRAY) ||
                            (sm_points_to_descriptor_array(m, pointer) &&
                             sm_has_trait(m, pointee, SM_TRAIT_BLOCK)));
}

static bool decode_load(sm_program *p, const sm_inst *inst, sm_id pointer)
{
    if (!is_modelled(p, pointer, true))
        return false;
    sm_meaning loaded = {0};
    loaded.cell = emit_load(p, inst, pointer, &loaded.is_constant).first;
    p->meanings[inst->self] = loaded;
    return true;
}

bool sm_decode_access(sm_program *p, sm_source s)
{
    bool is_constant;
    switch (s.op) {
    case SpvOpVariable:
        decode_local(p, s);
        return true;
    case SpvOpLoad:
        return decode_load(p, s.inst, s.args[0]);
    case SpvOpStore:
        if (!is_modelled(p, s.args[0], true))
            return false;
        sm_emit_store_op(p, s.inst, s.args[0], sm_cells_of(p, s.args[1]));
        return true;
    case SpvOpCopyMemory:
        if (!is_modelled(p, s.args[0], true) || !is_modelled(p, s.args[1], true))
            return false;
        sm_emit_store_op(p, s.inst, s.args[0], emit_load(p, s.inst, s.args[1], &is_constant));
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        if (!is_modelled(p, s.args[0], false))
            return false;
        decode_chain(p, s);
        return true;
    case SpvOpArrayLength:
        sm_emit_op(p, sm_op_for(p, s.inst, array_length, SM_OPERANDS(s.args[0])));
        return true;
    case SpvOpExtInst:
        /* A covered pixel with one sample has its centroid and its sample at its centre. */
        return sm_ext_set_of(p->m, s.args[0]) == SM_SET_GLSL &&
               s.args[1] == GLSLstd450InterpolateAtCentroid && decode_load(p, s.inst, s.args[2]);
    default:
        return false;
    }
}
