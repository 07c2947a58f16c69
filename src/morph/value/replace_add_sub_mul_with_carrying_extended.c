#include "ir/declarations.h"
#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/rewrite.h"

typedef Sm__ReplaceAddSubMulWithCarryingExtended entry;

/* The opcode whose first result is that of `inst`, or 0. */
static uint32_t extended_op(const sm_module *m, const sm_inst *inst)
{
    if (!inst || sm_type_of(m, sm_arg(m, inst, 0)) != inst->type ||
        sm_type_of(m, sm_arg(m, inst, 1)) != inst->type)
        return 0;
    bool is_signed = sm_is_signed_type(m, inst->type);
    if (inst->op == SpvOpIMul)
        return is_signed ? SpvOpSMulExtended : SpvOpUMulExtended;
    if (is_signed)
        return 0;
    return inst->op == SpvOpIAdd ? SpvOpIAddCarry : inst->op == SpvOpISub ? SpvOpISubBorrow : 0;
}

static sm_id pair_type(const sm_module *m, sm_id member)
{
    return sm_first_declared(m, (sm_declaration){SpvOpTypeStruct, 0, SM_OPERANDS(member, member)});
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *inst = sm_def(m, t->result_id);
    SM_NEED(extended_op(m, inst),
            "the id is no product, or unsigned sum or difference, in one type");
    sm_id pair = pair_type(m, inst->type);
    SM_NEED(pair, "the struct type is missing");

    SM_UNSOUND_IF(sm_needs_its_decorations(m, inst->id), "it would lose its decorations");
    SM_UNSOUND_IF(sm_has_trait(m, pair, SM_TRAITS_NOT_PLAIN | SM_TRAIT_RELAXED),
                  "the struct is a block, or may lose precision");
    return SM_ALL_FINE;
}

/* spirv-fuzz deletes the instruction and makes another with its id, so the line and notes go. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_def(m, t->result_id);
    const sm_inst *extended =
        sm_insert(m, sm_before(inst), extended_op(m, inst), pair_type(m, inst->type),
                  t->struct_fresh_id, (sm_operands){sm_args(m, inst), inst->arg_count});
    sm_remove_names_and_decorations(m, inst->id);
    sm_take_line(m, inst, NULL);
    sm_rewrite_as_last_step(m, extended, inst, SpvOpCompositeExtract,
                            SM_OPERANDS(t->struct_fresh_id, 0));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *inst = SM_PICK_OP(p, SpvOpIAdd, SpvOpISub, SpvOpIMul);
    if (!extended_op(m, inst) || sm_needs_its_decorations(m, inst->id))
        return;
    sm_id members[] = {inst->type, inst->type};
    if (!pair_type(m, inst->type))
        SM_TRY(p, add_type_struct, .fresh_id = sm_fresh(p), .n_member_type_id = 2,
               .member_type_id = members);
    SM_TRY(p, replace_add_sub_mul_with_carrying_extended, .struct_fresh_id = sm_fresh(p),
           .result_id = inst->id);
}

SM_DEFINE_KIND(
    replace_add_sub_mul_with_carrying_extended,
    .summary = "Takes a sum, difference or product from the form that also gives a carry",
    .fresh = {SM_FRESH(struct_fresh_id)});
