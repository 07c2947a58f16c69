#include "morph/define.h"
#include "morph/rewrite.h"

typedef Sm__SwapCommutableOperands entry;

static const uint32_t commutative[] = {
    SpvOpIAdd,
    SpvOpIMul,
    SpvOpFAdd,
    SpvOpFMul,
    SpvOpBitwiseAnd,
    SpvOpBitwiseOr,
    SpvOpBitwiseXor,
    SpvOpIEqual,
    SpvOpINotEqual,
    SpvOpLogicalAnd,
    SpvOpLogicalOr,
    SpvOpLogicalEqual,
    SpvOpLogicalNotEqual,
    SpvOpDot,
    SpvOpIAddCarry,
    SpvOpUMulExtended,
    SpvOpSMulExtended,
    SpvOpFOrdEqual,
    SpvOpFUnordEqual,
    SpvOpFOrdNotEqual,
    SpvOpFUnordNotEqual,
    SpvOpOrdered,
    SpvOpUnordered,
    SpvOpPtrEqual,
    SpvOpPtrNotEqual,
};

/* Floats are sound too: Vulkan ties neither a NaN's payload nor which product is fused to the order
 * of the operands, and NoContraction stays where it is. */
static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_inst *inst = sm_resolve(&s->module, t->instruction_descriptor);
    SM_NEED(inst && sm_is_among(inst->op, SM_ARRAY(commutative)),
            "the instruction is not commutative");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_resolve(m, t->instruction_descriptor);
    sm_rewrite_keeping_marks(m, inst, inst->op,
                             SM_OPERANDS(sm_arg(m, inst, 1), sm_arg(m, inst, 0)));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *inst = sm_pick_with(p, SM_ARRAY(commutative));
    if (inst && sm_arg(m, inst, 0) != sm_arg(m, inst, 1))
        SM_TRY(p, swap_commutable_operands, .instruction_descriptor = sm_describe(m, inst));
}

SM_DEFINE_KIND(swap_commutable_operands,
               .summary = "Exchanges the operands of a commutative instruction");
