#include "analysis/effects.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "base/map.h"
#include "ir/operands.h"

enum {
    PURE = 0,
    MEMORY = SM_EFFECT_MEMORY,
    DERIVATIVE = SM_EFFECT_CONVERGENT | SM_EFFECT_FRAGMENT_ONLY,
    COLLECTIVE = SM_EFFECT_CONVERGENT | SM_EFFECT_SPECIAL | SM_EFFECT_MEMORY,
};

/* The first range that holds an opcode decides, so the commonest and the exceptions come first. */
static const struct {
    uint16_t first, last;
    uint8_t effects;
} ranges[] = {
    {SpvOpSNegate, SpvOpBitCount, PURE},
    {SpvOpLoad, SpvOpCopyMemory, MEMORY},
    {SpvOpVectorExtractDynamic, SpvOpTranspose, PURE},
    {SpvOpAccessChain, SpvOpInBoundsAccessChain, PURE},
    {SpvOpKill, SpvOpKill, SM_EFFECT_FRAGMENT_ONLY},
    {SpvOpPhi, SpvOpUnreachable, PURE},
    {SpvOpFunctionCall, SpvOpFunctionCall, SM_EFFECT_CALL},
    {SpvOpVariable, SpvOpVariable, PURE},
    {SpvOpConvertFToU, SpvOpQuantizeToF16, PURE},
    {SpvOpBitcast, SpvOpBitcast, PURE},
    {SpvOpNop, SpvOpUndef, PURE},
    {SpvOpArrayLength, SpvOpArrayLength, PURE},
    {SpvOpCopyLogical, SpvOpCopyLogical, PURE},
    {SpvOpSDot, SpvOpSUDotAccSat, PURE},

    {SpvOpImageSampleImplicitLod, SpvOpImageSampleImplicitLod, DERIVATIVE | MEMORY},
    {SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefImplicitLod, DERIVATIVE | MEMORY},
    {SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjImplicitLod, DERIVATIVE | MEMORY},
    {SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefImplicitLod, DERIVATIVE | MEMORY},
    {SpvOpImageQueryLod, SpvOpImageQueryLod, DERIVATIVE | MEMORY},
    /* It may read an input attachment. */
    {SpvOpImageRead, SpvOpImageRead, SM_EFFECT_FRAGMENT_ONLY | MEMORY},
    {SpvOpSampledImage, SpvOpImageQuerySamples, MEMORY},
    {SpvOpImageTexelPointer, SpvOpImageTexelPointer, SM_EFFECT_SPECIAL},
    {SpvOpDPdx, SpvOpFwidthCoarse, DERIVATIVE},

    {SpvOpAtomicLoad, SpvOpAtomicXor, MEMORY},
    {SpvOpEmitVertex, SpvOpEndStreamPrimitive, SM_EFFECT_SPECIAL | MEMORY},
    {SpvOpControlBarrier, SpvOpMemoryBarrier, COLLECTIVE},
    {SpvOpGroupNonUniformElect, SpvOpGroupNonUniformQuadSwap, COLLECTIVE},
    {SpvOpTerminateInvocation, SpvOpTerminateInvocation, SM_EFFECT_FRAGMENT_ONLY},
    {SpvOpDemoteToHelperInvocation, SpvOpIsHelperInvocationEXT, SM_EFFECT_FRAGMENT_ONLY | MEMORY},
};

static uint32_t ext_inst_effects(const sm_module *m, const sm_inst *inst)
{
    if (sm_ext_set_of(m, sm_arg(m, inst, 0)) != SM_SET_GLSL)
        return SM_EVERY_EFFECT;
    switch (sm_arg(m, inst, 1)) {
    case GLSLstd450Modf:
    case GLSLstd450Frexp:
        return MEMORY;
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset:
        return DERIVATIVE | SM_EFFECT_SPECIAL | MEMORY;
    default:
        return PURE;
    }
}

uint32_t sm_effects_of(const sm_module *m, const sm_inst *inst)
{
    if (inst->op == SpvOpExtInst)
        return ext_inst_effects(m, inst);
    for (size_t i = 0; i < SM_COUNT_OF(ranges); i++)
        if (inst->op >= ranges[i].first && inst->op <= ranges[i].last)
            return ranges[i].effects;
    return SM_EVERY_EFFECT;
}

uint32_t sm_effects_of_block(const sm_module *m, const sm_inst *block)
{
    uint32_t effects = 0;
    sm_for_children(inst, m, block)
        effects |= sm_effects_of(m, inst);
    return effects;
}

uint32_t sm_effects_with_callees(sm_module *m, sm_inst_list blocks)
{
    sm_inst_list pending = {0};
    sm_map seen = {.arena = &m->scratch};
    uint32_t effects = 0;
    for (uint32_t i = 0; i < blocks.count + pending.count; i++) {
        sm_for_children(inst, m,
                        i < blocks.count ? blocks.items[i] : pending.items[i - blocks.count]) {
            effects |= sm_effects_of(m, inst);
            const sm_inst *callee = inst->op == SpvOpFunctionCall
                                        ? sm_def_as(m, sm_arg(m, inst, 0), SpvOpFunction)
                                        : NULL;
            if (!callee || !sm_map_add(&seen, callee->self))
                continue;
            if (!sm_entry_block(m, callee))
                return SM_EVERY_EFFECT;
            sm_for_blocks(block, m, callee)
                sm_list_push(&m->scratch, &pending, block);
        }
    }
    return effects;
}

bool sm_is_pure_op(uint32_t op)
{
    return op == SpvOpUndef || sm_is_access_chain(op) || op == SpvOpArrayLength ||
           (op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose) ||
           (op >= SpvOpConvertFToU && op <= SpvOpQuantizeToF16) || op == SpvOpSatConvertSToU ||
           op == SpvOpSatConvertUToS || op == SpvOpBitcast ||
           (op >= SpvOpSNegate && op <= SpvOpBitCount) ||
           (op >= SpvOpCopyLogical && op <= SpvOpPtrNotEqual);
}
