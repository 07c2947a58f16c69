#include "ir/decorations.h"
#include "morph/define.h"

typedef Sm__AddRelaxedDecoration entry;

static bool is_numeric(uint32_t op)
{
    return (op >= SpvOpVectorExtractDynamic && op <= SpvOpVectorShuffle) || op == SpvOpTranspose ||
           (op >= SpvOpConvertFToU && op <= SpvOpSatConvertUToS && op != SpvOpQuantizeToF16) ||
           (op >= SpvOpSNegate && op <= SpvOpSMulExtended) ||
           (op >= SpvOpShiftRightLogical && op <= SpvOpBitCount) ||
           (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor);
}

static bool holds_32_bit_numbers(const sm_module *m, sm_id type)
{
    bool is_matrix = sm_op_of(m, type) == SpvOpTypeMatrix;
    return sm_bit_width(m, is_matrix ? sm_element_type(m, type, 0) : type) == 32;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    const sm_inst *inst = sm_def(m, t->result_id);
    SM_NEED(inst && is_numeric(inst->op), "the id is not the result of a numeric instruction");
    sm_trust deadness = sm_deadness_at(&s->facts, m, inst);
    SM_NEED(deadness, "the block is not known to be dead");
    SM_NEED(!sm_has_decoration(m, inst->id, SpvDecorationRelaxedPrecision),
            "it has the decoration already");

    SM_UNSOUND_IF(deadness != SM_TRUSTED, "it relies on an untrusted fact");
    SM_UNSOUND_IF(!holds_32_bit_numbers(m, inst->type),
                  "the decoration is only for 32-bit numbers");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_decorate(&s->module, t->result_id, SpvDecorationRelaxedPrecision);
}

/* Most dead blocks are empty, so it looks at several. */
static void propose(sm_proposer *p)
{
    enum {
        BLOCKS = 6,
        LONGEST_WALK = 24
    };
    for (int tries = 0; tries < BLOCKS; tries++) {
        const sm_inst *block = sm_pick_claimed(p, SM_DEAD);
        const sm_inst *inst = block ? sm_first(p->module, block) : NULL;
        for (int steps = 0; inst && steps < LONGEST_WALK; steps++, inst = sm_next(p->module, inst))
            if (is_numeric(inst->op) && sm_chance(p, 70) &&
                SM_TRY(p, add_relaxed_decoration, .result_id = inst->id))
                return;
    }
}

SM_DEFINE_KIND(add_relaxed_decoration,
               .summary = "Lets an instruction that never runs lose precision", .staple = true);
