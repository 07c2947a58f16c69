/* Composites that are made to carry a value. */
#ifndef SM_MORPH_DATA_NEST_H
#define SM_MORPH_DATA_NEST_H

#include "morph/own.h"

enum {
    SM_MOST_LEVELS = 3,
    SM_MOST_PARTS = 4, /* of one level */
    SM_IDS_OF_LEVEL = 3,
    SM_IDS_OF_DECOY = 2,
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

const char *sm_why_not_nest(sm_module *m, sm_nesting nesting, sm_id carried);
sm_nest_types sm_declare_nest(sm_builder *b, sm_nesting nesting, sm_id carried);
sm_nesting sm_draw_nesting(sm_proposer *p, sm_id carried, uint32_t most_depth, bool has_structs);

/* A constant to put beside the value, which a mix-up would show. */
sm_id sm_declare_decoy(sm_builder *b, sm_id type);

#endif
