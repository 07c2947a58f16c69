/* For flatten_conditional_branch: the rewriting, and how it reads an entry. */
#ifndef SM_MORPH_CONTROL_FLATTENING_H
#define SM_MORPH_CONTROL_FLATTENING_H

#include "base/map.h"
#include "morph/control/arms.h"

enum {
    SM_MOST_SELECTOR_LANES = 4
};

/* 0 for anything but a vector type. */
uint32_t sm_vector_lanes(const sm_module *m, sm_id type);

/* A selector is a vector that repeats the condition. Both give 0 if there is none. */
sm_id sm_selector_id(const Sm__FlattenConditionalBranch *t, uint32_t lanes);
sm_id sm_selector_type(const sm_module *m, uint32_t lanes);

/* The first wrapper that the entry lists for the instruction, or NULL. */
sm_map sm_index_wrappers(sm_module *m, const Sm__FlattenConditionalBranch *t);
const Sm__SideEffectWrapperInfo *sm_wrapper_of(const Sm__FlattenConditionalBranch *t,
                                               const sm_map *index, const sm_inst *inst);

void sm_flatten(sm_state *s, const Sm__FlattenConditionalBranch *t, const sm_arms *arms);

#endif
