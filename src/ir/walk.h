/* Every instruction of a module, in the order of the binary. Markers are left out. */
#ifndef SM_IR_WALK_H
#define SM_IR_WALK_H

#include "ir/module.h"

/* After an instruction, or after the node of a section. NULL at the end. */
static inline sm_inst *sm_following(const sm_module *m, const sm_inst *inst)
{
    if (inst->first)
        return sm_at(m, inst->first);
    while (inst->self > SM_FUNCTIONS && !inst->next)
        inst = sm_at(m, inst->parent);
    if (inst->self > SM_FUNCTIONS)
        return sm_at(m, inst->next);
    for (sm_handle section = inst->self + 1; section <= SM_FUNCTIONS; section++)
        if (sm_at(m, section)->first)
            return sm_first(m, sm_at(m, section));
    return NULL;
}

#define sm_for_all(inst, m)                                                \
    for (sm_inst *inst = sm_following(m, sm_at(m, SM_CAPABILITIES)); inst; \
         inst = sm_following(m, inst))

#endif
