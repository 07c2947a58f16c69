/* Replaces a type, constant or OpUndef with an earlier one that is the same. */
#include "reduce/type/retype.h"

static sm_id earlier_twin(sm_module *m, const sm_inst *inst)
{
    if (!sm_is_indexed(inst) || sm_is_decorated(m, inst->id) || !sm_id_entry(m, inst->id).first_use)
        return 0;
    sm_id twin = sm_first_declared(
        m, (sm_declaration){inst->op, inst->type, {sm_args(m, inst), inst->arg_count}});
    sm_for_uses(use, m, inst->id)
        if (use.user->op == SpvOpTypeForwardPointer)
            return 0;
    return twin != inst->id && !sm_is_decorated(m, twin) ? twin : 0;
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_selections unused;
    /* OpCopyLogical must change the type. */
    return earlier_twin(&s->module, inst) &&
           (inst->type || sm_find_selections(&s->module, inst->id, &unused));
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (inst->type)
        sm_substitute(m, inst->id, earlier_twin(m, inst));
    else
        sm_replace_type(m, inst, earlier_twin(m, inst));
}

SM_DEFINE_REDUCTION(merge_duplicate, NULL);
