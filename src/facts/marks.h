/* Marks on single uses of ids.
 *
 * A marked use must keep its value, even if the id there is irrelevant, and must stay plainly the
 * same in all invocations: it is a guard, a limit or a clamp that an earlier entry relies on. Only
 * an equal constant, uniform load or comparison of constants may take its place, and whatever
 * feeds that is marked in turn. */
#ifndef SM_FACTS_MARKS_H
#define SM_FACTS_MARKS_H

#include "ir/module.h"

static inline bool sm_is_marked(const sm_module *m, const sm_inst *user, uint32_t index)
{
    return m->slots.items[user->args + index].marked;
}

static inline void sm_mark_use(sm_module *m, const sm_inst *user, uint32_t index)
{
    m->slots.items[user->args + index].marked = true;
}

/* For an instruction that now computes a marked use's value. */
static inline void sm_mark_operands(sm_module *m, const sm_inst *inst)
{
    for (uint32_t i = 0; i < inst->arg_count; i++)
        sm_mark_use(m, inst, i);
}

#endif
