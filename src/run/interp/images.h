/* What the image instructions share: their operands, and how a texel is found. */
#ifndef SM_RUN_INTERP_IMAGES_H
#define SM_RUN_INTERP_IMAGES_H

#include "run/interp/machine.h"
#include "run/number.h"

typedef struct {
    uint32_t opcode, dim;
    uint32_t axes; /* without the layer */
    bool is_arrayed, is_multisampled, is_projective, compares, gathers;
    /* Cells, or 0. `extra` is the reference, the gathered component or the texel to write. */
    uint32_t coordinate, extra, level, offset, sample, together;
    uint32_t coordinate_width, offset_width, extra_count;
    sm_range hints[3]; /* gradients and the least level, which matter only if undefined */
} sm_image_access;

/* A texel's position, and what is least sure of all that chose it. */
typedef struct {
    int64_t at[3];
    sm_cell surety;
} sm_texel_site;

static inline void sm_rest_on(sm_texel_site *s, const sm_cell *source)
{
    if (s->surety.certainty != SM_UNDEFINED)
        sm_depend_on(&s->surety, 1, source);
}

static inline void sm_doubt_unless(sm_texel_site *s, bool is_sure)
{
    if (!is_sure)
        sm_rest_on(s, &(sm_cell){.certainty = SM_UNKNOWN});
}

static inline int64_t sm_integer_at(sm_texel_site *s, const sm_cell *cell, uint32_t width)
{
    sm_rest_on(s, cell);
    return sm_sign_extended(cell->bits, width);
}

static inline int64_t sm_offset_along(sm_texel_site *s, const sm_image_access *a, const sm_cell *r,
                                      uint32_t axis)
{
    if (!a->offset || axis >= a->axes)
        return 0;
    int64_t offset = sm_integer_at(s, r + a->offset + axis, a->offset_width);
    /* The range that every device has. */
    bool is_portable = offset >= -8 && offset <= 7;
    sm_doubt_unless(s, is_portable);
    return is_portable ? offset : 0;
}

static inline uint32_t sm_extent_along(sm_image_shape shape, uint32_t axis)
{
    return axis == 0 ? shape.width : axis == 1 ? shape.height : shape.layers;
}

static inline uint32_t sm_first_cell_of_texel(sm_image_shape shape, const int64_t *at)
{
    int64_t texel = 0;
    for (uint32_t axis = 3; axis--;) {
        int64_t extent = sm_extent_along(shape, axis);
        texel = texel * extent + (at[axis] % extent + extent) % extent;
    }
    return 4 * (uint32_t)texel;
}

static inline sm_object *sm_image_of(const sm_op *op, const sm_cell *r, sm_machine *machine)
{
    sm_cell handle = r[op->operands[0]];
    handle.bits <<= 32;
    return sm_follow_pointer(machine, op, &handle);
}

/* For every kind of sampling and gathering. */
sm_handler sm_run_sample;

#endif
