/* What the reductions of a single operand share. Their way is its index. */
#ifndef SM_REDUCE_VALUE_OPERAND_H
#define SM_REDUCE_VALUE_OPERAND_H

#include "reduce/define.h"

/* The definition of the operand, if it is a plain value of the function. */
static inline const sm_inst *sm_local_operand(sm_module *m, const sm_inst *user, uint32_t index)
{
    if (!sm_block_of(m, user) || index >= user->arg_count || !sm_arg_is_id(m, user, index))
        return NULL;
    const sm_inst *value = sm_def(m, sm_arg(m, user, index));
    return sm_is_plain_local(m, value) ? value : NULL;
}

#endif
