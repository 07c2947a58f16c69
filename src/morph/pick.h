/* Random sites and values for proposers. Each looks at a bounded number of instructions, and gives
 * NULL or 0 if those hold nothing suitable. A point is an instruction in a reachable block before
 * which another may go. */
#ifndef SM_MORPH_PICK_H
#define SM_MORPH_PICK_H

#include "morph/proposer.h"

static inline sm_inst *sm_pick(sm_proposer *p, sm_site site)
{
    return sm_random_site(&p->sites, p->module, &p->random, site);
}

static inline sm_inst *sm_pick_with(sm_proposer *p, sm_operands opcodes)
{
    return sm_random_site_with(&p->sites, p->module, &p->random, opcodes);
}

#define SM_PICK_OP(p, ...) sm_pick_with(p, SM_OPERANDS(__VA_ARGS__))

/* The id of a type from SM_SITE_TYPE. */
sm_id sm_pick_type(sm_proposer *p);

/* The definition of an id of which this is claimed, and trusted. */
sm_inst *sm_pick_claimed(sm_proposer *p, sm_claim claim);

sm_inst *sm_pick_point(sm_proposer *p);
sm_inst *sm_pick_dead_point(sm_proposer *p);
/* A point at which the value is available. */
sm_inst *sm_pick_point_for(sm_proposer *p, const sm_inst *value);
/* Likewise, but ahead of one of its uses if it can, so that a synonym made there can replace it. */
sm_inst *sm_pick_point_before_use(sm_proposer *p, const sm_inst *value);

/* A use within a block; `user` is NULL if none was found. */
sm_use sm_pick_use(sm_proposer *p, sm_id id);

/* The next instruction on a random path forwards that stays below `top` in the dominator tree. */
sm_inst *sm_step_forward(sm_proposer *p, const sm_inst *inst, const sm_inst *top);

typedef bool sm_filter(sm_module *m, const sm_inst *value, uint32_t argument);

/* A value that is available before `point` and passes the filter, from nearby or from `site`. */
sm_inst *sm_pick_available(sm_proposer *p, const sm_inst *point, sm_site site, sm_filter *filter,
                           uint32_t argument);
/* Never an OpUndef. */
sm_inst *sm_pick_of_type(sm_proposer *p, const sm_inst *point, sm_id type);

#endif
