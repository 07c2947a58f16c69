/* Joins a block to its only predecessor. */
#include "analysis/flow_edit.h"
#include "analysis/joins.h"
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *block, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *above = block->op == SpvOpLabel ? sm_sole_predecessor(m, block) : NULL;
    if (!above || !sm_sole_successor(m, above) || above == block || above->order > block->order ||
        sm_is_orphan(m, above) || sm_why_not_join(m, block) || sm_why_join_is_invalid(m, block))
        return false;
    /* A loop that is skipped is collapse_construct's, which also removes its other blocks. */
    const sm_inst *loop = sm_merge_of(m, above);
    return !(loop && sm_merge_block(m, loop) == block) &&
           (sm_is_reachable(m, above) || !sm_is_continue_target(m, block));
}

static void apply(sm_subject *s, sm_inst *block, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    for (sm_inst *phi; (phi = sm_past_debug_info(m, sm_first(m, block)))->op == SpvOpPhi;) {
        if (sm_arg(m, phi, 0) != phi->id &&
            sm_reaches(m, sm_arg(m, phi, 0), sm_terminator(m, sm_sole_predecessor(m, block))))
            sm_substitute(m, phi->id, sm_arg(m, phi, 0));
        sm_cut(s, phi);
    }
    sm_remove_names_and_decorations(m, block->id);
    sm_merge_into_predecessor(m, block);
}

SM_DEFINE_REDUCTION(merge_blocks, NULL);
