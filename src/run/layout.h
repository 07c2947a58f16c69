/* Where the scalars of a block lie in its buffer. */
#ifndef SM_RUN_LAYOUT_H
#define SM_RUN_LAYOUT_H

#include "run/interface.h"

/* A physical pointer counts as an unsigned number of 64 bits. */
typedef struct {
    uint32_t offset;
    sm_scalar scalar;
} sm_field;

typedef struct {
    SM_VECTOR(sm_field) fields; /* depth first, and a matrix by columns however it is stored */
    uint32_t runtime_length;    /* as OpArrayLength gives it */
} sm_layout;

/* Lays out a block in a buffer of `size` bytes, with as many elements of a final runtime array as
 * OpArrayLength counts. Fails if the rest does not fit. */
bool sm_lay_out(sm_layout *layout, const sm_module *m, const sm_specializations *specializations,
                sm_id block, uint32_t size, sm_error *error);

#endif
