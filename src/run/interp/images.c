/* Image instructions. Every image has one level, and every sampler takes the nearest texel and
 * repeats, so a level of detail changes nothing. */
#include <math.h>

#include "run/interp/channels.h"
#include "run/interp/decoder.h"
#include "run/number.h"

/* A device may round a coordinate to a sixteenth of a texel. */
#define SUBTEXEL_ERROR (1.0 / 32)
/* For the arithmetic that it does on coordinates. */
#define RELATIVE_ERROR 0x1p-20

typedef struct {
    uint32_t opcode, dim;
    uint32_t axes; /* without the layer */
    bool is_arrayed, is_multisampled, is_projective, compares, gathers;
    /* Cells, or 0. `extra` is the reference, the gathered component or the texel to write. */
    uint32_t coordinate, extra, level, offset, sample, together;
    uint32_t coordinate_width, offset_width, extra_count;
    sm_range hints[3]; /* gradients and the least level, which matter only if undefined */
} image_access;

typedef struct {
    double value, error;
} coordinate;

/* A texel's position, and what is least sure of all that chose it. */
typedef struct {
    int64_t at[3];
    sm_cell surety;
} site;

static void rest_on(site *s, const sm_cell *source)
{
    if (s->surety.certainty != SM_UNDEFINED)
        sm_depend_on(&s->surety, 1, source);
}

static void doubt_unless(site *s, bool is_sure)
{
    if (!is_sure)
        rest_on(s, &(sm_cell){.certainty = SM_UNKNOWN});
}

static int64_t integer_at(site *s, const sm_cell *cell, uint32_t width)
{
    rest_on(s, cell);
    return sm_sign_extended(cell->bits, width);
}

static int64_t offset_along(site *s, const image_access *a, const sm_cell *r, uint32_t axis)
{
    if (!a->offset || axis >= a->axes)
        return 0;
    int64_t offset = integer_at(s, r + a->offset + axis, a->offset_width);
    /* The range that every device has. */
    bool is_portable = offset >= -8 && offset <= 7;
    doubt_unless(s, is_portable);
    return is_portable ? offset : 0;
}

static coordinate float_at(site *s, const sm_cell *cell, uint32_t width)
{
    double value = sm_float_value(cell->bits, width);
    if (cell->certainty != SM_APPROXIMATE)
        rest_on(s, cell);
    doubt_unless(s, isfinite(value));
    return (coordinate){isfinite(value) ? value : 0,
                        cell->certainty == SM_APPROXIMATE ? cell->error : 0};
}

static coordinate divided(site *s, coordinate a, coordinate b)
{
    double least = fabs(b.value) - b.error;
    doubt_unless(s, least > 0x1p-60);
    if (!(least > 0x1p-60))
        return (coordinate){0};
    double value = a.value / b.value;
    return (coordinate){value,
                        (a.error + fabs(value) * b.error) / least + fabs(value) * RELATIVE_ERROR};
}

/* The whole number below `value * scale + shift`, limited to [least, most]. */
static int64_t cell_of(site *s, coordinate c, double scale, double shift, double least, double most)
{
    double value = c.value * scale + shift;
    double error = c.error * scale + fabs(value) * RELATIVE_ERROR + SUBTEXEL_ERROR;
    double low = fmin(fmax(floor(value - error), least), most);
    doubt_unless(s, low == fmin(fmax(floor(value + error), least), most) && error < 1);
    return (int64_t)fmin(fmax(floor(value), least), most);
}

static uint32_t extent_of(sm_image_shape shape, uint32_t axis)
{
    return axis == 0 ? shape.width : axis == 1 ? shape.height : shape.layers;
}

static void locate_on_cube(site *s, const coordinate *c, sm_image_shape shape)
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
        doubt_unless(s, fabs(ratio.value) + ratio.error < 1 - 0x1p-10);
        ratio.value *= source < 0 ? -1 : 1;
        double half = shape.width / 2.0;
        s->at[axis] = cell_of(s, ratio, half, half, 0, shape.width - 1);
    }
    s->at[2] = s->at[2] * 6 + face;
}

static coordinate locate_sample(site *s, const image_access *a, const sm_cell *r,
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
            s->at[i] =
                cell_of(s, c[i], extent_of(shape, i), a->gathers ? -0.5 : 0, -0x1p40, 0x1p40) +
                offset_along(s, a, r, i);
    return reference;
}

static uint32_t texel_offset(sm_image_shape shape, const int64_t *at)
{
    int64_t texel = 0;
    for (uint32_t axis = 3; axis--;) {
        int64_t extent = extent_of(shape, axis);
        texel = texel * extent + (at[axis] % extent + extent) % extent;
    }
    return 4 * (uint32_t)texel;
}

static sm_cell compared(site *s, coordinate reference, const sm_cell *texel)
{
    coordinate depth = float_at(s, texel, 32);
    double error = reference.error + depth.error;
    doubt_unless(s, error == 0 || fabs(reference.value - depth.value) > error);
    return sm_exact(sm_float_bits(reference.value <= depth.value, 32));
}

static sm_object *image_of(const sm_op *op, const sm_cell *r, sm_machine *machine)
{
    sm_cell handle = r[op->operands[0]];
    handle.bits <<= 32;
    return sm_follow_pointer(machine, op, &handle);
}

static const sm_op *sample(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    static const int64_t corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const image_access *a = op->detail;
    const sm_object *image = image_of(op, r, machine);
    if (!image)
        return NULL;
    site s = {0};
    rest_on(&s, r + op->operands[0]);
    rest_on(&s, r + a->together);
    if (r[a->level].certainty == SM_UNDEFINED)
        rest_on(&s, r + a->level);
    for (const sm_range *hint = a->hints; hint < a->hints + SM_COUNT_OF(a->hints); hint++)
        for (uint32_t i = hint->first; i < hint->first + hint->count; i++)
            if (r[i].certainty == SM_UNDEFINED)
                rest_on(&s, r + i);
    coordinate reference = locate_sample(&s, a, r, image->bound->image);
    for (uint32_t i = 0; i < op->count; i++) {
        int64_t at[3] = {s.at[0] + a->gathers * corners[i][0], s.at[1] + a->gathers * corners[i][1],
                         s.at[2]};
        const sm_cell *texel = image->cells + texel_offset(image->bound->image, at);
        r[op->result + i] = a->compares ? compared(&s, reference, texel)
                                        : texel[a->gathers ? r[a->extra].bits % 4 : i];
    }
    sm_depend_on(r + op->result, op->count, &s.surety);
    return op + 1;
}

/* A pointer to the texel at whole coordinates, as an access chain would give it. */
static sm_cell locate_texel(const sm_op *op, const sm_cell *r, const sm_machine *machine,
                            const sm_object *image, const sm_cell *handle)
{
    const image_access *a = op->detail;
    sm_image_shape shape = image->bound->image;
    site s = {0};
    rest_on(&s, handle);
    for (uint32_t i = 0; i < a->axes + a->is_arrayed && i < 3; i++)
        s.at[i < a->axes ? i : 2] =
            (int32_t)integer_at(&s, r + a->coordinate + i, a->coordinate_width) +
            offset_along(&s, a, r, i);
    if (a->dim == SpvDimSubpassData) {
        s.at[0] += machine->lane->x;
        s.at[1] += machine->lane->y;
    }
    bool is_inside = integer_at(&s, r + a->level, 32) == 0;
    is_inside &= (uint64_t)integer_at(&s, r + a->sample, 32) < SM_SAMPLE_COUNT;
    for (uint32_t axis = 0; axis < 3; axis++)
        is_inside &= (uint64_t)s.at[axis] < extent_of(shape, axis);
    if (!is_inside)
        return s.surety.certainty ? s.surety : sm_undefined(op->instruction);
    s.surety.bits = sm_pointer_to((uint32_t)(image - machine->objects), texel_offset(shape, s.at));
    return s.surety;
}

static const sm_op *read_texel(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    sm_object *image = image_of(op, r, machine);
    if (!image)
        return NULL;
    sm_cell pointer = locate_texel(op, r, machine, image, r + op->operands[0]);
    sm_cell *result = r + op->result;
    if (!sm_read_cells(machine, op, image, &pointer, result, op->count))
        return NULL;
    const sm_texel_format *format = sm_texel_format_of(image->bound->image.format);
    for (uint32_t i = 0; image->histories && i < op->count; i++)
        result[i] = sm_read_channel(result + i, format->channel);
    /* A read outside an image only gives an undefined value. */
    sm_depend_on(result, op->count, &pointer);
    return op + 1;
}

static const sm_op *write_texel(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const image_access *a = op->detail;
    sm_object *image = image_of(op, r, machine);
    if (!image)
        return NULL;
    uint32_t channels = sm_texel_format_of(image->bound->image.format)->channels;
    if (a->extra_count < channels)
        return sm_give_up(machine, op->instruction, "a texel has fewer channels than its image");
    sm_cell pointer = locate_texel(op, r, machine, image, r + op->operands[0]);
    if (r[op->operands[0]].certainty)
        sm_doubt_memory(machine, SM_IMAGE_MEMORY);
    return sm_follow_pointer(machine, op, &pointer) &&
                   sm_write_cells(machine, op, image, &pointer, r + a->extra, channels)
               ? op + 1
               : NULL;
}

static const sm_op *point_to_texel(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    sm_object *handles = sm_follow_pointer(machine, op, r + op->operands[0]);
    sm_cell handle;
    if (!handles || !sm_read_cells(machine, op, handles, r + op->operands[0], &handle, 1))
        return NULL;
    if (handle.certainty)
        return sm_give_up(machine, op->instruction, "an inexact value chooses an image");
    r[op->result] = locate_texel(op, r, machine, &machine->objects[handle.bits], &handle);
    return op + 1;
}

static const sm_op *query(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const image_access *a = op->detail;
    const sm_object *image = image_of(op, r, machine);
    if (!image)
        return NULL;
    sm_image_shape shape = image->bound->image;
    site s = {0};
    rest_on(&s, r + op->operands[0]);
    if (integer_at(&s, r + a->level, 32) != 0 && !s.surety.certainty)
        s.surety = sm_undefined(op->instruction);
    doubt_unless(&s, a->opcode != SpvOpImageQueryLod);
    for (uint32_t i = 0; i < op->count; i++) {
        uint32_t size = extent_of(shape, a->is_arrayed && i == op->count - 1 ? 2 : i);
        r[op->result + i] = sm_exact(a->opcode == SpvOpImageQueryLevels    ? 1
                                     : a->opcode == SpvOpImageQuerySamples ? SM_SAMPLE_COUNT
                                     : a->dim == SpvDimCube && i == 2      ? size / 6
                                                                           : size);
    }
    sm_depend_on(r + op->result, op->count, &s.surety);
    return op + 1;
}

static bool decode_operands(sm_program *p, image_access *a, const uint32_t *args, uint32_t count)
{
    uint32_t mask = count ? *args++ : 0;
    for (uint32_t bit = 1; bit <= SpvImageOperandsMinLodMask; bit <<= 1) {
        if (!(mask & bit))
            continue;
        sm_id operand = *args++;
        sm_range cells = sm_cells_of(p, operand);
        if (bit == SpvImageOperandsGradMask) {
            a->hints[0] = cells;
            a->hints[1] = sm_cells_of(p, *args++);
        } else if (bit == SpvImageOperandsMinLodMask) {
            a->hints[2] = cells;
        } else if (bit == SpvImageOperandsConstOffsetMask || bit == SpvImageOperandsOffsetMask) {
            a->offset = cells.first;
            a->offset_width = sm_bit_width(p->m, sm_type_of(p->m, operand));
        } else if (bit == SpvImageOperandsSampleMask) {
            a->sample = cells.first;
        } else if (bit == SpvImageOperandsLodMask || bit == SpvImageOperandsBiasMask) {
            a->level = cells.first;
        }
    }
    return !(mask & (SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask));
}

/* NULL if its texels are not of 32 bits. */
static image_access *describe(sm_program *p, sm_source s)
{
    const sm_module *m = p->m;
    sm_id type = sm_type_of(m, s.args[0]);
    if (s.op == SpvOpImageTexelPointer)
        type = sm_pointee_type(m, type);
    if (sm_op_of(m, type) == SpvOpTypeSampledImage)
        type = sm_arg(m, sm_def(m, type), 0);
    const sm_inst *image = sm_def_as(m, type, SpvOpTypeImage);
    if (!image || sm_bit_width(m, sm_arg(m, image, 0)) != 32)
        return NULL;
    image_access *a = sm_arena_new(&p->arena, image_access, 1);
    a->opcode = s.op;
    a->dim = sm_arg(m, image, 1);
    a->axes = a->dim == SpvDim1D || a->dim == SpvDimBuffer ? 1
              : a->dim == SpvDim3D || a->dim == SpvDimCube ? 3
                                                           : 2;
    a->is_arrayed = sm_arg(m, image, 3);
    a->is_multisampled = sm_arg(m, image, 4);
    return a;
}

static sm_handler *decode_texel_access(sm_program *p, sm_source s, image_access *a)
{
    bool samples =
        s.op >= SpvOpImageSampleImplicitLod && s.op <= SpvOpImageSampleProjDrefExplicitLod;
    /* The eight sampling opcodes count in binary: explicit, comparing, projective. */
    uint32_t form = samples ? s.op - SpvOpImageSampleImplicitLod : 1;
    a->gathers = s.op == SpvOpImageGather || s.op == SpvOpImageDrefGather;
    a->compares = form & 2 || s.op == SpvOpImageDrefGather;
    a->is_projective = form & 4;
    a->coordinate = sm_cells_of(p, s.args[1]).first;
    a->coordinate_width = sm_bit_width(p->m, sm_type_of(p->m, s.args[1]));
    if (s.op == SpvOpImageTexelPointer)
        return a->is_multisampled ? NULL : point_to_texel;

    uint32_t fixed = a->compares || a->gathers || s.op == SpvOpImageWrite ? 3 : 2;
    if (fixed == 3) {
        sm_range extra = sm_cells_of(p, s.args[2]);
        a->extra = extra.first;
        a->extra_count = extra.count;
    }
    if (!decode_operands(p, a, s.args + fixed, s.count - fixed) ||
        (a->gathers && a->dim == SpvDimCube) ||
        (!(form & 1) && p->launch->interface.stage != SpvExecutionModelFragment))
        return NULL;
    if (!(form & 1))
        a->together = sm_emit_quad_check(p, s.inst);
    if (s.op == SpvOpImageWrite)
        return a->is_multisampled ? NULL : write_texel;
    return samples || a->gathers ? sample : read_texel;
}

bool sm_decode_image(sm_program *p, sm_source s)
{
    bool is_query = s.op >= SpvOpImageQuerySizeLod && s.op <= SpvOpImageQuerySamples;
    if (!is_query && s.op != SpvOpImageTexelPointer &&
        (s.op < SpvOpImageSampleImplicitLod || s.op > SpvOpImageWrite))
        return false;
    image_access *a = describe(p, s);
    sm_handler *run = !a ? NULL : is_query ? query : decode_texel_access(p, s, a);
    if (!run)
        return false;
    if (s.op == SpvOpImageQuerySizeLod)
        a->level = sm_cells_of(p, s.args[1]).first;
    sm_op op = sm_op_for(p, s.inst, run, SM_OPERANDS(s.args[0]));
    op.detail = a;
    sm_emit_op(p, op);
    return true;
}
