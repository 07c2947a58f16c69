/* Removes one of several entry points. */
#include "analysis/calls.h"
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)s, (void)way;
    return inst->op == SpvOpEntryPoint && (inst->prev || inst->next);
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *function = sm_def(m, sm_arg(m, inst, 1));
    sm_remove(m, inst);
    if (sm_is_entry_point(m, function))
        return;
    sm_for_children_safe(mode, m, sm_at(m, SM_EXECUTION_MODES))
        if (sm_arg(m, mode, 0) == function->id)
            sm_remove(m, mode);
}

SM_DEFINE_REDUCTION(remove_entry_point, NULL);
