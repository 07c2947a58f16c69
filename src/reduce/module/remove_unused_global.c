/* Removes a function, variable, constant, type, string or import that nothing uses. */
#include "ir/walk.h"
#include "reduce/define.h"

/* A line stays in force for later instructions when the one that it stood before is removed. */
static bool names_a_line(const sm_module *m, const sm_inst *string)
{
    sm_for_all(inst, m)
        if (inst->line && sm_arg(m, sm_at(m, inst->line), 0) == string->id)
            return true;
    return false;
}

static bool gives_workgroup_size(const sm_module *m, const sm_inst *inst)
{
    if (!sm_is_any_constant(m, inst->id) || !sm_has_decoration(m, inst->id, SpvDecorationBuiltIn))
        return false;
    sm_for_children(mode, m, sm_at(m, SM_EXECUTION_MODES))
        if (sm_arg(m, mode, 1) == SpvExecutionModeLocalSize)
            return false;
    return true;
}

static bool has_used_parts(const sm_module *m, const sm_inst *function)
{
    sm_for_children(part, m, function)
        sm_for_uses(use, m, part->id)
            if (use.user->parent == SM_GLOBALS || use.user->parent == SM_DEBUG_INFO)
                return true;
    return false;
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    const sm_module *m = &s->module;
    return inst->id && inst->parent <= SM_FUNCTIONS && !sm_is_used(m, inst->id) &&
           !(inst->op == SpvOpString && names_a_line(m, inst)) && !gives_workgroup_size(m, inst) &&
           !has_used_parts(m, inst) && inst->op != SpvOpDecorationGroup;
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_erase(&s->module, inst);
}

SM_DEFINE_REDUCTION(remove_unused_global, NULL);
