/* Samples and gathers. Every image has one level, and every sampler takes the nearest texel and
 * repeats, so a level of detail changes nothing. */
#include <math.h>

#include "run/interp/images.h"

/* A device may round a coordinate to a sixteenth of a texel. */
#define SUBTEXEL_ERROR (1.0 / 32)
/* For the arithmetic that it does on coordinates. */
#define RELATIVE_ERROR 0x1p-20

typedef struct {
    double value, error;
} coordinate;

static coordinate float_at(sm_texel_site *s, const sm_cell *cell, uint32_t width)
{
    double value = sm_float_value(cell->bits, width);
    if (cell->certainty != SM_APPROXIMATE)
        sm_rest_on(s, cell);
    sm_doubt_unless(s, isfinite(value));
    return (coordinate){isfinite(value) ? value : 0,
                        cell->certainty == SM_APPROXIMATE ? cell->error : 0};
}

static coordinate divided(sm_texel_site *s, coordinate a, coordinate b)
{
    double least = fabs(b.value) - b.error;
    sm_doubt_unless(s, least > 0x1p-60);
    if (!(least > 0x1p-60))
        return (coordinate){0};
    double value = a.value / b.value;
    return (coordinate){value,
                        (a.error + fabs(value) * b.error) / least + fabs(value) * RELATIVE_ERROR};
}

/* The whole number below `value * scale + shift`, limited to [least, most]. */
static int64_t cell_of(sm_texel_site *s, coordinate c, double scale, double shift, double least,
                       double most)
{
    double value = c.value * scale + shift;
    double error = c.error * scale + fabs(value) * RELATIVE_ERROR + SUBTEXEL_ERROR;
    double low = fmin(fmax(floor(value - error), least), most);
    sm_doubt_unless(s, low == fmin(fmax(floor(value + error), least), most) && error < 1);
    return (int64_t)fmin(fmax(floor(value), least), most);
}

static void locate_on_cube(sm_texel_site *s, const coordinate *c, sm_image_shape shape)
{
    /* For each face: the axes of s and t, from 1, with their signs. */
    static const int faces[6][2] = {{-3, -2}, {3, -2}, {1, 3}, {1, -3}, {1, -2}, {-1, -2}};
    uint32_t major = fabs(c[0].value) > fabs(c[1].value) ? 0 : 1;
    major = fabs(c[major].value) > fabs(c[2].value) ? major : 2;
    uint32_t face = 2 * major + (c[major].value < 0);
    for (uint32_t axis = 0; axis < 2; axis++) {
        int source = faces[face][axis];
        coordinate ratio =
            divided(s, c[abs(source) - 1], (coordinate){fabs(c[major].value), c[major].error});
        sm_doubt_unless(s, fabs(ratio.value) + ratio.error < 1 - 0x1p-10);
        ratio.value *= source < 0 ? -1 : 1;
        double half = shape.width / 2.0;
        s->at[axis] = cell_of(s, ratio, half, half, 0, shape.width - 1);
    }
    s->at[2] = s->at[2] * 6 + face;
}

static coordinate locate_sample(sm_texel_site *s, const sm_image_access *a, const sm_cell *r,
                                sm_image_shape shape)
{
    coordinate c[4] = {{0}}, reference = {0};
    for (uint32_t i = 0; i < a->axes + (a->is_arrayed || a->is_projective); i++)
        c[i] = float_at(s, r + a->coordinate + i, a->coordinate_width);
    if (a->compares)
        reference = float_at(s, r + a->extra, 32);
    for (uint32_t i = 0; a->is_projective && i < a->axes; i++)
        c[i] = divided(s, c[i], c[a->axes]);
    if (a->is_projective)
        reference = divided(s, reference, c[a->axes]);
    uint32_t layers = a->dim == SpvDimCube ? shape.layers / 6 : shape.layers;
    if (a->is_arrayed)
        s->at[2] = cell_of(s, c[a->axes], 1, 0.5, 0, layers - 1);
    if (a->dim == SpvDimCube)
        locate_on_cube(s, c, shape);
    else
        for (uint32_t i = 0; i < a->axes; i++)
            s->at[i] = cell_of(s, c[i], sm_extent_along(shape, i), a->gathers ? -0.5 : 0, -0x1p40,
                               0x1p40) +
                       sm_offset_along(s, a, r, i);
    return reference;
}

static sm_cell compared(sm_texel_site *s, coordinate reference, const sm_cell *texel)
{
    coordinate depth = float_at(s, texel, 32);
    double error = reference.error + depth.error;
    sm_doubt_unless(s, error == 0 || fabs(reference.value - depth.value) > error);
    return sm_exact(sm_float_bits(reference.value <= depth.value, 32));
}

const sm_op *sm_run_sample(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    static const int64_t corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const sm_image_access *a = op->detail;
    const sm_object *image = sm_image_of(op, r, machine);
    if (!image)
        return NULL;
    sm_texel_site s = {0};
    sm_rest_on(&s, r + op->operands[0]);
    sm_rest_on(&s, r + a->together);
    if (r[a->level].certainty == SM_UNDEFINED)
        sm_rest_on(&s, r + a->level);
    for (const sm_range *hint = a->hints; hint < a->hints + SM_COUNT_OF(a->hints); hint++)
        for (uint32_t i = hint->first; i < hint->first + hint->count; i++)
            if (r[i].certainty == SM_UNDEFINED)
                sm_rest_on(&s, r + i);
    coordinate reference = locate_sample(&s, a, r, image->bound->image);
    for (uint32_t i = 0; i < op->count; i++) {
        int64_t at[3] = {s.at[0] + a->gathers * corners[i][0], s.at[1] + a->gathers * corners[i][1],
                         s.at[2]};
        const sm_cell *texel = image->cells + sm_first_cell_of_texel(image->bound->image, at);
        r[op->result + i] = a->compares ? compared(&s, reference, texel)
                                        : texel[a->gathers ? r[a->extra].bits % 4 : i];
    }
    sm_depend_on(r + op->result, op->count, &s.surety);
    return op + 1;
}
