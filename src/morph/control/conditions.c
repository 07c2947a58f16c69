#include "morph/control/conditions.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/values.h"
#include "base/map.h"
#include "ir/decorations.h"
#include "morph/hazards.h"

enum {
    VALUES_LOOKED_AT = 32,
    USES_LOOKED_AT = 8,
};

/* A call may end the invocation, as may what we have no model of. */
static bool surely_runs_on(const sm_module *m, const sm_inst *from)
{
    for (const sm_inst *inst = from; inst; inst = sm_next(m, inst))
        if (sm_effects_of(m, inst) & SM_EFFECT_CALL)
            return false;
    return true;
}

/* Whether a run that reaches `point` has branched on the value, or is about to. */
static bool is_branched_on(sm_module *m, sm_id value, const sm_inst *point)
{
    const sm_inst *block = sm_at(m, point->parent);
    uint32_t looked_at = 0;
    sm_for_uses(use, m, value) {
        if (++looked_at > USES_LOOKED_AT)
            break;
        if (use.user->op != SpvOpBranchConditional && use.user->op != SpvOpSwitch)
            continue;
        if (use.user->parent == block->self ? surely_runs_on(m, point)
                                            : sm_dominates(m, sm_at(m, use.user->parent), block))
            return true;
    }
    return false;
}

/* Floats are left out: a compiler may assume that they are finite, and make anything of the rest.
 */
static bool is_integer_or_bool(const sm_module *m, sm_id value)
{
    uint32_t op = sm_component_op(m, sm_type_of(m, value));
    return op == SpvOpTypeInt || op == SpvOpTypeBool;
}

/* Whether defined operands give a defined result. */
static bool keeps_defined(sm_state *s, const sm_inst *inst)
{
    const sm_module *m = &s->module;
    bool computes = sm_is_pure_op(inst->op) && !sm_is_partial(m, inst) && !sm_may_trap(s, inst);
    return (computes || inst->op == SpvOpPhi) && !sm_needs_its_decorations(m, inst->id);
}

/* A cycle of phis, such as a loop's counter, is defined if all that enters it is. Past a phi a
 * value may be that of an earlier iteration, of which a branch in this one says nothing. */
bool sm_is_safe_to_branch_on(sm_state *s, sm_id condition, const sm_inst *point)
{
    sm_module *m = &s->module;
    sm_id found[VALUES_LOOKED_AT] = {condition};
    sm_map seen = {.arena = &m->scratch};
    bool met_phi = false, trusts_branch = false;
    for (uint32_t done = 0, count = 1; done < count; done++) {
        const sm_inst *inst = sm_def(m, found[done]);
        if (!inst || inst->op == SpvOpUndef)
            return false;
        if (sm_is_surely_defined(m, inst->id) || sm_range_of(&s->facts.ranges, inst->id))
            continue;
        if (!met_phi && is_branched_on(m, inst->id, point)) {
            trusts_branch = true;
            continue;
        }
        if (!is_integer_or_bool(m, inst->id) || !keeps_defined(s, inst))
            return false;
        met_phi |= inst->op == SpvOpPhi;
        if (met_phi && trusts_branch)
            return false;
        for (uint32_t i = 0; i < inst->arg_count; i += inst->op == SpvOpPhi ? 2 : 1) {
            if (!sm_arg_is_id(m, inst, i) || !sm_map_add(&seen, sm_arg(m, inst, i)))
                continue;
            if (count == VALUES_LOOKED_AT)
                return false;
            found[count++] = sm_arg(m, inst, i);
        }
    }
    return true;
}
