/* Dominators and structured constructs. They are computed for one function when first asked for,
 * and after that each question takes constant time. The edits of flow_edit.h keep them current;
 * after any other change to control flow they are computed again, around it if that will do. */
#ifndef SM_ANALYSIS_FLOW_H
#define SM_ANALYSIS_FLOW_H

#include "analysis/cfg.h"

void sm_update_flow(sm_module *m, const sm_inst *function);

/* Afresh, and as if `cut` had no successors. Unless that is NULL, the caller must then have the
 * function's flow forgotten. */
void sm_compute_flow_without(sm_module *m, const sm_inst *function, const sm_inst *cut);

/* Good until the next block is added. */
static inline sm_block_info *sm_flow(sm_module *m, const sm_inst *block)
{
    const sm_inst *function = sm_at(m, block->parent);
    if (!m->functions.items[function->info].flow_known)
        sm_update_flow(m, function);
    return sm_block_entry(m, block);
}

static inline bool sm_is_reachable(sm_module *m, const sm_inst *block)
{
    return sm_flow(m, block)->enter != 0;
}

/* Reflexive, but an unreachable block dominates nothing and is dominated by nothing. */
static inline bool sm_dominates(sm_module *m, const sm_inst *above, const sm_inst *below)
{
    if (above->parent != below->parent)
        return false;
    const sm_block_info *outer = sm_flow(m, above);
    uint64_t enter = sm_block_entry(m, below)->enter;
    return enter && outer->enter <= enter && enter <= outer->leave;
}

/* NULL for the entry block and unreachable ones. */
static inline sm_inst *sm_immediate_dominator(sm_module *m, const sm_inst *block)
{
    sm_handle terminator = sm_flow(m, block)->dominator;
    return terminator ? sm_at(m, sm_at(m, terminator)->parent) : NULL;
}

/* The merge instruction of the innermost construct around the block, or NULL. A header and its
 * merge block lie outside their own construct; a continue construct lies inside its loop. */
static inline sm_inst *sm_enclosing_construct(sm_module *m, const sm_inst *block)
{
    return sm_maybe_at(m, sm_flow(m, block)->construct);
}

/* Likewise for loops alone. */
sm_inst *sm_enclosing_loop(sm_module *m, const sm_inst *block);

static inline bool sm_in_continue_part(sm_module *m, const sm_inst *loop_merge,
                                       const sm_inst *block)
{
    return sm_dominates(m, sm_continue_target(m, loop_merge), block);
}

/* Unlike the above, which is spirv-fuzz's rule, this also holds for unreachable blocks that
 * SPIR-V's structural rules count as part of the continue construct. */
bool sm_in_continue_construct(sm_module *m, const sm_inst *loop_merge, const sm_inst *block);
/* Of any loop around the block. */
bool sm_in_any_continue_construct(sm_module *m, const sm_inst *block);

/* The reachable block that branches back to a loop's header, or NULL. */
sm_inst *sm_back_edge_block(sm_module *m, const sm_inst *loop_merge);

#endif
