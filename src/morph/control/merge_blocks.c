#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "analysis/joins.h"
#include "analysis/values.h"
#include "ir/decorations.h"
#include "morph/define.h"

typedef Sm__MergeBlocks entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def_as(m, t->block_id, SpvOpLabel);
    const sm_inst *above = block ? sm_sole_predecessor(m, block) : NULL;
    SM_NEED(above && sm_sole_successor(m, above) && sm_is_reachable(m, above) && above != block,
            "the block does not have one predecessor, reachable and ending with OpBranch");
    SM_INAPPLICABLE_FOR(sm_why_not_join(m, block));

    SM_UNSOUND_FOR(sm_why_join_is_invalid(m, block));
    bool reconverges = sm_is_merge_block(m, block) || sm_is_continue_target(m, block);
    sm_for_phis(phi, m, block) {
        SM_UNSOUND_IF(sm_is_decorated(m, phi->id), "a phi's decorations would pass to its value");
        SM_UNSOUND_IF(sm_is_undef(m, sm_arg(m, phi, 0)),
                      "the uses of an undefined phi could then differ");
        SM_UNSOUND_IF(sm_is_bad_index_for(m, sm_arg(m, phi, 0), phi->id),
                      "an index would become a constant that is out of range");
    }
    SM_UNSOUND_IF(reconverges &&
                      sm_effects_of_block(m, above) & (SM_EFFECT_CONVERGENT | SM_EFFECT_CALL),
                  "code that depends on convergence would move past where invocations reconverge");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_merge_into_predecessor(&s->module, sm_def(&s->module, t->block_id));
}

static void propose(sm_proposer *p)
{
    const sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    if (block)
        SM_TRY(p, merge_blocks, .block_id = block->id);
}

SM_DEFINE_KIND(merge_blocks, .summary = "Joins a block to its only predecessor",
               .next = {SM_KIND_split_block});
