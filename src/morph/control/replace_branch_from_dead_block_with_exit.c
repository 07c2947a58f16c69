#include "analysis/calls.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "morph/define.h"

typedef Sm__ReplaceBranchFromDeadBlockWithExit entry;

static const char *why_not_block(sm_module *m, const sm_inst *block)
{
    const sm_inst *target = sm_sole_successor(m, block);
    if (!target || sm_sole_predecessor(m, target))
        return "the block does not end with OpBranch to one that has another way in";
    return sm_in_any_continue_construct(m, block) ? "the block is within a continue construct"
                                                  : NULL;
}

static bool has_entry_point(const sm_module *m)
{
    return sm_at(m, SM_ENTRY_POINTS)->first;
}

static bool suits_as_exit(sm_module *m, const entry *t, const sm_inst *block)
{
    sm_id result = sm_at(m, block->parent)->type;
    bool is_void = sm_op_of(m, result) == SpvOpTypeVoid;
    switch (t->opcode) {
    case SpvOpUnreachable:
        return true;
    case SpvOpKill:
        return !has_entry_point(m) || sm_module_is_only(m, SM_STAGE_FRAGMENT);
    case SpvOpReturn:
        return is_void;
    case SpvOpReturnValue:
        return !is_void && sm_type_of(m, t->return_value_id) == result &&
               sm_is_available_before(m, t->return_value_id, sm_terminator(m, block));
    default:
        return false;
    }
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_block_named_by(m, t->block_id);
    sm_trust dead = block ? sm_claim_on(&s->facts, SM_DEAD, block->id) : SM_UNCLAIMED;
    SM_NEED(dead, "the block is missing, or not known to be dead");
    SM_INAPPLICABLE_FOR(why_not_block(m, block));
    SM_NEED(suits_as_exit(m, t, block), "the function cannot be left in that way");
    sm_cut_harm harm = sm_harm_of_cut(m, block);
    SM_NEED(harm != SM_CUT_BREAKS_DOMINANCE,
            "a definition or a block would no longer dominate what it must");

    SM_UNSOUND_IF(dead != SM_TRUSTED, "it relies on an untrusted fact");
    SM_UNSOUND_IF(sm_merge_of(m, block), "a loop header must end with a branch");
    SM_UNSOUND_IF(harm == SM_CUT_MISPLACES_BLOCK, "a block would be laid out before its dominator");
    /* Older validators refuse a branch from such code to a continue target. */
    const sm_inst *target = sm_sole_successor(m, block);
    SM_UNSOUND_IF(!sm_target_outlives_cut(m, block) && !sm_is_merge_block(m, target) &&
                      !sm_is_continue_target(m, target),
                  "the target would drop out of the constructs around it");
    SM_UNSOUND_IF(t->opcode == SpvOpKill && !has_entry_point(m),
                  "the function may be linked into a stage that has no OpKill");
    SM_UNSOUND_IF(t->opcode == SpvOpReturnValue &&
                      !sm_is_plain_type(m, sm_type_of(m, t->return_value_id)),
                  "which pointers or handles a function may return is restricted");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_replace_branch_with_exit(m, sm_block_named_by(m, t->block_id), t->opcode,
                                (sm_operands){&t->return_value_id, t->opcode == SpvOpReturnValue});
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *block = sm_pick_claimed(p, SM_DEAD);
    if (!block || block->op != SpvOpLabel || sm_merge_of(m, block) || why_not_block(m, block))
        return;
    /* Whether spirv-fuzz replays a cut that strands code depends on what it has cached. */
    if (!sm_target_outlives_cut(m, block))
        return;
    sm_id result = sm_at(m, block->parent)->type, value = 0;
    uint32_t op = sm_op_of(m, result) == SpvOpTypeVoid ? SpvOpReturn : SpvOpReturnValue;
    if (sm_chance(p, 35) && sm_module_is_only(m, SM_STAGE_FRAGMENT))
        op = SpvOpKill;
    else if (sm_chance(p, 40))
        op = SpvOpUnreachable;
    if (op == SpvOpReturnValue)
        value = sm_supply_value(p, sm_terminator(m, block), result);
    SM_TRY(p, replace_branch_from_dead_block_with_exit, .block_id = block->id, .opcode = op,
           .return_value_id = value);
}

SM_DEFINE_KIND(replace_branch_from_dead_block_with_exit,
               .summary = "Ends a dead block with a return, OpKill or OpUnreachable",
               .next = {SM_KIND_replace_irrelevant_id, SM_KIND_wrap_early_terminator_in_function});
