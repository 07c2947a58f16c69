/* What a run leaves behind, and how sure the interpreter is of it. */
#ifndef SM_RUN_RESULT_H
#define SM_RUN_RESULT_H

#include "run/inputs.h"

/* From the most sure to the least. */
typedef enum {
    SM_EXACT,
    SM_APPROXIMATE, /* Vulkan lets it vary, within bounds */
    SM_UNKNOWN,     /* it has a value, but devices may differ on which */
    SM_UNDEFINED,
} sm_certainty;

/* A scalar that the shader wrote, or may have. */
typedef struct {
    uint32_t offset;
    sm_scalar scalar;
    uint8_t certainty;   /* short of SM_UNDEFINED */
    sm_handle store;     /* the instruction that wrote it last, or 0 */
    uint32_t invocation; /* see sm_describe_invocation */
    double low, high;    /* if it is approximate; a normalized channel counts as its integer */
} sm_written;

/* In the order of a result. */
typedef enum {
    SM_PART_BUFFER,
    SM_PART_COLOUR, /* four channels; those that the shader has no output for stay 0 */
    SM_PART_DEPTH,  /* if the entry point lists FragDepth; r32f, clamped to [0, 1] */
    SM_PART_IMAGE,  /* a storage image or storage texel buffer */
    SM_PART_VERTEX_BUILT_IN,
    SM_PART_VERTEX_OUTPUT,
} sm_part_kind;

typedef struct {
    sm_part_kind kind;
    uint32_t set, binding, element; /* of a buffer or image */
    uint32_t location;              /* of the others; the SpvBuiltIn of a built-in */
    sm_image_shape image;
    /* The bytes for each texel or vertex. A vertex has 16 at a location, and 4 for each scalar of
     * a built-in; a port is at 4 * component, and a narrow one is padded with zeros. */
    uint32_t stride;
    sm_bytes bytes;
    SM_VECTOR(sm_written) written; /* the interpreter's; all other bytes are exact */
} sm_part;

/* A zeroed one may be started or freed. */
typedef SM_VECTOR(sm_part) sm_result;

/* Makes the parts that the launch has, each as it is before the shader runs. */
void sm_start_result(sm_result *result, const sm_launch *launch);
void sm_result_free(sm_result *result);
/* Gives an attachment or a vertex output the `size` bytes that it starts with. */
void sm_clear_part(sm_part *part, size_t size);

/* Below, equal to or above 0 as `a` comes before, in the place of or after `b` in a result. */
int sm_order_parts(const sm_part *a, const sm_part *b);
void sm_sort_parts(sm_result *result);

/* NULL if there is none. */
sm_part *sm_part_for_resource(const sm_result *result, const sm_resource *resource,
                              uint32_t element);
sm_part *sm_part_for_port(const sm_result *result, const sm_port *output);

/* For each byte, the least sure scalar that covers it, or NULL. Free it after. */
const sm_written **sm_index_written(const sm_part *part);

/* An invocation's number is a vertex's index, a pixel's y * width + x, or a workgroup's index (x
 * fastest) times the workgroup's size plus LocalInvocationIndex. */
const char *sm_describe_invocation(sm_arena *arena, const sm_launch *launch, uint32_t invocation);

#endif
