/* All that a run depends on besides the module and the executor. */
#ifndef SM_RUN_INPUTS_H
#define SM_RUN_INPUTS_H

#include "run/interface.h"

/* The content of one descriptor, or the push constants. Every sampler is nearest and repeating. */
typedef struct {
    uint32_t set, binding, element;
    sm_image_shape image; /* a texel buffer is one row */
    sm_bytes bytes;
    bool blank; /* only its size and shape are given; sm_prepare_launch generates the rest */
} sm_bound;

enum {
    SM_VERTEX_COUNT = 16, /* drawn as points: one instance, both counted from 0 */

    SM_MAX_INVOCATIONS = 1 << 20, /* of a dispatch */
    SM_MAX_IMAGE_SIDE = 1024,
    SM_MAX_BOUND_MIB = 16, /* all buffers and images together */
    SM_MAX_ATTACHMENTS = 8,
};

/* One component of a stage input, as a number that each executor converts to the port's type.
 * Generated numbers fit every type of their class exactly. */
typedef struct {
    uint32_t location, component;
    /* A vertex shader gets one for each vertex. A fragment at (x, y), as FragCoord has them, gets
     * values[0] + values[1] * x / width + values[2] * y / height; if it is flat, values[0]. */
    double values[SM_VERTEX_COUNT];
} sm_stage_input;

/* A zeroed one is empty. A fragment shader covers the target with one front-facing triangle whose
 * depth is 0 and whose w is 1. Colour attachments start as zeros, and the depth as 1. */
typedef struct {
    uint64_t seed;
    uint32_t groups[3];
    uint32_t width, height;
    SpvImageFormat format; /* of attachments for floats; those for integers have 32 bits */
    sm_specializations specializations; /* a constant that is not here keeps its default */
    SM_VECTOR(sm_bound) bound;
    SM_VECTOR(sm_stage_input) stage_inputs;
} sm_inputs;

/* NULL if there is none. */
const sm_bound *sm_find_bound(const sm_inputs *inputs, uint32_t set, uint32_t binding,
                              uint32_t element);
const sm_stage_input *sm_find_stage_input(const sm_inputs *inputs, const sm_port *port);

/* The one that is there, or else a new and empty one. Good until the next is added. */
sm_bound *sm_claim_bound(sm_inputs *inputs, uint32_t set, uint32_t binding, uint32_t element);
/* "binding 0:1", "binding 0:1:2" or "push constants". */
typedef struct {
    char text[48];
} sm_binding_name;
sm_binding_name sm_name_binding(uint32_t set, uint32_t binding, uint32_t element);

void sm_inputs_copy(sm_inputs *to, const sm_inputs *from);
void sm_inputs_free(sm_inputs *inputs);

/* A module with all that it needs to run. It borrows the module and the inputs. */
typedef struct {
    sm_module *module;
    const sm_inputs *inputs;
    sm_interface interface;
} sm_launch;

/* Generates, from their seed, whatever the inputs lack for this module, and checks that what they
 * have fits it and the limits. A zeroed launch may be prepared; free its interface after. */
bool sm_prepare_launch(sm_launch *launch, sm_module *m, const char *entry_point, sm_inputs *inputs,
                       sm_error *error);

/* The first half of that, and enough to create a pipeline: it supplies no buffer or image. */
bool sm_prepare_pipeline(sm_launch *launch, sm_module *m, const char *entry_point,
                         sm_inputs *inputs, sm_error *error);

#endif
