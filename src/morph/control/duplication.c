#include "morph/control/duplication.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "facts/reliance.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "morph/hazards.h"

static bool is_mergeable(const sm_module *m, const sm_inst *result)
{
    uint32_t type = sm_op_of(m, result->type);
    return type != SpvOpTypeVoid && type != SpvOpTypeSampledImage &&
           (type != SpvOpTypePointer || sm_has_capability(m, SpvCapabilityVariablePointers));
}

static bool is_used_outside(const sm_module *m, const sm_region *region, const sm_inst *result)
{
    sm_for_uses(use, m, result->id) {
        const sm_inst *block = sm_block_of(m, use.user);
        if (block && !sm_region_holds(region, block))
            return true;
    }
    return false;
}

const char *sm_find_duplication(sm_module *m, sm_inst *first, sm_inst *last, sm_duplication *d)
{
    if (!first || !last)
        return "a block is missing";
    sm_inst_list sources = sm_distinct_predecessors(m, first);
    if (sources.count != 1)
        return "the entry does not have exactly one predecessor";
    d->predecessor = sources.items[0];
    const char *reason = sm_find_region(m, first, last, &d->region);
    if (reason)
        return reason;
    for (uint32_t i = 0; i < d->region.blocks.count; i++) {
        bool survives = sm_dominates(m, d->region.blocks.items[i], last);
        sm_for_children(inst, m, d->region.blocks.items[i]) {
            if (!inst->id)
                continue;
            sm_list_push(&m->scratch, &d->results, inst);
            if (survives && is_mergeable(m, inst))
                sm_list_push(&m->scratch, &d->merged, inst);
            else if (survives && is_used_outside(m, &d->region, inst))
                return "a result that no phi can merge is used outside the region";
        }
    }
    return NULL;
}

/* Only an unreachable block can come before the exit and yet use what the region leaves behind. */
static bool is_used_before_exit(const sm_module *m, const sm_region *region, const sm_inst *result)
{
    sm_for_uses(use, m, result->id) {
        const sm_inst *block = sm_block_of(m, use.user);
        if (block && block->order < region->exit->order && use.user->op != SpvOpPhi &&
            !sm_region_holds(region, block))
            return true;
    }
    return false;
}

const char *sm_why_not_duplicate(sm_module *m, const sm_duplication *d)
{
    for (uint32_t i = 0; i < d->region.blocks.count; i++)
        if (sm_effects_of_block(m, d->region.blocks.items[i]) & SM_EFFECT_UNMODELLED)
            return "the region holds an instruction that we have no model of";
    for (uint32_t i = 0; i < d->results.count; i++)
        if (sm_needs_its_decorations(m, d->results.items[i]->id))
            return "a result would lose its decorations";
    for (uint32_t i = 0; i < d->merged.count; i++) {
        const char *reason = sm_why_not_phi_of(m, d->merged.items[i]->type);
        if (reason)
            return reason;
        if (is_used_before_exit(m, &d->region, d->merged.items[i]))
            return "a phi would be laid out after its use";
    }
    if (sm_region_is_entered_from_unreachable_block(m, &d->region))
        return "an unreachable block branches into the region";
    const sm_inst *exit = sm_terminator(m, d->region.exit);
    if (exit->op == SpvOpTerminateInvocation)
        return "spirv-fuzz makes an invalid module of an exit with OpTerminateInvocation";
    if (exit->op == SpvOpReturnValue && sm_region_defines(m, &d->region, sm_arg(m, exit, 0)) &&
        !is_mergeable(m, sm_def(m, sm_arg(m, exit, 0))))
        return "no phi would merge the returned value";
    return NULL;
}

bool sm_copies_must_not_diverge(sm_state *s, const sm_duplication *d)
{
    sm_module *m = &s->module;
    if (sm_claim_on(&s->facts, SM_DEAD, d->region.entry->id) == SM_TRUSTED)
        return false;
    for (uint32_t i = 0; i < d->merged.count; i++)
        if (sm_feeds_marked_use(m, d->merged.items[i]->id))
            return true;
    return sm_effects_with_callees(m, d->region.blocks) & SM_EFFECT_CONVERGENT ||
           sm_may_notice_divergence(m);
}
