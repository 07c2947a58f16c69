#include "morph/function/wrappers.h"

#include "morph/descriptors.h"
#include "morph/supply.h"

sm_inst *sm_find_wrapper(const sm_module *m, uint32_t op)
{
    sm_inst *first = NULL;
    sm_id procedure_type = sm_procedure_type(m);
    sm_for_uses(use, m, procedure_type) {
        const sm_inst *block = use.user->op == SpvOpFunction ? sm_entry_block(m, use.user) : NULL;
        if (block && sm_first(m, block)->op == op && (!first || use.user->order < first->order))
            first = use.user;
    }
    return first;
}

void sm_propose_wrapper(sm_proposer *p, uint32_t op)
{
    sm_supply_procedure_type(p);
    const sm_id *ids = sm_fresh_list(p, 2);
    SM_TRY(p, add_early_terminator_wrapper, .function_fresh_id = ids[0], .label_fresh_id = ids[1],
           .opcode = op);
}

bool sm_propose_wrapping(sm_proposer *p, const sm_inst *terminator)
{
    sm_module *m = p->module;
    if (!sm_find_wrapper(m, terminator->op))
        sm_propose_wrapper(p, terminator->op);
    const sm_inst *function = sm_function_of(m, terminator);
    sm_id value = sm_returns_value(m, function)
                      ? sm_supply_zero(p, function->type, SM_IRRELEVANT_CONSTANT)
                      : 0;
    return SM_TRY(p, wrap_early_terminator_in_function, .fresh_id = sm_fresh(p),
                  .early_terminator_instruction = sm_describe(m, terminator),
                  .returned_value_id = value);
}
