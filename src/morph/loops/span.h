/* Code from one instruction up to another, with whole constructs in between. It is left only at its
 * end, or by leaving the function. */
#ifndef SM_MORPH_LOOPS_SPAN_H
#define SM_MORPH_LOOPS_SPAN_H

#include "morph/blocks.h"
#include "morph/loops/part.h"

enum {
    SM_IDS_OF_SPAN = 2
};

/* The instructions may be NULL, and `end` is the first that is not part of it. Gives the reason why
 * that is no span, or cannot be put in a new construct, or NULL. */
const char *sm_find_span(sm_module *m, sm_inst *first, sm_inst *end, sm_part *span);

/* `before` branches to `first`, and `last` to `after`. */
typedef struct {
    sm_inst *before, *first, *last, *after;
} sm_span_blocks;

/* Gives the span blocks of its own. */
sm_span_blocks sm_cut_out_span(sm_flow_builder *f, sm_inst *first, sm_inst *end);

/* A likely start, or NULL. */
sm_inst *sm_pick_span_start(sm_proposer *p);
/* A likely end for it, up to `most_steps` blocks or constructs on; or NULL. */
sm_inst *sm_pick_span_end(sm_proposer *p, sm_inst *first, uint32_t most_steps);

#endif
