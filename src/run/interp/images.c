/* Decodes the image instructions, and runs those that need no sampler. */
#include "run/interp/images.h"

#include "run/interp/channels.h"
#include "run/interp/decoder.h"

/* A pointer to the texel at whole coordinates, as an access chain would give it. */
static sm_cell locate_texel(const sm_op *op, const sm_cell *r, const sm_machine *machine,
                            const sm_object *image, const sm_cell *handle)
{
    const sm_image_access *a = op->detail;
    sm_image_shape shape = image->bound->image;
    sm_texel_site s = {0};
    sm_rest_on(&s, handle);
    for (uint32_t i = 0; i < a->axes + a->is_arrayed && i < 3; i++)
        s.at[i < a->axes ? i : 2] =
            (int32_t)sm_integer_at(&s, r + a->coordinate + i, a->coordinate_width) +
            sm_offset_along(&s, a, r, i);
    if (a->dim == SpvDimSubpassData) {
        s.at[0] += machine->lane->x;
        s.at[1] += machine->lane->y;
    }
    bool is_inside = sm_integer_at(&s, r + a->level, 32) == 0;
    is_inside &= (uint64_t)sm_integer_at(&s, r + a->sample, 32) < SM_SAMPLE_COUNT;
    for (uint32_t axis = 0; axis < 3; axis++)
        is_inside &= (uint64_t)s.at[axis] < sm_extent_along(shape, axis);
    if (!is_inside)
        return s.surety.certainty ? s.surety : sm_undefined(op->instruction);
    s.surety.bits =
        sm_pointer_to((uint32_t)(image - machine->objects), sm_first_cell_of_texel(shape, s.at));
    return s.surety;
}

static const sm_op *read_texel(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    sm_object *image = sm_image_of(op, r, machine);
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
    const sm_image_access *a = op->detail;
    sm_object *image = sm_image_of(op, r, machine);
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
    const sm_image_access *a = op->detail;
    const sm_object *image = sm_image_of(op, r, machine);
    if (!image)
        return NULL;
    sm_image_shape shape = image->bound->image;
    sm_texel_site s = {0};
    sm_rest_on(&s, r + op->operands[0]);
    if (sm_integer_at(&s, r + a->level, 32) != 0 && !s.surety.certainty)
        s.surety = sm_undefined(op->instruction);
    sm_doubt_unless(&s, a->opcode != SpvOpImageQueryLod);
    for (uint32_t i = 0; i < op->count; i++) {
        uint32_t size = sm_extent_along(shape, a->is_arrayed && i == op->count - 1 ? 2 : i);
        r[op->result + i] = sm_exact(a->opcode == SpvOpImageQueryLevels    ? 1
                                     : a->opcode == SpvOpImageQuerySamples ? SM_SAMPLE_COUNT
                                     : a->dim == SpvDimCube && i == 2      ? size / 6
                                                                           : size);
    }
    sm_depend_on(r + op->result, op->count, &s.surety);
    return op + 1;
}

static bool decode_operands(sm_program *p, sm_image_access *a, const uint32_t *args, uint32_t count)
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
static sm_image_access *describe(sm_program *p, sm_source s)
{
    const sm_module *m = p->m;
    sm_id type = sm_type_of(m, s.args[0]);
    if (s.op == SpvOpImageTexelPointer)
        type = sm_pointee_type(m, type);
    if (sm_op_of(m, type) == SpvOpTypeSampledImage)
        type = sm_arg(m, sm_def(m, type), 0);
    const sm_inst *image = sm_def_as(m, type, SpvOpTypeImage);
    if (!image || sm_bit_width(m, sm_arg(m, image, SM_IMAGE_SAMPLED_TYPE)) != 32)
        return NULL;
    sm_image_access *a = sm_arena_new(&p->arena, sm_image_access, 1);
    a->opcode = s.op;
    a->dim = sm_arg(m, image, SM_IMAGE_DIMENSIONS);
    a->axes = a->dim == SpvDim1D || a->dim == SpvDimBuffer ? 1
              : a->dim == SpvDim3D || a->dim == SpvDimCube ? 3
                                                           : 2;
    a->is_arrayed = sm_arg(m, image, SM_IMAGE_ARRAYED);
    a->is_multisampled = sm_arg(m, image, SM_IMAGE_MULTISAMPLED);
    return a;
}

static sm_handler *decode_texel_access(sm_program *p, sm_source s, sm_image_access *a)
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
    return samples || a->gathers ? sm_run_sample : read_texel;
}

bool sm_decode_image(sm_program *p, sm_source s)
{
    bool is_query = s.op >= SpvOpImageQuerySizeLod && s.op <= SpvOpImageQuerySamples;
    if (!is_query && s.op != SpvOpImageTexelPointer &&
        (s.op < SpvOpImageSampleImplicitLod || s.op > SpvOpImageWrite))
        return false;
    sm_image_access *a = describe(p, s);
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
