#include "morph/function/trial.h"

#include "ir/decorations.h"
#include "ir/operands.h"

/* Debug and non-semantic instructions may name anything. */
static bool has_only_plain_imports(const sm_module *m)
{
    sm_for_children(import, m, sm_at(m, SM_IMPORTS))
        if (sm_ext_set_of(m, import->id) != SM_SET_GLSL)
            return false;
    return true;
}

static void remove_with_notes(sm_module *m, sm_inst *inst)
{
    sm_for_children_safe(child, m, inst)
        remove_with_notes(m, child);
    sm_remove_names_and_decorations(m, inst->id);
    sm_remove(m, inst);
}

static void empty_function(sm_module *m, const sm_inst *function)
{
    const sm_inst *first = sm_entry_block(m, function);
    if (!first)
        return;
    for (sm_inst *block; (block = sm_next_block(m, first));)
        remove_with_notes(m, block);
    sm_for_children_safe(inst, m, first)
        remove_with_notes(m, inst);
    sm_insert(m, sm_end_of(first), SpvOpUnreachable, 0, 0, SM_NO_OPERANDS);
}

/* A built-in, such as the workgroup size, has its effect even where nothing uses it. */
static bool only_describes(const sm_module *m, const sm_inst *note)
{
    if (note->op == SpvOpDecorate)
        return sm_arg(m, note, 1) != SpvDecorationBuiltIn;
    return note->op == SpvOpMemberDecorate || note->op == SpvOpName || note->op == SpvOpMemberName;
}

static bool is_needed(const sm_module *m, const sm_inst *inst)
{
    sm_for_notes(note, m, inst->id)
        if (!only_describes(m, note.user))
            return true;
    return !inst->id || sm_id_entry(m, inst->id).first_use;
}

/* Backwards, so that what only the removed needed goes too. */
static void remove_unneeded(sm_module *m, sm_section section, sm_handle kept)
{
    for (sm_inst *inst = sm_maybe_at(m, sm_at(m, section)->last), *prev; inst; inst = prev) {
        prev = sm_prev(m, inst);
        if (inst->self != kept && !is_needed(m, inst))
            remove_with_notes(m, inst);
    }
}

sm_answer sm_judge_function(const sm_state *s, const sm_inst *function)
{
    sm_module m = {0};
    sm_module_copy(&m, &s->module);
    if (has_only_plain_imports(&m)) {
        sm_for_children(other, &m, sm_at(&m, SM_FUNCTIONS))
            if (other->self != function->self)
                empty_function(&m, other);
        remove_unneeded(&m, SM_FUNCTIONS, function->self);
        remove_unneeded(&m, SM_GLOBALS, 0);
    }
    sm_answer answer = s->validator.judge(s->validator.context, &m);
    sm_module_free(&m);
    return answer;
}
