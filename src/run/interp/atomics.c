/* Atomic operations on integers. Where several invocations meet at a cell, what each gets back is
 * unknown, and so is what they leave unless their operations commute. */
#include "run/interp/decoder.h"
#include "run/number.h"

/* Operations of one family commute. Each has a bit: this one, and the next seven for the opcodes
 * from OpAtomicSMin on. Those that commute with nothing count as all families at once. */
enum {
    ADDING = 1,
    REPLACING = 0xff,
};

typedef struct {
    uint32_t opcode;
    uint8_t family, width;
    bool result_is_used;
} atomic;

static uint64_t combine(const atomic *a, uint64_t old, uint64_t value, uint64_t comparator)
{
    bool is_less = sm_sign_extended(value, a->width) < sm_sign_extended(old, a->width);
    switch (a->opcode) {
    case SpvOpAtomicCompareExchange:
        return old == comparator ? value : old;
    case SpvOpAtomicIIncrement:
        return old + 1;
    case SpvOpAtomicIDecrement:
        return old - 1;
    case SpvOpAtomicIAdd:
        return old + value;
    case SpvOpAtomicISub:
        return old - value;
    case SpvOpAtomicSMin:
        return is_less ? value : old;
    case SpvOpAtomicUMin:
        return SM_MIN(old, value);
    case SpvOpAtomicSMax:
        return is_less ? old : value;
    case SpvOpAtomicUMax:
        return SM_MAX(old, value);
    case SpvOpAtomicAnd:
        return old & value;
    case SpvOpAtomicOr:
        return old | value;
    default:
        return old ^ value;
    }
}

static sm_cell updated(const sm_op *op, const sm_cell *r, const sm_cell *old)
{
    const atomic *a = op->detail;
    const sm_cell *value = r + op->operands[1], *comparator = r + op->operands[2];
    if (a->opcode == SpvOpAtomicStore || a->opcode == SpvOpAtomicExchange)
        return *value;
    sm_cell result =
        sm_exact(sm_truncated(combine(a, old->bits, value->bits, comparator->bits), a->width));
    const sm_cell *sources[] = {old, value, comparator};
    for (size_t i = 0; i < SM_COUNT_OF(sources) && result.certainty != SM_UNDEFINED; i++)
        sm_depend_on(&result, 1, sources[i]);
    return result;
}

static bool follows_barrier(const sm_machine *machine, const sm_access *access)
{
    return !access->instruction ||
           (access->invocation >= machine->group_start && access->phase < machine->phase);
}

static bool share(sm_machine *machine, const sm_op *op, sm_object *object, uint32_t offset,
                  sm_cell *old)
{
    const atomic *a = op->detail;
    size_t size = object->range.count * sizeof(sm_atomic_history);
    if (!object->atomics && !sm_reserve_bytes(machine->program, size))
        return sm_give_up(machine, op->instruction, machine->program->refusal);
    if (!object->atomics)
        object->atomics = sm_allocate(size);
    sm_atomic_history *history = &object->atomics[offset];
    if (follows_barrier(machine, history->writes) && follows_barrier(machine, history->writes + 1))
        history->families = 0;
    history->families |= a->family;
    bool contends = false;
    if (!sm_note_access(machine, op, object, (sm_range){offset, 1}, a->family, &contends))
        return false;
    if (contends) {
        machine->saw_contention = true;
        machine->must_repeat |= !history->contended && history->result_was_used;
        history->contended = true;
        if (history->families & (history->families - 1))
            sm_make_unknown(&object->cells[offset], 1);
    }
    history->result_was_used |= a->result_is_used;
    if (a->result_is_used && !history->contended)
        sm_note_reader(machine, object);
    if ((history->contended && old->certainty != SM_UNDEFINED) || object->doubted)
        sm_make_unknown(old, 1);
    return true;
}

static const sm_op *run_atomic(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const atomic *a = op->detail;
    const sm_cell *pointer = r + op->operands[0];
    sm_object *object = sm_follow_pointer(machine, op, pointer);
    if (!object)
        return NULL;
    if (a->family && object->cells && !object->histories)
        return sm_give_up(machine, op->instruction, "read-only memory is written");
    uint32_t offset = (uint32_t)pointer->bits;
    sm_cell *cell = (object->cells ? object->cells : r) + offset, old = *cell;
    if (object->histories && machine->lane->is_helper) {
        old = sm_undefined(op->instruction);
    } else {
        if (a->family)
            *cell = updated(op, r, &old);
        if (a->family && pointer->certainty)
            sm_doubt_target(machine, object);
        if (object->histories && !share(machine, op, object, offset, &old))
            return NULL;
    }
    sm_depend_on(&old, 1, pointer);
    if (op->count)
        r[op->result] = old;
    return op + 1;
}

static uint8_t family_of(uint32_t opcode)
{
    if (opcode >= SpvOpAtomicSMin)
        return (uint8_t)(2 << (opcode - SpvOpAtomicSMin));
    return opcode >= SpvOpAtomicIIncrement ? ADDING : opcode == SpvOpAtomicLoad ? 0 : REPLACING;
}

bool sm_decode_atomic(sm_program *p, sm_source s)
{
    const sm_module *m = p->m;
    if (s.op < SpvOpAtomicLoad || s.op > SpvOpAtomicXor || s.op == SpvOpAtomicCompareExchangeWeak)
        return false;
    sm_id pointer_type = sm_type_of(m, s.args[0]);
    uint32_t width = sm_bit_width(m, sm_pointee_type(m, pointer_type));
    if (!sm_is_scalar_type(m, sm_pointee_type(m, pointer_type)) ||
        sm_storage_class(m, pointer_type) == SpvStorageClassPhysicalStorageBuffer)
        return false;
    atomic *a = sm_arena_new(&p->arena, atomic, 1);
    *a = (atomic){s.op, family_of(s.op), (uint8_t)width, sm_id_entry(m, s.inst->id).first_use};
    uint32_t first_value = s.op == SpvOpAtomicCompareExchange ? 4 : 3;
    sm_op op = sm_op_for(p, s.inst, run_atomic, SM_OPERANDS(s.args[0]));
    for (uint32_t i = first_value; i < s.count; i++)
        op.operands[1 + i - first_value] = sm_cells_of(p, s.args[i]).first;
    op.detail = a;
    sm_emit_op(p, op);
    return true;
}
