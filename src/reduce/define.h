/* What the file of one reduction includes. It defines static `fits` and `apply`, and ends with
 * SM_DEFINE_REDUCTION. */
#ifndef SM_REDUCE_DEFINE_H
#define SM_REDUCE_DEFINE_H

#include "analysis/flow.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "reduce/cut.h"
#include "reduce/stand_ins.h"

/* `counter` is NULL where there is only one way. */
#define SM_DEFINE_REDUCTION(name, counter) \
    const sm_reduction_behaviour sm_##name##_reduction = {counter, fits, apply, NULL}

/* The usual counters. */
static inline uint32_t sm_two_ways(const sm_inst *inst)
{
    (void)inst;
    return 2;
}

static inline uint32_t sm_way_per_operand(const sm_inst *inst)
{
    return inst->arg_count;
}

#endif
