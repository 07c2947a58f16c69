#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "morph/define.h"

typedef Sm__SplitBlock entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    const sm_inst *first = sm_resolve(m, t->instruction_to_split_before);
    SM_NEED(first, "there is no such instruction");
    SM_NEED(!sm_loop_merge_of(m, sm_at(m, first->parent)), "the block is a loop header");
    SM_NEED(sm_can_insert_before(m, first) || (first->op == SpvOpPhi && first->arg_count == 2),
            "a block cannot begin with that instruction");
    SM_NEED(!sm_would_part_sampled_image(m, first), "it would part an OpSampledImage from its use");

    SM_UNSOUND_IF(sm_would_move_out_of_entry_block(m, first),
                  "it would move what must stay in the entry block");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_resolve(m, t->instruction_to_split_before);
    sm_trust dead = sm_deadness_at(&s->facts, m, first);
    sm_split_block(m, first, t->fresh_id);
    sm_add_claim(&s->facts, m, SM_DEAD, t->fresh_id, dead);
}

static void propose(sm_proposer *p)
{
    /* Unlike a point, any instruction may be a phi or lie in an unreachable block. */
    const sm_inst *inst = sm_chance(p, 80) ? sm_pick_point(p) : sm_pick(p, SM_SITE_INSTRUCTION);
    if (inst)
        sm_supply_split(p, inst);
}

SM_DEFINE_KIND(split_block, .summary = "Splits a block in two", .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_add_dead_block, SM_KIND_add_dead_break, SM_KIND_add_dead_continue});
