#include "analysis/convergence.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "base/map.h"

enum {
    BLOCKS_LOOKED_AT = 48
};

/* False if some way from `block` leaves the construct other than by its merge block. */
static bool collect_until_merge(sm_module *m, const sm_inst *block, const sm_inst *merge,
                                sm_inst_list *blocks)
{
    const sm_inst *header = sm_at(m, merge->parent);
    sm_map seen = {.arena = &m->scratch};
    sm_map_add(&seen, sm_merge_block(m, merge)->self);
    for (uint32_t i = 0; i <= blocks->count; i++) {
        const sm_inst *from = i ? blocks->items[i - 1] : block;
        uint32_t op = sm_terminator(m, from)->op;
        if (i == BLOCKS_LOOKED_AT || (!sm_is_branch(op) && op != SpvOpUnreachable))
            return false;
        sm_for_successors(edge, m, from) {
            if (!sm_map_add(&seen, edge.block->self))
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
