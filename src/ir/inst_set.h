/* A set of instructions, as a bit for each handle. It lives in the module's scratch arena. */
#ifndef SM_IR_INST_SET_H
#define SM_IR_INST_SET_H

#include <assert.h>

#include "ir/module.h"

typedef struct {
    uint8_t *bits;
    sm_handle end;
} sm_inst_set;

/* Only instructions that exist now can be added. */
static inline sm_inst_set sm_empty_set(sm_module *m)
{
    return (sm_inst_set){sm_arena_new(&m->scratch, uint8_t, m->inst_count / 8 + 1), m->inst_count};
}

static inline bool sm_set_holds(const sm_inst_set *set, const sm_inst *inst)
{
    return inst->self < set->end && set->bits[inst->self / 8] >> inst->self % 8 & 1;
}

/* False if it was there already. */
static inline bool sm_set_add(sm_inst_set *set, const sm_inst *inst)
{
    assert(inst->self < set->end);
    bool is_new = !sm_set_holds(set, inst);
    set->bits[inst->self / 8] |= (uint8_t)(1 << inst->self % 8);
    return is_new;
}

#endif
