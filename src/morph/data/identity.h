/* The kinds that put an operand through one formula of a table. */
#ifndef SM_MORPH_DATA_IDENTITY_H
#define SM_MORPH_DATA_IDENTITY_H

#include "morph/data/formula.h"

/* Each row gives `x`, whatever that and the constants are. */
typedef struct {
    sm_formulas table;
    SpvOp component; /* of x: OpTypeInt or OpTypeBool */
} sm_identities;

extern const sm_identities sm_arithmetic_identities, sm_bit_identities, sm_order_identities,
    sm_boolean_identities;

/* Each row of these gives x < y, unsigned or signed, or x == y. */
extern const sm_formulas sm_unsigned_less_forms, sm_signed_less_forms, sm_equal_forms;

/* The fields that all these kinds' messages have. */
typedef struct {
    Sm__IdUseDescriptor *use;
    Sm__Formula *formula;
    Sm__IdRange *fresh_ids;
} sm_identity;

#define SM_IDENTITY_OF(t) ((sm_identity){(t)->use, (t)->formula, (t)->fresh_ids})

sm_verdict sm_check_identity(sm_state *s, const sm_identities *family, sm_identity t);
void sm_apply_identity(sm_state *s, const sm_identities *family, sm_identity t);
/* `use` is NULL if no operand was found. */
sm_identity sm_draw_identity(sm_proposer *p, const sm_identities *family);

#endif
