/* Values and decoded instructions, as the interpreter holds them. */
#ifndef SM_RUN_INTERP_OP_H
#define SM_RUN_INTERP_OP_H

#include "run/interp/interp.h"

/* One scalar. A composite is a run of cells, depth first; a matrix goes by columns.
 *
 * `bits` always holds the likeliest value, zero-extended from its width, even if the cell is not
 * exact. A Boolean is 0 or 1. A bitcast between equal widths is a plain copy, so an integer may be
 * SM_APPROXIMATE, which arithmetic on integers must take for SM_UNKNOWN. */
typedef struct {
    uint64_t bits;
    union {
        float error;      /* if approximate: how far off it may be; 0 for a zero of either sign */
        sm_handle origin; /* if undefined: the instruction that made it so */
    };
    uint8_t certainty; /* an sm_certainty */
    /* What float arithmetic knows of how it came about (bounded.h). Others copy or zero these. */
    uint8_t grain, cancelled;
    bool nonnegative;
} sm_cell;

/* A scalar has one row and one column, a vector one column. A Boolean has a width of 1. */
typedef struct {
    uint8_t width, rows, columns;
} sm_shape;

typedef struct sm_op sm_op;
typedef struct sm_machine sm_machine;

/* Returns the next op, or NULL if the invocation stops or waits. `r` is its cells. */
typedef const sm_op *sm_handler(const sm_op *op, sm_cell *r, sm_machine *machine);

struct sm_op {
    sm_handler *run;
    uint32_t result, operands[4]; /* where they start in `r`; a result overlaps no operand */
    uint32_t count;               /* the cells of the result */
    sm_handle instruction;
    sm_shape shape; /* of the result or, if that is a struct, of its last member */
    sm_shape shapes[4];
    bool relaxed;       /* by RelaxedPrecision, which loosens the steps inside it too */
    const void *detail; /* the handler's own */
};

/* Ends the run with undefined behaviour at `op`, and returns NULL. `culprit` is the operand at
 * fault: if it is neither exact nor undefined, the run cannot be judged instead. */
const sm_op *sm_stop_at_fault(sm_machine *machine, const sm_op *op, sm_fault fault,
                              const char *reason, const sm_cell *culprit);

#endif
