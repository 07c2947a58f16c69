/* The formats of vertex attributes, and the layout of vertex buffers. */
#ifndef SM_PIPELINE_VERTEX_FORMAT_H
#define SM_PIPELINE_VERTEX_FORMAT_H

#include <jansson.h>

#include "base/error.h"
#include "base/list.h"
#include "run/image.h"

enum {
    SM_VERTEX_FORMAT_COUNT = 30,
    SM_MAX_VERTEX_BUFFERS = 256,
    SM_MAX_ATTRIBUTES = 4096, /* of one buffer */
};

typedef struct {
    sm_scalar scalar;
    uint32_t components;
} sm_vertex_format;

extern const sm_vertex_format sm_vertex_formats[SM_VERTEX_FORMAT_COUNT];
/* Both end with NULL. The steps are in the order of `per_instance`. */
extern const char *const sm_vertex_format_names[], *const sm_vertex_step_names[];

static inline uint32_t sm_size_of_format(sm_vertex_format format)
{
    return format.components * format.scalar.width / 8u;
}

typedef struct {
    uint32_t format, offset, location;
} sm_attribute;

typedef struct {
    uint32_t stride, per_instance;
    SM_LIST(sm_attribute) attributes;
} sm_vertex_buffer;

bool sm_vertex_buffer_from_json(json_t *json, sm_vertex_buffer *buffer, sm_arena *arena,
                                sm_error *error);
json_t *sm_vertex_buffer_to_json(const sm_vertex_buffer *buffer);

#endif
