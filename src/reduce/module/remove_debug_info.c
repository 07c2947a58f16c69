/* Removes a name or a note on the source, an instruction's line, or all of a non-semantic set. */
#include "ir/walk.h"
#include "reduce/define.h"

static bool imports_debug_info(const sm_module *m, const sm_inst *inst)
{
    sm_ext_set set = sm_ext_set_of(m, inst->id);
    return set == SM_SET_NON_SEMANTIC || sm_is_debug_set(set);
}

static bool is_followed_by_markers(const sm_module *m, const sm_inst *inst)
{
    return m->final_markers && inst->self == sm_at(m, SM_FUNCTIONS)->last;
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    const sm_module *m = &s->module;
    return (inst->parent == SM_NAMES && inst->op != SpvOpString) || inst->line || inst->markers ||
           imports_debug_info(m, inst) || is_followed_by_markers(m, inst);
}

/* What one non-semantic instruction gives, only another may use. */
static void remove_set(sm_module *m, sm_inst *import)
{
    sm_for_all(inst, m)
        sm_take_line(m, inst, NULL);
    m->final_markers = 0;
    sm_inst_list doomed = {0};
    sm_list_push(&m->scratch, &doomed, import);
    while (doomed.count) {
        sm_inst *inst = doomed.items[--doomed.count];
        if (sm_is_removed(inst))
            continue;
        sm_for_uses(use, m, inst->id)
            sm_list_push(&m->scratch, &doomed, use.user);
        sm_erase(m, inst);
    }
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    if (inst->parent == SM_NAMES) {
        /* A text that is continued goes with its continuations. */
        while (inst->next && sm_next(m, inst)->op == SpvOpSourceContinued)
            sm_remove(m, sm_next(m, inst));
        sm_remove(m, inst);
    } else if (imports_debug_info(m, inst)) {
        remove_set(m, inst);
    } else {
        sm_take_line(m, inst, NULL);
        if (is_followed_by_markers(m, inst))
            m->final_markers = 0;
    }
}

SM_DEFINE_REDUCTION(remove_debug_info, NULL);
