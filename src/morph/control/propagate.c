#include "morph/control/propagate.h"

#include "analysis/cfg.h"
#include "analysis/effects.h"

const char *sm_why_not_propagate(const sm_module *m, const sm_inst *inst)
{
    if (sm_effects_of(m, inst) & SM_EFFECT_UNMODELLED)
        return "we have no model of the instruction";
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i) && sm_op_of(m, sm_arg(m, inst, i)) == SpvOpSampledImage)
            return "it would part an OpSampledImage from its use";
    return NULL;
}

void sm_copy_decorations(sm_module *m, sm_id from, sm_id to)
{
    sm_inst_list notes = {0};
    sm_for_notes(note, m, from)
        if (note.user->op == SpvOpGroupDecorate ||
            (note.index == 0 && note.user->parent == SM_ANNOTATIONS))
            sm_list_push(&m->scratch, &notes, note.user);
    sm_sort_in_layout_order(m, &notes);
    for (uint32_t i = 0; i < notes.count; i++) {
        sm_inst *note = notes.items[i];
        if (note->op != SpvOpGroupDecorate) {
            sm_id *args = sm_arena_new(&m->scratch, sm_id, note->arg_count);
            for (uint32_t arg = 0; arg < note->arg_count; arg++)
                args[arg] = arg ? sm_arg(m, note, arg) : to;
            sm_insert(m, sm_end_of_section(SM_ANNOTATIONS), note->op, 0, 0,
                      (sm_operands){args, note->arg_count});
        } else if (i == 0 || notes.items[i - 1] != note) {
            sm_append_args(m, note, SM_OPERANDS(to));
        }
    }
}
