/* Plausible values from a seed. Each depends on where the host puts it, never on ids, names or the
 * order of declarations, so a variant gets the inputs of its original. */
#ifndef SM_RUN_GENERATE_H
#define SM_RUN_GENERATE_H

#include "run/inputs.h"
#include "run/layout.h"

/* Adds a value for each constant that has none and sizes nothing. Seed 0 adds none. */
void sm_generate_specializations(sm_inputs *inputs, const sm_module *m);
sm_stage_input sm_generate_stage_input(uint64_t seed, SpvExecutionModel stage, const sm_port *port);

/* These two fill a bound that has its size. */
void sm_generate_fields(uint64_t seed, const sm_layout *layout, bool is_storage, sm_bound *bound);
void sm_generate_texels(uint64_t seed, sm_bound *bound);

sm_image_shape sm_default_image(const sm_launch *launch, const sm_resource *resource);
/* `layout` is that of the block's fixed part. */
uint64_t sm_default_buffer_size(const sm_launch *launch, const sm_resource *resource,
                                const sm_layout *layout);

#endif
