#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/value/rules.h"
#include "morph/value/scalarize.h"

typedef Sm__ReplaceLinearAlgebraInstruction entry;

/* For most opcodes spirv-fuzz takes the last id to be the highest. */
static sm_id bound_after(const sm_module *m, const entry *t, bool covers_all)
{
    sm_id bound = m->bound;
    for (size_t i = covers_all ? 0 : t->n_fresh_ids - 1; i < t->n_fresh_ids; i++)
        bound = SM_MAX(bound, t->fresh_ids[i] + 1);
    return bound;
}

static bool covers_all_ids(uint32_t op)
{
    return op == SpvOpDot || op == SpvOpVectorTimesScalar || op == SpvOpMatrixTimesScalar;
}

/* Vulkan defines the precision of these instructions by the very products and sums that replace
 * them, in any order and under any float controls. So low bits may change, but only to what the
 * input allowed. The new steps lack RelaxedPrecision, which allows less still. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_resolve(m, t->instruction_descriptor);
    uint32_t size = inst ? sm_scalarized_size(m, inst) : 0;
    SM_NEED(size, "the instruction is no vector or matrix operation");
    SM_NEED(t->n_fresh_ids == size, "the number of fresh ids does not suit the operands");

    SM_UNSOUND_IF(bound_after(m, t, covers_all_ids(inst->op)) < bound_after(m, t, true),
                  "the bound would not cover all of the ids");
    SM_UNSOUND_IF(sm_needs_its_decorations(m, inst->id),
                  "its decorations would not reach the new arithmetic");
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        sm_id operand = sm_arg(m, inst, i);
        SM_UNSOUND_FOR(sm_why_not_value_type(m, sm_type_of(m, operand)));
        SM_UNSOUND_IF(sm_uses_may_disagree(s, operand) &&
                          sm_deadness_at(&s->facts, m, inst) != SM_TRUSTED,
                      "the new uses of an undefined or irrelevant operand need not agree");
    }
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_resolve(m, t->instruction_descriptor);
    sm_id bound = bound_after(m, t, covers_all_ids(inst->op));
    sm_scalarize(m, inst, t->fresh_ids);
    m->bound = bound; /* too low only after an unsound entry */
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_inst *inst = SM_PICK_OP(p, SpvOpVectorTimesScalar, SpvOpDot, SpvOpMatrixTimesVector,
                               SpvOpVectorTimesMatrix, SpvOpMatrixTimesMatrix,
                               SpvOpMatrixTimesScalar, SpvOpOuterProduct, SpvOpTranspose);
    if (!inst || sm_needs_its_decorations(m, inst->id))
        return;
    uint32_t size = sm_scalarized_size(m, inst);
    SM_TRY(p, replace_linear_algebra_instruction, .instruction_descriptor = sm_describe(m, inst),
           .n_fresh_ids = size, .fresh_ids = sm_fresh_list(p, size));
}

SM_DEFINE_KIND(replace_linear_algebra_instruction,
               .summary = "Spells a vector or matrix operation out in scalar arithmetic",
               .fresh = {SM_FRESH_IN(SM_ID_LIST, fresh_ids)});
