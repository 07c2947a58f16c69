/* Arbitrary expressions, as chains of formulas. They need be no identities: an entry cancels one
 * against the same value found in another way, so any wrong fold of it shows. */
#ifndef SM_MORPH_DATA_EXPRESSION_H
#define SM_MORPH_DATA_EXPRESSION_H

#include "morph/data/formula.h"

enum {
    SM_IDS_OF_CANCELLING = 4
};

/* In these `x` is the last step's result and `y` the start. All are defined for all words. */
extern const sm_formulas sm_expression_steps;

typedef struct {
    Sm__Formula **steps;
    size_t count;
} sm_expression;

#define SM_EXPRESSION_OF(t) ((sm_expression){(t)->steps, (t)->n_steps})

const char *sm_why_not_expression(sm_expression expression);
/* All below are for those that pass. */
bool sm_expression_can_specialize(sm_expression expression);
uint32_t sm_ids_of_expression(sm_expression expression, uint32_t lanes);
sm_lanes sm_evaluate_expression(sm_expression expression, sm_lanes start);
sm_id sm_write_expression(sm_formula_writer *w, sm_expression expression, sm_id start);
sm_expression sm_draw_expression(sm_proposer *p, uint32_t lanes, bool must_specialize);

/* The words, repeated as needed; zeros if there are none. */
sm_lanes sm_lanes_of(sm_operands words);
uint32_t *sm_draw_start(sm_proposer *p, uint32_t lanes);

/* The value, in each lane where `left` and `right` are equal words. */
sm_id sm_write_cancelling(sm_formula_writer *w, sm_id value, sm_id left, sm_id right);

#endif
