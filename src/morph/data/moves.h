/* Copying parts between composite values and variables of one nested type. */
#ifndef SM_MORPH_DATA_MOVES_H
#define SM_MORPH_DATA_MOVES_H

#include "morph/data/carrier.h"
#include "morph/data/nest.h"

typedef enum {
    SM_FIRST_VALUE,
    SM_SECOND_VALUE,
    SM_LOCAL_VARIABLE,
    SM_OTHER_VARIABLE,
    SM_THE_OPERAND, /* which is only an innermost part */
    SM_A_DECOY,     /* which is only read */
} sm_holder;

/* The bits of a move's style. Each is ignored where it has no meaning. */
typedef enum {
    SM_READ_BY_LEVELS = 1 << 0,  /* a chain of extracts, or of access chains */
    SM_WRITE_BY_LEVELS = 1 << 1, /* likewise */
    SM_LOAD_WHOLE = 1 << 2,      /* and then extract */
    SM_STORE_WHOLE = 1 << 3,     /* after a load and an insert */
    SM_REBUILD = 1 << 4,         /* construct from extracts, in place of inserting or copying */
    SM_COPY_MEMORY = 1 << 5,
    SM_HIDE_INDICES = 1 << 6,
    SM_STYLE_BITS = 7,
} sm_move_style;

typedef struct {
    sm_builder b;
    sm_nesting nesting;
    sm_nest_types types;
    uint32_t storage_class; /* of the other variable */
    bool starts_undefined;
    sm_id zero;                /* that hides indices, or 0 */
    sm_id holders[SM_A_DECOY]; /* all but the operand are made when first needed */
} sm_mover;

static inline bool sm_is_variable_holder(uint32_t holder)
{
    return holder == SM_LOCAL_VARIABLE || holder == SM_OTHER_VARIABLE;
}

/* How many lie at that depth. */
uint32_t sm_part_count(sm_nesting nesting, uint32_t depth);

enum {
    SM_IDS_OF_HOLDERS = 2 + 2 * (SM_IDS_OF_CARRIER + 1)
};

uint32_t sm_ids_of_move(const Sm__PartMove *move);
void sm_emit_move(sm_mover *mover, const Sm__PartMove *move);

#endif
