/* Questions about constants, by id. Each is safe on any id. */
#ifndef SM_IR_CONSTANTS_H
#define SM_IR_CONSTANTS_H

#include "ir/module.h"

/* Specialization constants included. */
static inline bool sm_is_any_constant(const sm_module *m, sm_id id)
{
    return sm_is_constant_op(sm_op_of(m, id));
}

/* Has one value whatever is specialized: a literal, a null, or a composite wholly of those. */
bool sm_is_plain_constant(sm_module *m, sm_id id);

/* For plain constants; the two have one shape. A null has only zero bits, and -0.0 does not. */
bool sm_constants_have_same_bits(sm_module *m, sm_id a, sm_id b);
bool sm_constant_is_zero(sm_module *m, sm_id constant);

/* False unless the id is an integer OpConstant of one word. */
bool sm_int_constant_value(const sm_module *m, sm_id id, uint32_t *value);

/* The earliest OpConstant of a one-word type with this value, or 0. */
sm_id sm_int_constant(const sm_module *m, sm_id type, uint32_t value);

/* The words of an OpConstant, low word first, as one number. */
uint64_t sm_constant_bits(const sm_module *m, const sm_inst *constant);

typedef enum {
    SM_FLOAT_ZERO,
    SM_FLOAT_DENORMAL,
    SM_FLOAT_NORMAL,
    SM_FLOAT_NOT_FINITE,
} sm_float_class;

/* For a width of 16, 32 or 64. */
sm_float_class sm_classify_float(uint64_t bits, uint32_t width);

/* Below, equal to or above 0 as `a` is to `b`, both finite numbers of the scalar type `type`. */
int sm_compare_numbers(const sm_module *m, sm_id type, uint64_t a, uint64_t b);

#endif
