#include "analysis/audit.h"

#include "analysis/calls.h"
#include "analysis/flow.h"

/* Handles are the same in a copy, so `twin` finds an instruction's counterpart. */
static sm_inst *twin(const sm_module *copy, const sm_inst *inst)
{
    return sm_at(copy, inst->self);
}

static bool block_agrees(sm_module *m, sm_module *fresh, const sm_inst *block)
{
    const sm_block_info *kept = sm_flow(m, block), *right = sm_flow(fresh, twin(fresh, block));
    if (!kept->enter != !right->enter || kept->dominator != right->dominator ||
        kept->construct != right->construct)
        return false;
    sm_for_blocks(other, m, sm_at(m, block->parent))
        if (sm_dominates(m, block, other) !=
            sm_dominates(fresh, twin(fresh, block), twin(fresh, other)))
            return false;
    return true;
}

static bool audit_function(sm_module *m, sm_module *fresh, const sm_inst *function, sm_error *error)
{
    const sm_function_info *kept = &m->functions.items[function->info];
    const sm_function_info *right = &fresh->functions.items[function->info];
    if (m->calls_known &&
        (kept->stages != right->stages || kept->entry_points != right->entry_points ||
         kept->promises_purity != right->promises_purity))
        return sm_fail_input(error, "what reaches function %u is stale", function->id);
    if (!kept->flow_known && !kept->touched)
        return true;

    if (!kept->flow_known)
        sm_update_flow(m, function);
    sm_compute_flow_without(fresh, twin(fresh, function), NULL);
    if (kept->unreachable_blocks != right->unreachable_blocks)
        return sm_fail_input(error, "function %u miscounts its unreachable blocks", function->id);
    sm_for_blocks(block, m, function)
        if (!block_agrees(m, fresh, block))
            return sm_fail_input(error, "the flow analysis of block %u is stale", block->id);
    return true;
}

bool sm_audit_analyses(sm_module *m, sm_error *error)
{
    sm_module fresh = {0};
    sm_module_copy(&fresh, m);
    sm_compute_calls(&fresh);
    bool ok = true;
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS))
        ok = ok && (function->op != SpvOpFunction || audit_function(m, &fresh, function, error));
    sm_module_free(&fresh);
    return ok;
}
