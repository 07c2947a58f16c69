/* Whether two results agree, as far as the interpreter is sure of them. */
#ifndef SM_RUN_COMPARE_H
#define SM_RUN_COMPARE_H

#include "run/result.h"

/* Of written scalars. */
typedef struct {
    uint32_t exact, approximate, not_judged;
} sm_tally;

sm_tally sm_tally_result(const sm_result *result);

typedef struct {
    uint64_t bits;
    const sm_written *written; /* NULL on a device, and where nothing was written */
} sm_side;

/* It points into the results. */
typedef struct {
    sm_tally tally;      /* of what `expected` wrote, each as the less sure side has it */
    const sm_part *part; /* where they first differ; NULL if they agree */
    bool sizes_differ;   /* then there is nothing more */
    uint32_t offset;
    sm_scalar scalar;
    sm_side expected, actual;
} sm_comparison;

/* `expected` is the interpreter's. `actual` is a device's or the interpreter's, perhaps for another
 * module, from the same inputs. A part that one lacks counts as unchanged. Exact scalars must have
 * the same bits, approximate ones overlapping ranges, and unknown ones are not judged. */
sm_comparison sm_compare_results(const sm_result *expected, const sm_result *actual,
                                 const sm_inputs *inputs);

#endif
