/* For flatten_conditional_branch: the two arms of a selection, and what speaks against running one
 * after the other. */
#ifndef SM_MORPH_CONTROL_ARMS_H
#define SM_MORPH_CONTROL_ARMS_H

#include "analysis/effects.h"
#include "morph/kind.h"

/* It lives in the module's scratch arena, and starts zeroed. */
typedef struct {
    sm_inst *header;
    sm_inst *join; /* where the arms meet: the merge block, or a block before it */
    sm_id condition;
    sm_inst_list blocks[2]; /* by the condition's value, in the order in which they run */
    sm_inst_list guarded;   /* the instructions of both that must stay conditional */
} sm_arms;

static inline bool sm_needs_guard(const sm_inst *inst)
{
    return !sm_is_pure_op(inst->op) && inst->op != SpvOpPhi && !sm_is_terminator(inst->op);
}

static inline bool sm_yields_value(const sm_module *m, const sm_inst *inst)
{
    return inst->id && sm_op_of(m, inst->type) != SpvOpTypeVoid;
}

/* If not, the header has one target twice, and the phis there stay phis. */
static inline bool sm_arms_differ(const sm_arms *arms)
{
    return arms->blocks[false].count || arms->blocks[true].count;
}

/* NULL, or why spirv-fuzz refuses the selection. The header may be NULL. */
const char *sm_find_arms(sm_state *s, sm_inst *header, sm_arms *arms);

/* Why flattening is unsound whatever the ids and placeholders, or NULL. */
const char *sm_why_not_flatten(sm_state *s, const sm_arms *arms);

#endif
