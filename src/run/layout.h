/* Where the scalars of a block lie in its buffer. */
#ifndef SM_RUN_LAYOUT_H
#define SM_RUN_LAYOUT_H

#include "run/interface.h"

typedef enum {
    SM_NOT_IN_MATRIX,
    SM_ON_DIAGONAL,
    SM_OFF_DIAGONAL,
} sm_matrix_place;

/* A physical pointer counts as an unsigned number of 64 bits. */
typedef struct {
    uint32_t offset;
    sm_scalar scalar;
    uint8_t place; /* an sm_matrix_place */
} sm_field;

typedef struct {
    SM_VECTOR(sm_field) fields; /* depth first, and a matrix by columns however it is stored */
    uint32_t runtime_length;    /* as OpArrayLength gives it */
    uint32_t runtime_stride;    /* 0 if there is no runtime array */
    uint32_t extent;            /* where the fields end, or else where the runtime array starts */
} sm_layout;

/* Lays out a block in a buffer of `size` bytes, with as many elements of a final runtime array as
 * OpArrayLength counts. Fails if the rest does not fit. A zeroed layout may be filled; free its
 * fields after. */
bool sm_lay_out(sm_layout *layout, const sm_module *m, const sm_specializations *specializations,
                sm_id block, uint32_t size, sm_error *error);

/* The same with no elements of a runtime array, in as many bytes as that takes, up to `limit`. */
bool sm_lay_out_fixed_part(sm_layout *layout, const sm_module *m,
                           const sm_specializations *specializations, sm_id block, uint32_t limit,
                           sm_error *error);

#endif
