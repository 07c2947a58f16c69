#include "analysis/effects.h"
#include "analysis/exits.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "facts/marks.h"
#include "ir/features.h"
#include "ir/inst_set.h"
#include "morph/define.h"
#include "morph/hazards.h"
#include "morph/pick_region.h"

typedef Sm__WrapRegionInSelection entry;

static sm_id condition_of(const sm_state *s, const entry *t)
{
    return sm_find_constant(&s->facts, &s->module,
                            t->branch_condition ? SpvOpConstantTrue : SpvOpConstantFalse,
                            sm_bool_type(&s->module), SM_NO_OPERANDS, true);
}

/* What would lie inside the selection, unreachable merge blocks and continue constructs included.
 * `members` also holds its header and merge block. */
static sm_inst_list find_inside(sm_module *m, const sm_inst *first, const sm_inst *last,
                                sm_inst_set *members)
{
    sm_inst_list inside = {0};
    sm_set_add(members, first);
    sm_set_add(members, last);
    for (uint32_t i = 0; i <= inside.count; i++) {
        sm_inst_list next = sm_structural_successors(m, i ? inside.items[i - 1] : first);
        for (uint32_t j = 0; j < next.count; j++)
            if (sm_set_add(members, next.items[j]))
                sm_list_push(&m->scratch, &inside, next.items[j]);
    }
    return inside;
}

/* By an edge or a role. The merge block may also be the target of its own loop's back edge. */
static bool is_named_from_outside(sm_module *m, const sm_inst *block, const sm_inst *last,
                                  const sm_inst_set *members)
{
    sm_for_uses(use, m, block->id) {
        if (!sm_is_branch_or_merge(use.user->op))
            continue;
        const sm_inst *source = sm_at(m, use.user->parent);
        if (sm_dominates(m, last, source) ? block != last : !sm_set_holds(members, source))
            return true;
    }
    return false;
}

/* Post-dominance alone lets through a region that is left by a continue and entered again. */
static bool has_other_way_in_or_out(sm_module *m, const sm_inst *first, const sm_inst *last)
{
    sm_inst_set members = sm_empty_set(m);
    sm_inst_list inside = find_inside(m, first, last, &members);
    for (uint32_t i = 0; i < inside.count; i++) {
        const sm_inst *block = inside.items[i];
        if ((sm_is_reachable(m, block) && !sm_dominates(m, first, block)) ||
            is_named_from_outside(m, block, last, &members))
            return true;
    }
    return is_named_from_outside(m, last, last, &members);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_def_as(m, t->region_entry_block_id, SpvOpLabel);
    sm_inst *last = sm_def_as(m, t->region_exit_block_id, SpvOpLabel);
    SM_NEED(first && last && first != last && sm_dominates(m, first, last),
            "the entry does not strictly dominate the exit");
    SM_NEED(sm_sole_successor(m, first) && !sm_merge_of(m, first),
            "the entry is a header, or does not end with OpBranch");
    SM_NEED(!sm_is_merge_block(m, last), "the exit is a merge block");
    SM_NEED(sm_enclosing_construct(m, first) == sm_enclosing_construct(m, last) &&
                sm_in_any_continue_construct(m, first) == sm_in_any_continue_construct(m, last),
            "the two lie in different constructs");
    SM_NEED(sm_post_dominates(m, last, first) && sm_reaches_way_out(m, last),
            "the exit does not post-dominate the entry");
    SM_NEED(condition_of(s, t), "the irrelevant constant is missing");

    SM_UNSOUND_IF(sm_forbids_equal_targets(m),
                  "the module does not allow a branch with two equal targets");
    SM_UNSOUND_IF(has_other_way_in_or_out(m, first, last),
                  "the selection would have another way in or out");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_def(m, t->region_entry_block_id);
    const sm_inst *last = sm_def(m, t->region_exit_block_id);
    sm_inst_set members = sm_empty_set(m);
    sm_inst_list inside = find_inside(m, first, last, &members);
    sm_wrap_in_selection(m, first, condition_of(s, t), last);
    /* A condition that differs between invocations may part them, although both ways are one. */
    if (sm_may_notice_divergence(m) || sm_effects_with_callees(m, inside) & SM_EFFECT_CONVERGENT)
        sm_mark_use(m, sm_terminator(m, first), 0);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_inst *first = sm_pick(p, SM_SITE_BLOCK);
    if (!first || sm_loop_merge_of(m, first) || !sm_is_reachable(m, first) ||
        sm_forbids_equal_targets(m))
        return;
    sm_inst *last = first, *next;
    for (uint32_t steps = sm_between(p, 1, 4); steps && (next = sm_step_past(m, last)); steps--)
        last = next;
    if (last == first || !sm_post_dominates(m, last, first))
        return;
    if (sm_is_merge_block(m, last) && !(last = sm_supply_split(p, sm_body_start(m, last))))
        return;
    if (sm_merge_of(m, first) && !sm_supply_split(p, sm_body_start(m, first)))
        return;
    bool value = sm_chance(p, 50);
    sm_supply_bool(p, value, SM_IRRELEVANT_CONSTANT);
    SM_TRY(p, wrap_region_in_selection, .region_entry_block_id = first->id,
           .region_exit_block_id = last->id, .branch_condition = value);
}

SM_DEFINE_KIND(wrap_region_in_selection,
               .summary = "Puts a region in a selection whose two ways both lead into it",
               .next = {SM_KIND_replace_boolean_constant_with_constant_binary,
                        SM_KIND_replace_irrelevant_id, SM_KIND_flatten_conditional_branch,
                        SM_KIND_add_dead_break});
