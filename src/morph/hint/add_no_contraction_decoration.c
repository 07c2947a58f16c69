#include "analysis/calls.h"
#include "ir/decorations.h"
#include "morph/define.h"

typedef Sm__AddNoContractionDecoration entry;

enum {
    /* By number, since older headers lack it. */
    FP_FAST_MATH_DEFAULT = 6028
};

static bool is_arithmetic(uint32_t op)
{
    return op >= SpvOpSNegate && op <= SpvOpSMulExtended;
}

static bool has_fast_math_default(const sm_module *m)
{
    sm_for_children(mode, m, sm_at(m, SM_EXECUTION_MODES))
        if (sm_arg(m, mode, 1) == FP_FAST_MATH_DEFAULT)
            return true;
    return false;
}

/* Float bits may change, but only to those of the unfused operation, which were always allowed. */
static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    uint32_t op = sm_op_of(m, t->result_id);
    SM_NEED(is_arithmetic(op) || (op >= SpvOpAny && op <= SpvOpLogicalNot),
            "the id is not the result of an arithmetic or logical instruction");
    SM_NEED(!sm_has_decoration(m, t->result_id, SpvDecorationNoContraction),
            "it has the decoration already");

    SM_UNSOUND_IF(!is_arithmetic(op), "the decoration is only for arithmetic");
    SM_UNSOUND_IF(sm_has_decoration(m, t->result_id, SpvDecorationFPFastMathMode) ||
                      has_fast_math_default(m),
                  "the decoration does not go with fast-math modes");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_decorate(&s->module, t->result_id, SpvDecorationNoContraction);
}

/* The decoration means nothing for integers, though a compiler must cope with it. It would keep a
 * function from being inlined, so it goes only into entry points. */
static const sm_inst *pick_integer_site(sm_proposer *p)
{
    for (int tries = 0; tries < 4; tries++) {
        const sm_inst *inst =
            SM_PICK_OP(p, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpSNegate, SpvOpSDiv, SpvOpUDiv,
                       SpvOpSMod, SpvOpUMod, SpvOpIAddCarry);
        if (inst && sm_is_entry_point(p->module, sm_function_of(p->module, inst)))
            return inst;
    }
    return NULL;
}

static void propose(sm_proposer *p)
{
    const sm_inst *inst = SM_PICK_OP(
        p, SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv, SpvOpFNegate, SpvOpFMod, SpvOpFRem, SpvOpDot,
        SpvOpVectorTimesScalar, SpvOpMatrixTimesScalar, SpvOpVectorTimesMatrix,
        SpvOpMatrixTimesVector, SpvOpMatrixTimesMatrix, SpvOpOuterProduct);
    if (!inst || sm_chance(p, 30))
        inst = pick_integer_site(p);
    if (inst)
        SM_TRY(p, add_no_contraction_decoration, .result_id = inst->id);
}

SM_DEFINE_KIND(add_no_contraction_decoration,
               .summary = "Forbids fusing an arithmetic instruction with another");
