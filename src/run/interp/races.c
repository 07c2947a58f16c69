/* Finds accesses to one cell that nothing orders. Invocations run one after the other from barrier
 * to barrier, and workgroups one after the other, so each access is compared with earlier ones. */
#include "run/interp/machine.h"

static bool is_atomic(const sm_module *m, sm_handle instruction)
{
    uint32_t op = sm_at(m, instruction)->op;
    return op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor;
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

static bool stop_at_race(sm_machine *machine, const sm_op *op, const sm_access *earlier)
{
    if (machine->saw_contention && machine->saw_doubt)
        return sm_give_up(machine, op->instruction,
                          "two accesses race unless atomics order them, which is not modelled");
    sm_stop_at_fault(machine, op, SM_DATA_RACE,
                     "two invocations access the same memory, one writes, and nothing orders them",
                     NULL);
    machine->verdict.origin = earlier->instruction;
    machine->verdict.other_invocation = earlier->invocation;
    return false;
}

static bool check_pair(sm_machine *machine, const sm_op *op, const sm_access *pair,
                       sm_memory memory, bool were_writes, bool *contends)
{
    for (const sm_access *earlier = pair; earlier < pair + 2; earlier++) {
        if (is_ordered(machine, earlier, memory, were_writes))
            continue;
        if (!contends || !is_atomic(machine->program->m, earlier->instruction))
            return stop_at_race(machine, op, earlier);
        *contends = true;
    }
    return true;
}

bool sm_note_access(sm_machine *machine, const sm_op *op, sm_object *object, sm_range range,
                    bool writes, bool *contends)
{
    sm_lane *lane = machine->lane;
    /* What is read in doubt becomes unknown, and what a helper reads has no effect. */
    if (!writes && (lane->doubt || lane->is_helper))
        return true;
    sm_access now = {lane->number, machine->phase, op->instruction};
    sm_memory memory = object->memory;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        sm_history *history = &object->histories[i];
        if (!object->doubted &&
            (!check_pair(machine, op, history->writes, memory, true, contends) ||
             (writes && !check_pair(machine, op, history->reads, memory, false, contends))))
            return false;
        sm_access *pair = writes ? history->writes : history->reads;
        bool is_second = !is_ordered(machine, pair, memory, writes);
        pair[is_second] = now;
        if (!writes)
            continue;
        history->second_write_is_last = is_second;
        lane->fenced[memory] = false;
        /* A vertex may be shaded twice, and then would see its own write. */
        if (machine->program->launch->interface.stage == SpvExecutionModelVertex &&
            (contends || history->reads[0].instruction))
            object->doubted = true;
    }
    return true;
}
