/* Composites and variables that are made to carry a value. */
#ifndef SM_MORPH_DATA_NEST_H
#define SM_MORPH_DATA_NEST_H

#include "morph/own.h"

enum {
    SM_MOST_LEVELS = 3,
    SM_MOST_PARTS = 4, /* of one level */
    SM_IDS_OF_LEVEL = 3,
    SM_IDS_OF_DECOY = 2,
    SM_IDS_OF_VARIABLE = 2,
};

/* Outermost first. */
typedef struct {
    Sm__NestLevel **levels;
    size_t depth;
} sm_nesting;

#define SM_NESTING_OF(t) ((sm_nesting){(t)->levels, (t)->n_levels})

/* The type at each depth: the whole at 0, and last the one that is carried. */
typedef struct {
    sm_id at[SM_MOST_LEVELS + 1];
} sm_nest_types;

/* A filter: the value is small, and its type may be nested and kept in any variable. */
bool sm_can_be_carried(sm_module *m, const sm_inst *value, uint32_t unused);
/* Why the use is not of such a value or cannot be rerouted, or NULL. */
const char *sm_why_not_carry_operand(sm_state *s, sm_use use);

const char *sm_why_not_nest(sm_module *m, sm_nesting nesting, sm_id carried);
sm_nest_types sm_declare_nest(sm_builder *b, sm_nesting nesting, sm_id carried);
sm_nesting sm_draw_nesting(sm_proposer *p, sm_id carried, uint32_t most_depth, bool has_structs);

/* A constant to put beside the value, which a mix-up would show. */
sm_id sm_declare_decoy(sm_builder *b, sm_id type);

/* Why code at `point` cannot count on a new global variable keeping what it stores, or NULL. */
const char *sm_why_not_keep_in_global(sm_state *s, const sm_inst *point);
/* Likewise for a class that must be Function or Private. */
const char *sm_why_not_keep_in_class(sm_state *s, uint32_t storage_class, const sm_inst *point);
uint32_t sm_draw_storage_class(sm_proposer *p, const sm_inst *point);
/* For the function where the builder is. The initializer may be 0. */
sm_id sm_new_carrier(sm_builder *b, uint32_t storage_class, sm_id type, sm_id initializer);

#endif
