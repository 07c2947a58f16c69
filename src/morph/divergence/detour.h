/* What the kinds share that put really divergent control flow before an instruction. */
#ifndef SM_MORPH_DIVERGENCE_DETOUR_H
#define SM_MORPH_DIVERGENCE_DETOUR_H

#include "morph/divergence/varying.h"

/* Why invocations cannot part before `point`, by that number, and meet again there; or NULL. */
const char *sm_why_not_diverge(sm_state *s, const Sm__Varying *varying, const sm_inst *point);

/* A new block before `next`, in which the builder goes on. */
sm_inst *sm_start_block(sm_builder *b, const sm_inst *next);

typedef struct {
    sm_inst *header, *arms[2], *merge; /* the true arm first; one may be NULL */
} sm_diamond;

/* A selection before `point`, with empty arms. It takes three ids. */
sm_diamond sm_add_diamond(sm_state *s, sm_builder *b, sm_inst *point, sm_id condition,
                          bool has_else);

#endif
