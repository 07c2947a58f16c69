#include "morph/control/arms.h"

#include "analysis/exits.h"
#include "analysis/flow.h"
#include "base/map.h"
#include "facts/reliance.h"
#include "ir/decorations.h"
#include "morph/hazards.h"

/* The blocks from `block` on, up to and including the first that is seen already or could not be
 * part of an arm. */
static sm_inst_list follow_chain(sm_module *m, const sm_inst *merge, sm_inst *block, sm_map *seen)
{
    sm_inst_list chain = {0};
    for (; block; block = sm_sole_successor(m, block)) {
        sm_list_push(&m->scratch, &chain, block);
        if (!sm_map_add(seen, block->self) || sm_merge_of(m, block) ||
            sm_enclosing_construct(m, block) != merge)
            break;
    }
    return chain;
}

static bool find_join(sm_module *m, const sm_inst *merge, sm_arms *arms)
{
    const sm_inst *branch = sm_next(m, merge);
    sm_map seen = {.arena = &m->scratch};
    sm_inst_list if_true =
        follow_chain(m, merge, sm_def_as(m, sm_arg(m, branch, 1), SpvOpLabel), &seen);
    sm_inst_list if_false =
        follow_chain(m, merge, sm_def_as(m, sm_arg(m, branch, 2), SpvOpLabel), &seen);
    for (uint32_t i = 0; if_false.count && i < if_true.count; i++) {
        if (if_true.items[i] != if_false.items[if_false.count - 1])
            continue;
        arms->join = if_true.items[i];
        if_true.count = i;
        if_false.count--;
        arms->blocks[true] = if_true;
        arms->blocks[false] = if_false;
        return true;
    }
    return false;
}

static bool is_barrier(uint32_t op)
{
    return op == SpvOpControlBarrier || op == SpvOpMemoryBarrier ||
           op == SpvOpNamedBarrierInitialize || op == SpvOpMemoryNamedBarrier;
}

static const char *why_not_in_arm(const sm_state *s, const sm_inst *inst)
{
    const sm_module *m = &s->module;
    if (sm_has_synonyms_within(&s->facts.synonyms, inst->id))
        return "a result in an arm has synonyms";
    if (is_barrier(inst->op))
        return "an arm holds a barrier";
    if (inst->op == SpvOpSampledImage ||
        (inst->op == SpvOpLoad && sm_op_of(m, inst->type) == SpvOpTypeSampledImage))
        return "an arm makes or loads a sampled image";
    if (inst->id && sm_needs_guard(inst) && !sm_yields_value(m, inst) &&
        sm_is_mentioned(m, inst->id))
        return "a void result in an arm is mentioned";
    return NULL;
}

static const char *list_guarded(sm_state *s, sm_inst_list blocks, sm_arms *arms)
{
    sm_module *m = &s->module;
    for (uint32_t i = 0; i < blocks.count; i++) {
        if (sm_claim_on(&s->facts, SM_DEAD, blocks.items[i]->id) &&
            !sm_claim_on(&s->facts, SM_DEAD, arms->header->id))
            return "an arm is dead and the header is not";
        sm_for_children(inst, m, blocks.items[i]) {
            const char *reason = why_not_in_arm(s, inst);
            if (reason)
                return reason;
            if (sm_needs_guard(inst))
                sm_list_push(&m->scratch, &arms->guarded, inst);
        }
    }
    return NULL;
}

const char *sm_find_arms(sm_state *s, sm_inst *header, sm_arms *arms)
{
    sm_module *m = &s->module;
    const sm_inst *merge = header ? sm_merge_of(m, header) : NULL;
    if (!merge || merge->op != SpvOpSelectionMerge ||
        sm_next(m, merge)->op != SpvOpBranchConditional)
        return "the block is not the header of a two-way selection";
    arms->header = header;
    arms->condition = sm_arg(m, sm_next(m, merge), 0);
    if (sm_irrelevance(&s->facts, m, arms->condition))
        return "the condition is irrelevant";
    const sm_inst *end = sm_merge_block(m, merge);
    if (!sm_dominates(m, header, end))
        return "the header does not dominate its merge block";
    if (!find_join(m, merge, arms) ||
        (arms->join != end && sm_enclosing_construct(m, arms->join) != merge))
        return "the arms are not straight lines that meet within the selection";
    if (!sm_post_dominates(m, end, arms->join))
        return "the merge block does not post-dominate the header";
    const char *reason = list_guarded(s, arms->blocks[true], arms);
    return reason ? reason : list_guarded(s, arms->blocks[false], arms);
}

static const char *why_not_guard(sm_module *m, const sm_inst *inst)
{
    if (sm_effects_of(m, inst) & SM_EFFECT_UNMODELLED)
        return "an arm holds an instruction that we have no model of";
    if (!sm_yields_value(m, inst))
        return NULL;
    return sm_needs_its_decorations(m, inst->id) ? "a result would lose its decorations"
                                                 : sm_why_not_phi_of(m, inst->type);
}

static const char *why_not_run_always(sm_state *s, const sm_inst *block, bool runs)
{
    sm_module *m = &s->module;
    if (!sm_sole_predecessor(m, block))
        return "an unreachable block branches into an arm";
    if (runs && sm_claim_on(&s->facts, SM_DEAD, block->id))
        return "it relies on an untrusted fact";
    sm_for_children(inst, m, block) {
        const char *reason = sm_needs_guard(inst) ? why_not_guard(m, inst) : NULL;
        if (reason)
            return reason;
        if (runs && sm_is_pure_op(inst->op) && sm_may_trap(s, inst))
            return "an operation that may trap would run on the path not taken";
    }
    return NULL;
}

/* A branch that leaves the selection early is structured only while there is a selection. */
static bool has_break(sm_module *m, const sm_arms *arms)
{
    const sm_inst *end = sm_merge_block(m, sm_merge_of(m, arms->header));
    const sm_inst *last = sm_sole_predecessor(m, end);
    return arms->join != end && !(last && sm_sole_successor(m, last));
}

/* Convergent instructions need no rule. They are guarded, and every guard tests the same relevant
 * value, so each is run by the invocations that took its arm and reads no other's placeholder. */
const char *sm_why_not_flatten(sm_state *s, const sm_arms *arms)
{
    sm_module *m = &s->module;
    bool runs = sm_claim_on(&s->facts, SM_DEAD, arms->header->id) != SM_TRUSTED;
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < arms->blocks[side].count; i++) {
            const char *reason = why_not_run_always(s, arms->blocks[side].items[i], runs);
            if (reason)
                return reason;
        }
    }
    if (has_break(m, arms))
        return "a later branch breaks out of the selection";
    if (!sm_arms_differ(arms))
        return NULL;
    sm_for_phis(phi, m, arms->join) {
        if (phi->arg_count != 4)
            return "a phi also takes a value from outside the arms";
        if (sm_why_not_phi_of(m, phi->type))
            return "OpSelect cannot freely choose between values of a phi's type";
    }
    return NULL;
}
