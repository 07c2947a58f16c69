#include "analysis/convergence.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/pointers.h"
#include "ir/inst_set.h"
#include "ir/types.h"

enum {
    BLOCKS_LOOKED_AT = 48,
    CHAINS_FOLLOWED = 8,
};

/* False if some way from `block` leaves the construct other than by its merge block. */
static bool collect_until_merge(sm_module *m, const sm_inst *block, const sm_inst *merge,
                                sm_inst_list *blocks)
{
    const sm_inst *header = sm_at(m, merge->parent);
    sm_inst_set seen = sm_empty_set(m);
    sm_set_add(&seen, sm_merge_block(m, merge));
    for (uint32_t i = 0; i <= blocks->count; i++) {
        const sm_inst *from = i ? blocks->items[i - 1] : block;
        uint32_t op = sm_terminator(m, from)->op;
        if (i == BLOCKS_LOOKED_AT || (!sm_is_branch(op) && op != SpvOpUnreachable))
            return false;
        sm_for_successors(edge, m, from) {
            if (!sm_set_add(&seen, edge.block))
                continue;
            if (!sm_dominates(m, header, edge.block) ||
                (edge.block != header && !sm_enclosing_construct(m, edge.block)))
                return false;
            sm_list_push(&m->scratch, blocks, edge.block);
        }
    }
    return true;
}

/* They meet at the merge block of the innermost construct that none of them can leave otherwise. */
bool sm_branch_controls_convergent_code(sm_module *m, const sm_inst *block)
{
    if (!m->convergent_count)
        return false;
    const sm_inst *merge = sm_merge_of(m, block);
    for (merge = merge ? merge : sm_enclosing_construct(m, block); merge;
         merge = sm_enclosing_construct(m, sm_at(m, merge->parent))) {
        sm_inst_list blocks = {0};
        if (collect_until_merge(m, block, merge, &blocks))
            return sm_effects_with_callees(m, blocks) & SM_EFFECT_CONVERGENT;
        if (blocks.count >= BLOCKS_LOOKED_AT)
            break;
    }
    return true;
}

/* Of a descriptor array only the first index counts. A pointer that is passed on may get any. */
static bool may_get_computed_index(const sm_module *m, sm_id pointer, uint32_t depth)
{
    bool is_descriptors = sm_points_to_descriptor_array(m, pointer);
    sm_for_uses(use, m, pointer) {
        const sm_inst *user = use.user;
        if (!sm_block_of(m, user) || user->op == SpvOpLoad)
            continue;
        if (!sm_is_access_chain(user->op) || depth == CHAINS_FOLLOWED)
            return true;
        for (uint32_t i = 1; i < user->arg_count && (i == 1 || !is_descriptors); i++)
            if (sm_def(m, sm_arg(m, user, i))->parent != SM_GLOBALS)
                return true;
        if ((!is_descriptors || user->arg_count == 1) &&
            may_get_computed_index(m, user->id, depth + 1))
            return true;
    }
    return false;
}

bool sm_may_compute_uniform_index(const sm_module *m)
{
    sm_for_children(global, m, sm_at(m, SM_GLOBALS))
        if (global->op == SpvOpVariable &&
            (sm_arg(m, global, 0) == SpvStorageClassPushConstant ||
             sm_points_to_descriptor_array(m, global->id)) &&
            may_get_computed_index(m, global->id, 0))
            return true;
    return false;
}
