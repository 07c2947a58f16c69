#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "morph/define.h"

typedef Sm__MoveBlockDown entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def_as(m, t->block_id, SpvOpLabel);
    SM_NEED(block && sm_immediate_dominator(m, block),
            "the block is missing, unreachable or first");
    const sm_inst *next = sm_next_block(m, block);
    SM_NEED(next && !sm_dominates(m, block, next), "the block is last, or dominates the next one");

    SM_UNSOUND_IF(!sm_is_reachable(m, next),
                  "the next block is unreachable, so it may use this one's results");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_swap_with_next_block(&s->module, sm_def(&s->module, t->block_id));
}

static void propose(sm_proposer *p)
{
    const sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    while (block && SM_TRY(p, move_block_down, .block_id = block->id) && sm_chance(p, 70))
        continue;
}

SM_DEFINE_KIND(move_block_down, .summary = "Swaps a block with the one laid out after it");
