/* Families of opcodes that give a module its structure. */
#ifndef SM_IR_OPCODES_H
#define SM_IR_OPCODES_H

#include "ir/grammar.h"

static inline bool sm_is_branch(uint32_t op)
{
    return op == SpvOpBranch || op == SpvOpBranchConditional || op == SpvOpSwitch;
}

static inline bool sm_is_return(uint32_t op)
{
    return op == SpvOpReturn || op == SpvOpReturnValue;
}

/* The terminators that a wrapper function can stand in for. */
static inline bool sm_is_early_terminator(uint32_t op)
{
    return op == SpvOpKill || op == SpvOpUnreachable || op == SpvOpTerminateInvocation;
}

static inline bool sm_is_terminator(uint32_t op)
{
    /* By number, since older headers lack it. */
    const uint32_t abort_khr = 5121;
    return sm_is_branch(op) || sm_is_return(op) || sm_is_early_terminator(op) ||
           op == SpvOpIgnoreIntersectionKHR || op == SpvOpTerminateRayKHR ||
           op == SpvOpEmitMeshTasksEXT || op == abort_khr;
}

static inline bool sm_is_merge(uint32_t op)
{
    return op == SpvOpSelectionMerge || op == SpvOpLoopMerge;
}

/* Those that give a block a way in, or a role. */
static inline bool sm_is_branch_or_merge(uint32_t op)
{
    return sm_is_branch(op) || sm_is_merge(op);
}

static inline bool sm_is_access_chain(uint32_t op)
{
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain;
}

/* Derivatives, barriers, and operations of groups and subgroups. */
static inline bool sm_is_convergent_op(uint32_t op)
{
    if (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageSampleProjDrefImplicitLod)
        return (op - SpvOpImageSampleImplicitLod) % 2 == 0;
    return op == SpvOpImageQueryLod || (op >= SpvOpDPdx && op <= SpvOpFwidthCoarse) ||
           op == SpvOpControlBarrier || (op >= SpvOpGroupAll && op <= SpvOpGroupSMax) ||
           (op >= SpvOpImageSparseSampleImplicitLod &&
            op <= SpvOpImageSparseSampleProjDrefImplicitLod) ||
           (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap) ||
           (op >= SpvOpSubgroupBallotKHR && op <= SpvOpSubgroupReadInvocationKHR);
}

/* Specialization constants included. */
static inline bool sm_is_constant_op(uint32_t op)
{
    return op >= SpvOpConstantTrue && op <= SpvOpSpecConstantOp;
}

static inline bool sm_is_annotation(uint32_t op)
{
    return (op >= SpvOpDecorate && op <= SpvOpGroupMemberDecorate) || op == SpvOpDecorateId ||
           op == SpvOpDecorateString || op == SpvOpMemberDecorateString;
}

/* A note says something about an id without using its value. */
static inline bool sm_is_note(uint32_t op)
{
    return sm_is_annotation(op) || op == SpvOpName || op == SpvOpMemberName ||
           op == SpvOpEntryPoint || op == SpvOpExecutionMode || op == SpvOpExecutionModeId;
}

#endif
