#include "reduce/cut.h"

#include "ir/decorations.h"
#include "ir/types.h"
#include "reduce/stand_ins.h"

enum {
    ENTRY_POINT_FUNCTION = 1
};

bool sm_is_used(const sm_module *m, sm_id id)
{
    sm_for_notes(note, m, id) {
        uint32_t op = note.user->op;
        if (op == SpvOpEntryPoint
                ? note.index == ENTRY_POINT_FUNCTION
                : note.index && (op == SpvOpDecorateId || op == SpvOpExecutionModeId))
            return true;
    }
    return sm_id_entry(m, id).first_use;
}

/* Recursion is as deep as the tree: function, block, instruction. */
static void remove_notes(sm_module *m, const sm_inst *inst)
{
    sm_for_children(child, m, inst)
        remove_notes(m, child);
    if (!inst->id)
        return;
    sm_remove_names_and_decorations(m, inst->id);
    for (sm_use note; (note = sm_use_at(m, sm_id_entry(m, inst->id).first_note)).user;) {
        if (note.user->op == SpvOpEntryPoint && note.index != ENTRY_POINT_FUNCTION)
            sm_remove_operands(m, note.user, note.index, 1);
        else
            sm_remove(m, note.user);
    }
}

void sm_erase(sm_module *m, sm_inst *inst)
{
    remove_notes(m, inst);
    sm_remove(m, inst);
}

void sm_cut(sm_subject *s, sm_inst *inst)
{
    sm_module *m = &s->module;
    sm_inst_list doomed = {0};
    sm_list_push(&m->scratch, &doomed, inst);
    while (doomed.count) {
        inst = doomed.items[--doomed.count];
        if (sm_is_removed(inst))
            continue;
        if (sm_is_terminator(inst->op)) {
            sm_rewrite(m, inst, SpvOpUnreachable, SM_NO_OPERANDS);
            continue;
        }
        if (inst->type && sm_id_entry(m, inst->id).first_use && sm_is_plain_type(m, inst->type))
            sm_substitute(m, inst->id, sm_constant_for(s, inst));
        sm_for_uses(use, m, inst->id)
            if (use.user->parent != SM_MARKERS)
                sm_list_push(&m->scratch, &doomed, use.user);
        sm_erase(m, inst);
    }
}
