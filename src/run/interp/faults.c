/* The ways in which a run stops early. */
#include "run/interp/machine.h"

const char *sm_fault_name(sm_fault fault)
{
    static const char *const names[] = {
        [SM_NO_FAULT] = "no fault",
        [SM_UNDEFINED_OUTPUT] = "undefined output",
        [SM_UNDEFINED_BRANCH] = "undefined branch",
        [SM_UNDEFINED_ADDRESS] = "undefined address",
        [SM_OUT_OF_BOUNDS] = "out of bounds",
        [SM_BAD_DIVISION] = "division out of range",
        [SM_BAD_SHIFT] = "shift out of range",
        [SM_BAD_CONVERSION] = "conversion out of range",
        [SM_REACHED_UNREACHABLE] = "unreachable",
        [SM_DIVERGENT_BARRIER] = "divergent barrier",
        [SM_DIVERGENT_DERIVATIVE] = "divergent derivative",
        [SM_DATA_RACE] = "data race",
    };
    return names[fault];
}

const sm_op *sm_give_up(sm_machine *machine, sm_handle instruction, const char *reason)
{
    machine->verdict = (sm_interpretation){.conclusion = SM_CANNOT_JUDGE,
                                           .reason = reason,
                                           .instruction = instruction,
                                           .invocation = machine->lane->number,
                                           .other_invocation = SM_NO_INVOCATION,
                                           .steps = machine->verdict.steps};
    return NULL;
}

const sm_op *sm_run_out_of_steps(sm_machine *machine, sm_handle instruction)
{
    sm_give_up(machine, instruction, "it has not finished within the step limit");
    machine->verdict.conclusion = SM_OUT_OF_STEPS;
    return NULL;
}

static const sm_op *stop(sm_machine *machine, sm_handle instruction, sm_fault fault,
                         const char *reason, const sm_cell *culprit)
{
    bool is_undefined = culprit && culprit->certainty == SM_UNDEFINED;
    if (machine->lane->doubt || (culprit && culprit->certainty && !is_undefined))
        return sm_give_up(machine, instruction,
                          "an inexact value decides whether there is undefined behaviour");
    sm_give_up(machine, instruction, reason);
    machine->verdict.conclusion = SM_UNDEFINED_BEHAVIOUR;
    machine->verdict.fault = fault;
    machine->verdict.origin = is_undefined && culprit->origin != instruction ? culprit->origin : 0;
    return NULL;
}

const sm_op *sm_stop_at_fault(sm_machine *machine, const sm_op *op, sm_fault fault,
                              const char *reason, const sm_cell *culprit)
{
    return stop(machine, op->instruction, fault, reason, culprit);
}

/* What it says about the shader that this instruction gave an undefined value. */
static sm_fault fault_behind(uint32_t op)
{
    if ((op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical) ||
        (op >= SpvOpBitFieldInsert && op <= SpvOpBitFieldUExtract))
        return SM_BAD_SHIFT;
    if (op >= SpvOpUDiv && op <= SpvOpFMod)
        return SM_BAD_DIVISION;
    if ((op >= SpvOpDPdx && op <= SpvOpFwidthCoarse) ||
        (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageSampleProjDrefExplicitLod))
        return SM_DIVERGENT_DERIVATIVE;
    if (sm_is_access_chain(op) || op == SpvOpImageTexelPointer ||
        (op >= SpvOpImageFetch && op <= SpvOpImageQuerySizeLod))
        return SM_OUT_OF_BOUNDS;
    return SM_NO_FAULT;
}

const sm_op *sm_stop_at_undefined(sm_machine *machine, sm_handle instruction, sm_fault fault,
                                  const sm_cell *value)
{
    sm_fault cause = fault_behind(sm_at(machine->program->m, value->origin)->op);
    const char *reason = fault == SM_UNDEFINED_OUTPUT   ? "an undefined value reaches an output"
                         : fault == SM_UNDEFINED_BRANCH ? "an undefined value decides a branch"
                         : cause == SM_OUT_OF_BOUNDS    ? "an index is out of range"
                                                     : "an undefined value is part of an address";
    return stop(machine, instruction, cause ? cause : fault, reason, value);
}
