/* A bounded part of a function that a kind copies or wraps, and the values that leave it. */
#ifndef SM_MORPH_LOOPS_PART_H
#define SM_MORPH_LOOPS_PART_H

#include "ir/inst_set.h"
#include "morph/divergence/varying.h"

/* It lives in the module's scratch arena. */
typedef struct {
    sm_inst_list blocks; /* those that it holds whole, unreachable ones included */
    sm_inst_list insts;  /* without labels */
    sm_inst_set members; /* both */
} sm_part;

static inline sm_part sm_empty_part(sm_module *m)
{
    return (sm_part){.members = sm_empty_set(m)};
}

static inline bool sm_part_holds(const sm_part *part, const sm_inst *inst)
{
    return sm_set_holds(&part->members, inst);
}

/* The next three give the reason against, or NULL. */

/* Adds `first` and what follows it in its block, up to `end`, which may be NULL. */
const char *sm_gather_insts(sm_module *m, sm_part *part, sm_inst *first, const sm_inst *end);
/* Adds the blocks, and all that they branch to or declare, short of the labels in `stops`. */
const char *sm_gather_blocks(sm_module *m, sm_part *part, sm_inst_list starts, sm_operands stops);
/* One way out of a selection or switch, which must share no block with another. */
const char *sm_gather_arm(sm_module *m, sm_part *arm, const sm_inst *header, sm_inst *start);

/* Whether all branches and merge instructions that name the block are the part's, or `also`. */
bool sm_is_named_only_from(const sm_module *m, const sm_inst *block, const sm_part *part,
                           const sm_inst *also);

/* Whether a block of the part returns, kills or is declared unreachable. */
bool sm_part_has_dead_end(const sm_part *part);

/* Why the constructs around the part, which starts in `block`, must stay as they are; or NULL. */
const char *sm_why_not_restructure(sm_module *m, const sm_part *part, const sm_inst *block);
/* Why new branches around the part cannot go by `varying`, which may be NULL; or NULL. */
const char *sm_why_not_steer(sm_state *s, const sm_part *part, const Sm__Varying *varying,
                             const sm_inst *point);
/* One that they can go by, or often NULL. */
Sm__Varying *sm_draw_steering(sm_proposer *p, const sm_part *part, const sm_inst *point);

/* The results that are needed outside the part. */
sm_inst_list sm_part_outputs(sm_module *m, const sm_part *part);
/* Why phis cannot stand for them from `block` on, or NULL. */
const char *sm_why_not_carry(sm_module *m, sm_inst_list values, const sm_inst *block);
/* Only while the part's control flow is as it was found. */
void sm_replace_outside(sm_module *m, const sm_part *part, sm_id old, sm_id replacement);

#endif
