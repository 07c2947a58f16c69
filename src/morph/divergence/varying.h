/* Numbers that differ between invocations, and what is computed from them. */
#ifndef SM_MORPH_DIVERGENCE_VARYING_H
#define SM_MORPH_DIVERGENCE_VARYING_H

#include "morph/own.h"

enum {
    /* The most that each of the functions below takes. */
    SM_IDS_OF_VARYING = 12,
    SM_IDS_OF_ZERO = 14,
    SM_IDS_OF_HIDDEN_ZERO = SM_IDS_OF_VARYING + SM_IDS_OF_ZERO,
    SM_IDS_OF_CERTAINTY = 20,
    SM_IDS_OF_CHOICE = 8,

    SM_MOST_CHOICES = 8,
};

/* Why it cannot be had, surely defined, before `point`; or NULL. The message may be NULL. */
const char *sm_why_not_vary(sm_state *s, const Sm__Varying *varying, const sm_inst *point);
/* Why invocations cannot part before `point`, by that number, and meet again there; or NULL. */
const char *sm_why_not_diverge(sm_state *s, const Sm__Varying *varying, const sm_inst *point);
/* Draws one for that place; NULL if there is none. */
Sm__Varying *sm_draw_varying(sm_proposer *p, const sm_inst *point);

/* As an unsigned word. */
sm_id sm_emit_varying(sm_builder *b, const Sm__Varying *varying);
/* An unsigned word that is always 0: the constant, if `varying` is NULL. */
sm_id sm_emit_hidden_zero(sm_state *s, sm_builder *b, const Sm__Varying *varying);

/* Each of these takes the varying word, and goes by the message's `form` and `salt`. */

/* A word that is always 0. */
sm_id sm_emit_zero(sm_state *s, sm_builder *b, const Sm__Varying *varying, sm_id word);
/* A Boolean that always has `value`. */
sm_id sm_emit_certainty(sm_state *s, sm_builder *b, const Sm__Varying *varying, sm_id word,
                        bool value);
/* A word below `count`, from 2 to the most, that really differs between invocations. */
sm_id sm_emit_choice(sm_builder *b, const Sm__Varying *varying, sm_id word, uint32_t count);
/* Likewise a Boolean. */
sm_id sm_emit_toss(sm_builder *b, const Sm__Varying *varying, sm_id word);

enum {
    SM_IDS_OF_SELECT = 3
};

/* Filters. */
bool sm_is_scalar_or_vector(sm_module *m, const sm_inst *value, uint32_t unused);
bool sm_is_word(sm_module *m, const sm_inst *value, uint32_t unused);

#endif
