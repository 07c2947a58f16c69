/* Finds accesses to one cell that nothing orders. Invocations run one after the other from barrier
 * to barrier, and workgroups one after the other, so each access is compared with earlier ones. */
#include <assert.h>

#include "run/interp/machine.h"

/* Whether the access takes part in the ordering between invocations. */
static bool is_non_private(const sm_program *p, const sm_object *object, sm_handle instruction)
{
    const sm_inst *inst = sm_at(p->m, instruction);
    if (inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicXor)
        return true;
    if (!p->has_vulkan_memory_model)
        return object->is_coherent;
    switch (inst->op) {
    case SpvOpLoad:
        return sm_arg(p->m, inst, 1) & SpvMemoryAccessNonPrivatePointerMask;
    case SpvOpStore:
    case SpvOpCopyMemory:
        return sm_arg(p->m, inst, 2) & SpvMemoryAccessNonPrivatePointerMask;
    case SpvOpImageRead:
        return sm_arg(p->m, inst, 2) & SpvImageOperandsNonPrivateTexelMask;
    case SpvOpImageWrite:
        return sm_arg(p->m, inst, 3) & SpvImageOperandsNonPrivateTexelMask;
    default:
        return false;
    }
}

/* Any barrier orders an earlier read. A write also needs a fence for its kind of memory. */
static bool is_ordered(const sm_machine *machine, const sm_access *earlier, sm_memory memory,
                       bool was_write)
{
    if (!earlier->instruction || earlier->invocation == machine->lane->number)
        return true;
    uint32_t lane = earlier->invocation - machine->group_start;
    if (lane >= machine->group_size || !machine->phase)
        return false;
    return earlier->phase < (was_write ? machine->lanes[lane].published[memory] : machine->phase);
}

static bool stop_at_race(sm_machine *machine, const sm_op *op, const sm_access *earlier,
                         const char *reason)
{
    if (machine->saw_contention && machine->saw_doubt)
        return sm_give_up(machine, op->instruction,
                          "two accesses race unless atomics order them, which is not modelled");
    sm_stop_at_fault(machine, op, SM_DATA_RACE, reason, NULL);
    machine->verdict.origin = earlier->instruction;
    machine->verdict.other_invocation = earlier->invocation;
    return false;
}

/* `contends` is NULL unless both accesses are atomic. */
static bool check(sm_machine *machine, const sm_op *op, const sm_object *object,
                  const sm_access *earlier, bool was_write, bool *contends)
{
    if (!earlier->instruction || earlier->invocation == machine->lane->number)
        return true;
    bool ordered = is_ordered(machine, earlier, object->memory, was_write);
    if (contends) {
        *contends |= !ordered;
        return true;
    }
    if (!ordered)
        return stop_at_race(
            machine, op, earlier,
            "two invocations access the same memory, one writes, and nothing orders them");
    return !was_write ||
           (is_non_private(machine->program, object, earlier->instruction) &&
            is_non_private(machine->program, object, op->instruction)) ||
           stop_at_race(machine, op, earlier,
                        "a barrier orders another invocation's write only in coherent memory");
}

static bool check_pair(sm_machine *machine, const sm_op *op, const sm_object *object,
                       const sm_access *pair, bool were_writes, bool *contends)
{
    return check(machine, op, object, pair, were_writes, contends) &&
           check(machine, op, object, pair + 1, were_writes, contends);
}

static bool check_cell(sm_machine *machine, const sm_op *op, const sm_object *object, uint32_t cell,
                       bool writes, bool *contends)
{
    const sm_history *plain = &object->histories[cell];
    if (!check(machine, op, object, &plain->store, true, NULL) ||
        (writes && !check_pair(machine, op, object, plain->reads, false, NULL)))
        return false;
    if (!object->atomics)
        return true;
    const sm_atomic_history *atomic = &object->atomics[cell];
    return check_pair(machine, op, object, atomic->writes, true, contends) &&
           (!writes || check_pair(machine, op, object, atomic->reads, false, contends));
}

static void add_to_pair(const sm_machine *machine, sm_access *pair, sm_access now, sm_memory memory,
                        bool writes)
{
    pair[!is_ordered(machine, pair, memory, writes)] = now;
}

void sm_note_reader(const sm_machine *machine, sm_object *object)
{
    uint32_t reader = machine->lane->number + 1;
    if (!object->doubted)
        object->reader = object->reader && object->reader != reader ? UINT32_MAX : reader;
}

bool sm_note_access(sm_machine *machine, const sm_op *op, sm_object *object, sm_range range,
                    bool writes, bool *contends)
{
    sm_lane *lane = machine->lane;
    /* What is read in doubt becomes unknown, and what a helper reads has no effect. */
    if (!writes && (lane->doubt || lane->is_helper))
        return true;
    if (!writes)
        sm_note_reader(machine, object);
    bool is_vertex = machine->program->launch->interface.stage == SpvExecutionModelVertex;
    sm_access now = {lane->number, machine->phase, op->instruction};
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        sm_history *history = &object->histories[i];
        if (!object->doubted && !check_cell(machine, op, object, i, writes, contends))
            return false;
        assert(!contends || object->atomics);
        if (contends)
            add_to_pair(machine, writes ? object->atomics[i].writes : object->atomics[i].reads, now,
                        object->memory, writes);
        else if (writes)
            history->store = now;
        else
            add_to_pair(machine, history->reads, now, object->memory, false);
        if (!writes)
            continue;
        history->last_write = now;
        lane->fenced[object->memory] = false;
        /* A write that was not checked may race with what others have read. A vertex may be
         * shaded twice, and then would see its own write. */
        if (object->doubted || (is_vertex && (contends || history->reads[0].instruction)))
            sm_doubt_object(machine, object);
    }
    return true;
}
