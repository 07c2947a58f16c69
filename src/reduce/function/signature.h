/* What the reductions of a function's type share. */
#ifndef SM_REDUCE_FUNCTION_SIGNATURE_H
#define SM_REDUCE_FUNCTION_SIGNATURE_H

#include "reduce/define.h"

/* It has a body, and only calls use it. */
static inline bool sm_has_free_signature(const sm_module *m, const sm_inst *function)
{
    sm_for_uses(use, m, function->id)
        if (use.user->op != SpvOpFunctionCall)
            return false;
    return sm_entry_block(m, function) &&
           !sm_has_decoration(m, function->id, SpvDecorationLinkageAttributes);
}

/* Gives the function the type that its result and parameters now call for. */
static inline void sm_update_signature(sm_module *m, sm_inst *function)
{
    sm_id_list types = {0};
    sm_list_push(&m->scratch, &types, function->type);
    sm_for_children(part, m, function)
        if (part->op == SpvOpFunctionParameter)
            sm_list_push(&m->scratch, &types, part->type);
    sm_set_arg(
        m, function, 1,
        sm_find_or_declare(m, (sm_declaration){SpvOpTypeFunction, 0, {types.items, types.count}}));
}

#endif
