/* What takes the place of a value that a reduction removes. */
#ifndef SM_REDUCE_STAND_INS_H
#define SM_REDUCE_STAND_INS_H

#include "ir/declarations.h"
#include "ir/decorations.h"
#include "reduce/reduction.h"

/* Once the bound is at its limit, this gives the same id until that is defined. */
sm_id sm_new_id(sm_module *m);

/* An undecorated declaration with this content, which is added if there is none. */
sm_id sm_find_or_declare(sm_module *m, sm_declaration wanted);

/* These take a plain type. */
sm_id sm_scalar_constant(sm_module *m, sm_id type, uint64_t bits);
sm_id sm_zero_of(sm_module *m, sm_id type);
sm_id sm_undef_of(sm_module *m, sm_id type);
/* What was seen of the value, or else zero. */
sm_id sm_constant_for(sm_subject *s, const sm_inst *value);

/* A new variable of the function, or with NULL a global one that no interface lists yet. */
sm_id sm_new_variable(sm_subject *s, sm_id pointer_type, const sm_inst *function);

/* Whether it is a result within a function that a constant could replace. */
bool sm_is_plain_local(sm_module *m, const sm_inst *inst);

/* Such a value may only be stored to a buffer. */
static inline bool sm_has_rounding_mode(const sm_module *m, sm_id value)
{
    return sm_has_decoration(m, value, SpvDecorationFPRoundingMode);
}

/* Whether `point`, in a block, may use the id. */
bool sm_reaches(sm_module *m, sm_id id, const sm_inst *point);

bool sm_takes_any_constant(sm_module *m, sm_use use);

/* The value has the operand's type. An index that would be out of range becomes zero instead. */
void sm_substitute_at(sm_module *m, sm_use use, sm_id value);
/* Names and decorations stay with the old id. */
void sm_substitute(sm_module *m, sm_id old, sm_id value);

#endif
