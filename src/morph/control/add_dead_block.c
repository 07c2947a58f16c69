#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "facts/marks.h"
#include "morph/define.h"

typedef Sm__AddDeadBlock entry;

static const char *why_not_block(sm_module *m, const sm_inst *block)
{
    const sm_inst *next = block ? sm_sole_successor(m, block) : NULL;
    if (!next || sm_merge_of(m, block))
        return "the block is missing, is a loop header, or does not end with OpBranch";
    if (!sm_dominates(m, block, next))
        return "the block does not dominate its successor";
    if (sm_is_merge_block(m, next) || sm_is_continue_target(m, next) || sm_loop_merge_of(m, next))
        return "the successor has a role already";
    return NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def_as(m, t->existing_block, SpvOpLabel);
    SM_NEED(sm_guard_constant(&s->facts, m, t->condition_value), "the guard constant is missing");
    SM_INAPPLICABLE_FOR(why_not_block(m, block));
    sm_for_phis(phi, m, sm_sole_successor(m, block))
        SM_NEED(phi->arg_count <= SM_MAX_ARGS - 2, "a phi has no room for another value");

    SM_UNSOUND_IF(!sm_sole_predecessor(m, sm_sole_successor(m, block)),
                  "an unreachable block also branches to the successor");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *block = sm_def(m, t->existing_block);
    sm_guard guard = {sm_guard_constant(&s->facts, m, t->condition_value), t->condition_value};
    sm_add_detour(m, block, guard, t->fresh_id);
    sm_mark_use(m, sm_terminator(m, block), 0);
    sm_add_claim(&s->facts, m, SM_DEAD, t->fresh_id, SM_TRUSTED);
}

static void propose(sm_proposer *p)
{
    const sm_inst *point = sm_pick_point(p);
    if (!point)
        return;
    const sm_inst *block = sm_at(p->module, point->parent);
    if (why_not_block(p->module, block) && !(sm_chance(p, 40) && sm_supply_split(p, point)))
        return;
    bool value = sm_chance(p, 50);
    sm_supply_bool(p, value, SM_RELEVANT_CONSTANT);
    SM_TRY(p, add_dead_block, .fresh_id = sm_fresh(p), .existing_block = block->id,
           .condition_value = value);
}

SM_DEFINE_KIND(add_dead_block, .summary = "Adds a block behind a guard that is never taken",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_boolean_constant_with_constant_binary, SM_KIND_load,
                        SM_KIND_store, SM_KIND_function_call,
                        SM_KIND_replace_branch_from_dead_block_with_exit,
                        SM_KIND_add_relaxed_decoration});
