/* Gives a specialization constant its default for good. One that is computed becomes zero. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (inst->op == SpvOpSpecConstantComposite) {
        for (uint32_t i = 0; i < inst->arg_count; i++)
            if (!sm_is_plain_constant(m, sm_arg(m, inst, i)))
                return false;
        return true;
    }
    if (inst->op < SpvOpSpecConstantTrue || inst->op > SpvOpSpecConstantOp ||
        !sm_is_plain_type(m, inst->type))
        return false;
    /* As a plain constant it would be held to limits that it may not meet. */
    sm_for_uses(use, m, inst->id)
        if (inst->op == SpvOpSpecConstantOp
                ? !sm_takes_any_constant(m, use)
                : sm_is_access_chain(use.user->op) && sm_arg(m, inst, 0))
            return false;
    return sm_is_used(m, inst->id);
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (inst->op == SpvOpSpecConstantOp) {
        sm_substitute(m, inst->id, sm_zero_of(m, inst->type));
        return;
    }
    if (inst->op != SpvOpSpecConstantComposite)
        sm_remove_names_and_decorations(m, inst->id);
    /* The two families of opcodes are in the same order. */
    sm_rewrite(m, inst, inst->op - (uint32_t)(SpvOpSpecConstantTrue - SpvOpConstantTrue),
               (sm_operands){sm_args(m, inst), inst->arg_count});
}

SM_DEFINE_REDUCTION(freeze_constant, NULL);
