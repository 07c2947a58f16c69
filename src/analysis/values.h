/* What can be told about a value, or an operand, from the instructions near it. */
#ifndef SM_ANALYSIS_VALUES_H
#define SM_ANALYSIS_VALUES_H

#include "ir/module.h"

/* True only if no part of the value can be undefined. It looks a few instructions deep. */
bool sm_is_surely_defined(sm_module *m, sm_id value);

/* An OpUndef, or a constant that holds one: each use may see a different value. */
bool sm_is_undef(sm_module *m, sm_id value);

/* The most that a 32-bit integer can be, read as unsigned: known for constants and clamps. */
bool sm_upper_bound(sm_module *m, sm_id value, uint32_t *most);

/* The type that operand `index` of an access chain selects from, or 0 for its base. */
sm_id sm_indexed_type(const sm_module *m, const sm_inst *chain, uint32_t index);

/* Whether `value` would be a constant index that is out of range, in that operand or in some use of
 * `old`. That can be invalid even in code that never runs. */
bool sm_is_bad_index_at(const sm_module *m, sm_id value, sm_use use);
bool sm_is_bad_index_for(const sm_module *m, sm_id value, sm_id old);
bool sm_is_index_out_of_range(const sm_module *m, uint64_t number, sm_use use);

static inline bool sm_is_atomic_op(uint32_t op)
{
    return op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor;
}

/* Why the operand cannot be swapped for an equal value that is computed at run time, or NULL. */
const char *sm_why_operand_is_fixed(sm_module *m, const sm_inst *user, uint32_t index);

#endif
