/* The two halves of the robustness transform. */
#ifndef SM_PIPELINE_ROBUSTNESS_H
#define SM_PIPELINE_ROBUSTNESS_H

#include "pipeline/transform.h"

/* Does nothing unless the instruction reaches a texel by whole coordinates. */
bool sm_clamp_texel_access(sm_transforming *t, sm_inst *inst);

void sm_copy_non_uniform(sm_module *m, sm_id from, sm_id to);
/* Only the pointer that is followed need be NonUniform, so a query takes that from `pointer` and
 * all that comes of it. */
void sm_share_non_uniform(sm_module *m, sm_id pointer, sm_id queried);

#endif
