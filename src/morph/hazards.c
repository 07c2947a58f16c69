#include "morph/hazards.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/values.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/features.h"

typedef struct {
    uint64_t least, most;
} interval;

/* Of the lanes of an integer, read as unsigned. Only constants are known. A use of
 * an irrelevant constant may be replaced later, so nothing is known of that. */
static interval constant_interval(const sm_state *s, sm_id id, uint64_t all_bits)
{
    const sm_module *m = &s->module;
    const sm_inst *constant = sm_def(m, id);
    const interval anything = {0, all_bits};
    if (!constant || sm_irrelevance(&s->facts, m, id))
        return anything;
    bool is_vector = constant->op == SpvOpConstantComposite;
    interval lanes = {all_bits, 0};
    for (uint32_t i = 0; i < (is_vector ? constant->arg_count : 1u); i++) {
        const sm_inst *lane = is_vector ? sm_def(m, sm_arg(m, constant, i)) : constant;
        if (!lane || lane->op != SpvOpConstant)
            return anything;
        uint64_t bits = sm_constant_bits(m, lane) & all_bits;
        lanes = (interval){SM_MIN(lanes.least, bits), SM_MAX(lanes.most, bits)};
    }
    return lanes;
}

static uint64_t all_bits_of(const sm_module *m, sm_id value)
{
    uint32_t width = sm_bit_width(m, sm_type_of(m, value));
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

static interval operand_interval(const sm_state *s, const sm_inst *inst, uint32_t index)
{
    sm_id id = sm_arg(&s->module, inst, index);
    return constant_interval(s, id, all_bits_of(&s->module, id));
}

static bool has_index_out_of_range(const sm_state *s, const sm_inst *chain)
{
    const sm_module *m = &s->module;
    for (uint32_t i = 1; i < chain->arg_count; i++)
        if (operand_interval(s, chain, i).most >= sm_element_count(m, sm_indexed_type(m, chain, i)))
            return true;
    return false;
}

bool sm_may_trap(sm_state *s, const sm_inst *inst)
{
    sm_module *m = &s->module;
    uint32_t width = sm_bit_width(m, inst->type), last = inst->arg_count - 1u;
    switch (inst->op) {
    case SpvOpUDiv:
    case SpvOpUMod:
        return operand_interval(s, inst, 1).least == 0;
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
        return operand_interval(s, inst, 1).least == 0 ||
               operand_interval(s, inst, 1).most == all_bits_of(m, inst->id);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpShiftLeftLogical:
        return operand_interval(s, inst, 1).most >= width;
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return operand_interval(s, inst, last).most > width ||
               operand_interval(s, inst, last - 1).most >
                   width - operand_interval(s, inst, last).most;
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return operand_interval(s, inst, last).most >=
               sm_lane_count(m, sm_type_of(m, sm_arg(m, inst, 0)));
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return has_index_out_of_range(s, inst);
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpArrayLength: /* the descriptor need be bound only where it is used */
        return true;
    default:
        return sm_has_decoration(m, inst->id, SpvDecorationNoSignedWrap) ||
               sm_has_decoration(m, inst->id, SpvDecorationNoUnsignedWrap);
    }
}

static bool is_total_ext_inst(uint32_t number)
{
    switch (number) {
    case GLSLstd450Atan:
    case GLSLstd450Sinh:
    case GLSLstd450Cosh:
    case GLSLstd450Tanh:
    case GLSLstd450Asinh:
    case GLSLstd450Exp:
    case GLSLstd450Exp2:
    case GLSLstd450Determinant:
    case GLSLstd450ModfStruct:
    case GLSLstd450FMix:
    case GLSLstd450Step:
    case GLSLstd450Fma:
    case GLSLstd450Length:
    case GLSLstd450Distance:
    case GLSLstd450Cross:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
        return true;
    default:
        return (number >= GLSLstd450Round && number <= GLSLstd450Tan) ||
               (number >= GLSLstd450FMin && number <= GLSLstd450SMax) ||
               (number >= GLSLstd450UnpackSnorm2x16 && number <= GLSLstd450UnpackUnorm4x8) ||
               (number >= GLSLstd450FindILsb && number <= GLSLstd450FindUMsb);
    }
}

bool sm_is_partial(const sm_module *m, const sm_inst *inst)
{
    for (uint32_t i = 2; inst->op == SpvOpVectorShuffle && i < inst->arg_count; i++)
        if (sm_arg(m, inst, i) == UINT32_MAX)
            return true;
    /* In Vulkan a negative operand leaves an integer remainder undefined. */
    return inst->op == SpvOpUndef || (inst->op >= SpvOpSRem && inst->op <= SpvOpFMod) ||
           (inst->op == SpvOpExtInst && !is_total_ext_inst(sm_arg(m, inst, 1)));
}

const char *sm_why_not_phi_of(sm_module *m, sm_id type)
{
    return sm_has_trait(m, type, SM_TRAITS_NOT_PLAIN & ~SM_TRAIT_BLOCK)
               ? "a phi cannot freely mix values of that type"
               : NULL;
}

bool sm_may_notice_divergence(const sm_module *m)
{
    return (sm_has_capability(m, SpvCapabilityGroupNonUniform) ||
            sm_has_capability(m, SpvCapabilityGroups) ||
            sm_has_capability(m, SpvCapabilitySubgroupBallotKHR) ||
            sm_has_capability(m, SpvCapabilitySubgroupVoteKHR)) &&
           !sm_reconverges_maximally(m);
}
