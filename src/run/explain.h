/* Results, differences and the interpreter's conclusions, in words. Each appends to `text`. */
#ifndef SM_RUN_EXPLAIN_H
#define SM_RUN_EXPLAIN_H

#include "base/text.h"
#include "run/compare.h"
#include "run/interp/interp.h"

/* "buffer 0:1", "colour 0", "depth", "image 0:2:1", "built-in Position" or "output 3". */
void sm_name_part(const sm_part *part, sm_text *text);

/* Whole lines, for results that differ. `actual` is the launch of the second result if that is the
 * interpreter's, and otherwise NULL. */
void sm_explain_difference(const sm_comparison *comparison, const sm_launch *expected,
                           const sm_launch *actual, sm_text *text);

/* Whole lines, for a run that did not finish. */
void sm_explain_interpretation(const sm_interpretation *interpretation, const sm_launch *launch,
                               sm_text *text);

#endif
