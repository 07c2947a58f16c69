/* Drops optional memory and image operands and branch weights, and clears control masks. */
#include "reduce/define.h"

/* How many operands the instruction needs, the last of them a mask that must stay if `has_mask`.
 * 0 if it has none to drop. */
static uint32_t required_operands(const sm_module *m, const sm_inst *inst, bool *has_mask)
{
    const uint32_t optional_bits = SpvImageOperandsBiasMask | SpvImageOperandsConstOffsetMask |
                                   SpvImageOperandsOffsetMask | SpvImageOperandsMinLodMask;
    *has_mask = sm_is_merge(inst->op);
    switch (inst->op) {
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
        /* Physical pointers need an alignment. */
        if (sm_arg(m, sm_first(m, sm_at(m, SM_MEMORY_MODEL)), 0) != SpvAddressingModelLogical)
            return 0;
        return inst->op == SpvOpLoad ? 1 : 2;
    case SpvOpSelectionMerge:
        return 2;
    case SpvOpLoopMerge:
    case SpvOpBranchConditional:
        return 3;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleProjImplicitLod:
        return sm_arg(m, inst, 2) & ~optional_bits ? 0 : 2;
    case SpvOpImageFetch:
        return sm_arg(m, inst, 2) & ~(optional_bits | SpvImageOperandsLodMask) ? 0 : 2;
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageGather:
    case SpvOpImageDrefGather:
        return sm_arg(m, inst, 3) & ~optional_bits ? 0 : 3;
    default:
        return 0;
    }
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    const sm_module *m = &s->module;
    if (inst->op == SpvOpFunction)
        return sm_arg(m, inst, 0);
    bool has_mask;
    uint32_t required = required_operands(m, inst, &has_mask);
    return required && (inst->arg_count > required || (has_mask && sm_arg(m, inst, required - 1)));
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    bool has_mask = true;
    uint32_t required = 1;
    if (inst->op != SpvOpFunction) {
        required = required_operands(m, inst, &has_mask);
        sm_remove_operands(m, inst, required, inst->arg_count - required);
    }
    if (has_mask)
        sm_set_arg(m, inst, required - 1, 0);
}

SM_DEFINE_REDUCTION(drop_operands, NULL);
