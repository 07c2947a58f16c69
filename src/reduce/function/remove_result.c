/* Makes a function return nothing. Its callers take a constant. */
#include "analysis/calls.h"
#include "reduce/function/signature.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    return inst->op == SpvOpFunction && sm_is_plain_type(&s->module, inst->type) &&
           sm_has_free_signature(&s->module, inst);
}

static void apply(sm_subject *s, sm_inst *function, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    sm_id nothing = sm_find_or_declare(m, (sm_declaration){SpvOpTypeVoid, 0, {0}});
    sm_inst_list calls = sm_calls_to(m, function);
    for (uint32_t i = 0; i < calls.count; i++) {
        sm_inst *call = calls.items[i];
        if (sm_is_used(m, call->id))
            sm_substitute(m, call->id, sm_constant_for(s, call));
        sm_remove_names_and_decorations(m, call->id);
        sm_set_type(m, call, nothing);
    }
    sm_for_blocks(block, m, function)
        if (sm_terminator(m, block)->op == SpvOpReturnValue)
            sm_rewrite(m, sm_terminator(m, block), SpvOpReturn, SM_NO_OPERANDS);
    sm_set_type(m, function, nothing);
    sm_update_signature(m, function);
}

SM_DEFINE_REDUCTION(remove_result, NULL);
