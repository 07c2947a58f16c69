/* The rewriting of livesafe.h. */
#include "morph/function/livesafe.h"

#include "analysis/availability.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "base/map.h"
#include "facts/marks.h"
#include "ir/constants.h"
#include "morph/memory/clamp.h"

typedef struct {
    sm_inst *back_edge, *merge_block;
    const Sm__LoopLimiterInfo *ids;
} limited_loop;

typedef SM_LIST(limited_loop) limited_loops;

static const Sm__LoopLimiterInfo *ids_for_loop(const Sm__AddFunction *how, sm_id header)
{
    for (size_t i = 0; i < how->n_loop_limiter_info; i++)
        if (how->loop_limiter_info[i]->loop_header_id == header)
            return how->loop_limiter_info[i];
    return NULL;
}

static const char *why_not_limit(sm_module *m, const sm_inst *header, limited_loop loop)
{
    const sm_inst *branch = sm_terminator(m, loop.back_edge);
    const Sm__LoopLimiterInfo *ids = loop.ids;
    if (!loop.merge_block || !sm_dominates(m, header, loop.merge_block) ||
        branch->op == SpvOpSwitch)
        return "a loop cannot be left from its back edge";
    if (!ids || !ids->load_id || !ids->increment_id || !ids->compare_id ||
        (branch->op != SpvOpBranch && !ids->logical_op_id))
        return "a loop has no fresh ids";
    size_t used = 0;
    sm_for_phis(phi, m, loop.merge_block) {
        sm_id value = used < ids->n_phi_id ? ids->phi_id[used++] : 0;
        if (branch->op == SpvOpBranch &&
            (sm_type_of(m, value) != phi->type || phi->arg_count > SM_MAX_ARGS - 2 ||
             !sm_is_available_before(m, value, branch)))
            return "a phi after a loop has no available value of its type";
    }
    return NULL;
}

static void limit_loop(sm_module *m, limited_loop loop, sm_id counter, sm_id limit)
{
    const Sm__LoopLimiterInfo *ids = loop.ids;
    sm_id uint = sm_int_type(m, 32, false), boolean = sm_bool_type(m);
    sm_inst *branch = sm_terminator(m, loop.back_edge);
    sm_place tail = sm_before(sm_block_tail(m, loop.back_edge));
    bool leaves_if_true = branch->op == SpvOpBranch || sm_arg(m, branch, 1) == loop.merge_block->id;

    sm_insert(m, tail, SpvOpLoad, uint, ids->load_id, SM_OPERANDS(counter));
    sm_mark_use(m,
                sm_insert(m, tail, SpvOpIAdd, uint, ids->increment_id,
                          SM_OPERANDS(ids->load_id, sm_int_constant(m, uint, 1))),
                1);
    sm_insert(m, tail, SpvOpStore, 0, 0, SM_OPERANDS(counter, ids->increment_id));
    sm_mark_use(m,
                sm_insert(m, tail, leaves_if_true ? SpvOpUGreaterThanEqual : SpvOpULessThan,
                          boolean, ids->compare_id, SM_OPERANDS(ids->load_id, limit)),
                1);
    if (branch->op == SpvOpBranch) {
        sm_add_side_exit(m, loop.back_edge, (sm_guard){ids->compare_id, false}, loop.merge_block,
                         ids->phi_id);
        return;
    }
    sm_insert(m, tail, leaves_if_true ? SpvOpLogicalOr : SpvOpLogicalAnd, boolean,
              ids->logical_op_id, SM_OPERANDS(sm_arg(m, branch, 0), ids->compare_id));
    sm_set_arg(m, branch, 0, ids->logical_op_id);
}

static const char *limit_loops(sm_module *m, const sm_inst *function, const Sm__AddFunction *how)
{
    bool has_loop = false;
    limited_loops loops = {0};
    sm_for_blocks(header, m, function) {
        const sm_inst *merge = sm_loop_merge_of(m, header);
        sm_inst *back_edge = merge ? sm_back_edge_block(m, merge) : NULL;
        has_loop |= merge != NULL;
        if (!back_edge)
            continue;
        limited_loop loop = {back_edge, sm_merge_block(m, merge), ids_for_loop(how, header->id)};
        const char *reason = why_not_limit(m, header, loop);
        if (reason)
            return reason;
        sm_list_push(&m->scratch, &loops, loop);
    }
    if (!has_loop)
        return NULL;

    sm_id uint = sm_int_type(m, 32, false), limit = how->loop_limit_constant_id;
    sm_id pointer = sm_last_pointer_type(m, SpvStorageClassFunction, uint),
          zero = sm_int_constant(m, uint, 0);
    if (sm_op_of(m, limit) != SpvOpConstant || !sm_is_int32_type(m, sm_type_of(m, limit)) ||
        !how->loop_limiter_variable_id || !sm_bool_type(m) || !pointer || !zero ||
        !sm_int_constant(m, uint, 1))
        return "an id, type or constant for limiting loops is missing";
    const sm_inst *counter =
        sm_insert(m, sm_start_of(sm_entry_block(m, function)), SpvOpVariable, pointer,
                  how->loop_limiter_variable_id, SM_OPERANDS(SpvStorageClassFunction, zero));
    sm_mark_use(m, counter, 1);
    for (uint32_t i = 0; i < loops.count; i++) {
        limit_loop(m, loops.items[i], counter->id, limit);
        if (loops.items[i].ids->logical_op_id)
            sm_raise_bound(m, loops.items[i].ids->logical_op_id);
    }
    return NULL;
}

static const char *clamp_indices(sm_state *s, sm_inst *chain,
                                 const Sm__AccessChainClampingInfo *ids)
{
    sm_module *m = &s->module;
    if (!ids || ids->n_compare_and_select_ids != chain->arg_count - 1u)
        return "an access chain does not have a pair of ids for each index";
    sm_id type = sm_pointee_of(m, sm_arg(m, chain, 0));
    for (uint32_t i = 1; i < chain->arg_count; i++) {
        sm_id index = sm_arg(m, chain, i), index_type = sm_type_of(m, index);
        uint32_t count = sm_element_count(m, type), value = 0;
        if (!count || !sm_is_int32_type(m, index_type))
            return "an index cannot be clamped";
        if (!sm_int_constant_value(m, index, &value) || value >= count) {
            const Sm__Pair *pair = ids->compare_and_select_ids[i - 1];
            sm_id last = sm_int_constant(m, index_type, count - 1);
            if (!pair->first || !pair->second || !last || !sm_bool_type(m))
                return "an id, type or constant for clamping is missing";
            sm_set_arg(m, chain, i, sm_clamp(s, sm_before(chain), index, last, pair));
        }
        type = sm_element_type(m, type, value);
    }
    return NULL;
}

static const char *return_instead(sm_module *m, sm_inst *terminator, sm_id type, sm_id value)
{
    if (sm_op_of(m, type) == SpvOpTypeVoid)
        sm_rewrite(m, terminator, SpvOpReturn, SM_NO_OPERANDS);
    else if (sm_type_of(m, value) == type)
        sm_rewrite(m, terminator, SpvOpReturnValue, SM_OPERANDS(value));
    else
        return "there is no value to return instead of ending";
    return NULL;
}

const char *sm_make_livesafe(sm_state *s, const sm_inst *function, const Sm__AddFunction *how)
{
    sm_module *m = &s->module;
    /* From a chain's id to one more than the position of its first record. */
    sm_map records = {.arena = &m->scratch};
    for (uint32_t i = (uint32_t)how->n_access_chain_clamping_info; i > 0; i--)
        if (how->access_chain_clamping_info[i - 1]->access_chain_id)
            sm_map_put(&records, how->access_chain_clamping_info[i - 1]->access_chain_id, i);

    const char *reason = limit_loops(m, function, how);
    sm_for_blocks(block, m, function) {
        for (sm_inst *inst = sm_first(m, block); inst && !reason; inst = sm_next(m, inst)) {
            if (inst->op == SpvOpKill || inst->op == SpvOpUnreachable) {
                reason =
                    return_instead(m, inst, function->type, how->kill_unreachable_return_value_id);
            } else if (inst->op == SpvOpFunctionCall) {
                reason = sm_claim_on(&s->facts, SM_LIVESAFE, sm_arg(m, inst, 0))
                             ? NULL
                             : "a callee is not livesafe";
            } else if (sm_is_access_chain(inst->op)) {
                uint32_t record = sm_map_get(&records, inst->id);
                reason = clamp_indices(s, inst,
                                       record ? how->access_chain_clamping_info[record - 1] : NULL);
            }
        }
    }
    return reason;
}
