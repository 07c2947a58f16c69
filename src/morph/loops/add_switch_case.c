#include "analysis/edges.h"
#include "analysis/flow.h"
#include "facts/marks.h"
#include "morph/blocks.h"
#include "morph/loops/part.h"
#include "morph/pick_region.h"
#include "morph/value/rules.h"

typedef Sm__AddSwitchCase entry;

enum {
    IDS = 8,
    MOST_OPERANDS = 64,
    MOST_STEPS = 8,
};

/* The start of the case that leads straight to `target`; the merge block is its own. */
static sm_inst *case_of(sm_module *m, const sm_inst *header, sm_inst *target)
{
    if (target == sm_merge_block(m, sm_merge_of(m, header)))
        return target;
    sm_for_successors(edge, m, header) {
        const sm_inst *block = edge.block;
        for (int steps = 0; block && block != target && steps < MOST_STEPS; steps++)
            block = sm_step_past(m, block);
        if (block == target && edge.block != sm_merge_block(m, sm_merge_of(m, header)))
            return edge.block;
    }
    return NULL;
}

/* The operands that list the case. A case must be listed just before the one that it falls into. */
typedef struct {
    uint32_t first, end;
    bool is_scattered;
} listing;

static listing listing_of(const sm_module *m, const sm_inst *branch, const sm_inst *start)
{
    listing found = {branch->arg_count, branch->arg_count, false};
    bool is_merge = start == sm_merge_block(m, sm_prev(m, branch));
    for (uint32_t i = 2; i < branch->arg_count && !is_merge; i += 2) {
        if (sm_arg(m, branch, i + 1) != start->id)
            continue;
        found.is_scattered |= found.first < i && found.end != i;
        found.first = SM_MIN(found.first, i);
        found.end = i + 2;
    }
    return found;
}

static bool is_successor(const sm_module *m, const sm_inst *header, const sm_inst *block)
{
    sm_for_successors(edge, m, header)
        if (edge.block == block)
            return true;
    return false;
}

static uint32_t ids_needed(sm_module *m, const sm_inst *start, const sm_inst *target)
{
    return IDS + sm_phis_of(m, start).count + sm_phis_of(m, target).count;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *header = sm_def_as(m, t->header_block, SpvOpLabel);
    const sm_inst *branch = header ? sm_terminator(m, header) : NULL;
    SM_NEED(branch && branch->op == SpvOpSwitch && sm_merge_of(m, header) &&
                sm_is_reachable(m, header) && branch->arg_count <= MOST_OPERANDS,
            "the block heads no small, reachable switch");
    sm_id selector = sm_arg(m, branch, 0);
    SM_NEED(sm_is_int32_type(m, sm_type_of(m, selector)) && !sm_uses_may_disagree(s, selector),
            "the selector is no word, or is undefined or irrelevant");
    bool is_free = (t->literal | 1) != (t->stand_in | 1);
    for (uint32_t i = 2; i < branch->arg_count; i += 2)
        is_free &=
            (sm_arg(m, branch, i) | 1) != (t->literal | 1) && sm_arg(m, branch, i) != t->stand_in;
    SM_NEED(is_free, "a literal is taken");

    sm_inst *target = sm_def_as(m, t->target_block, SpvOpLabel);
    sm_inst *start = target && sm_is_reachable(m, target) ? case_of(m, header, target) : NULL;
    SM_NEED(start, "the target is not the merge block, nor on the straight path of a case");
    sm_part arm;
    SM_INAPPLICABLE_FOR(sm_gather_arm(m, &arm, header, start));
    SM_INAPPLICABLE_FOR(sm_why_not_restructure(m, &arm, header));
    SM_NEED(!listing_of(m, branch, start).is_scattered, "the case's literals are not together");
    SM_NEED(target == start || (sm_sole_predecessor(m, target) && !sm_is_merge_block(m, target)),
            "the target has a role already");
    SM_NEED(!sm_loop_merge_of(m, start) && !sm_is_continue_target(m, start),
            "the case starts with a loop");
    SM_NEED(sm_has_simple_phis(m, start) && sm_has_simple_phis(m, target),
            "a phi is marked, or is of no plain type");
    SM_NEED(is_successor(m, header, target) || sm_side_exit_keeps_dominance(m, header, target),
            "a definition would no longer dominate its use");
    SM_NEED_IDS(t, ids_needed(m, start, target));
    return SM_ALL_FINE;
}

/* Both the literals and their stand-in went to the default. */
static sm_id emit_selector(sm_builder *b, const entry *t, const sm_inst *branch)
{
    sm_module *m = b->m;
    sm_id old = sm_arg(m, branch, 0), type = sm_type_of(m, old);
    sm_id odd = sm_emit(b, SpvOpBitwiseOr, type, SM_OPERANDS(old, sm_declare_number(b, type, 1)));
    sm_id hits =
        sm_emit_comparison(b, SpvOpIEqual, odd, sm_declare_number(b, type, t->literal | 1));
    sm_id stand_in = sm_declare_number(b, type, t->stand_in);
    const sm_id steps[] = {odd, hits,
                           sm_emit(b, SpvOpSelect, type, SM_OPERANDS(hits, stand_in, old))};
    for (size_t i = 0; i < SM_COUNT_OF(steps) && sm_is_marked(m, branch, 0); i++)
        sm_mark_operands(m, sm_def(m, steps[i]));
    return steps[2];
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *header = sm_def(m, t->header_block), *branch = sm_terminator(m, header);
    sm_inst *target = sm_def(m, t->target_block), *start = case_of(m, header, target);
    listing place = listing_of(m, branch, start);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, header);
    f.b.place = sm_before(sm_merge_of(m, header));
    uint32_t words[MOST_OPERANDS + 4] = {emit_selector(&f.b, t, branch)}, count = 1;
    if (!is_successor(m, header, target))
        sm_add_null_pairs(&f, target, header->id);
    for (uint32_t i = 1; i <= branch->arg_count; i++) {
        if (i == place.first && t->adds_dead_block) {
            sm_id dead = sm_begin_dead_block(&f, sm_after(header), sm_take_id(&f.b))->id;
            sm_emit_jump(&f, start->id);
            sm_add_null_pairs(&f, start, dead);
            words[count++] = t->literal ^ 1;
            words[count++] = dead;
        }
        if (i == place.end) {
            words[count++] = t->literal;
            words[count++] = target->id;
        }
        if (i < branch->arg_count)
            words[count++] = sm_arg(m, branch, i);
    }
    sm_reopen_block(&f, header);
    sm_emit(&f.b, SpvOpSwitch, 0, (sm_operands){words, count});
    sm_mark_use(m, sm_terminator(m, header), 0);
}

/* A case that is split in two falls through in live code. */
static sm_inst *pick_target(sm_proposer *p, const sm_inst *branch)
{
    sm_module *m = p->module;
    sm_inst *merge = sm_merge_block(m, sm_prev(m, branch));
    sm_inst *block = sm_def(m, sm_arg(m, branch, 1 + 2 * sm_below(p, branch->arg_count / 2u)));
    if (block == merge || sm_chance(p, 15))
        return merge;
    if (sm_chance(p, 30))
        return block;
    sm_inst *next = sm_step_past(m, block);
    if (next && !sm_is_merge_block(m, next) && sm_chance(p, 60))
        return next;
    const sm_inst *point = sm_block_tail(m, block);
    uint32_t stores = 0;
    sm_for_children(inst, m, block)
        if (inst->op == SpvOpStore && !sm_below(p, ++stores))
            point = sm_next(m, inst);
    return sm_supply_split(p, point);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *branch = SM_PICK_OP(p, SpvOpSwitch);
    if (!branch || !sm_merge_of(m, sm_at(m, branch->parent)) ||
        !sm_is_int32_type(m, sm_type_of(m, sm_arg(m, branch, 0))))
        return;
    const sm_inst *header = sm_at(m, branch->parent), *target = pick_target(p, branch);
    sm_inst *start = target ? case_of(m, header, sm_def(m, target->id)) : NULL;
    if (!start)
        return;
    uint32_t literal = sm_chance(p, 80) ? sm_below(p, 24) : ~sm_below(p, 8);
    uint32_t stand_in = sm_between(p, 24, 99);
    bool adds_dead_block = sm_chance(p, 50);
    SM_TRY(p, add_switch_case, .header_block = header->id, .target_block = target->id,
           .literal = literal, .stand_in = stand_in, .adds_dead_block = adds_dead_block,
           .fresh_ids = sm_fresh_range(p, ids_needed(m, start, target)));
}

SM_DEFINE_KIND(add_switch_case,
               .summary = "Adds cases that are never taken, which share a target, fall through or "
                          "are fallen into",
               SM_FRESH_RANGE,
               .next = {SM_KIND_store, SM_KIND_function_call,
                        SM_KIND_replace_branch_from_dead_block_with_exit});
