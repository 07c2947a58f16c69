/* Clamps the level, the coordinates and the sample of each access to a texel. All the arithmetic
 * is in signed words, which every such instruction takes. */
#include <spirv/unified1/GLSL.std.450.h>

#include "ir/types.h"
#include "pipeline/robustness.h"
#include "run/image.h"

enum {
    COORDINATE = 1,
    POINTER_SAMPLE = 2, /* of an OpImageTexelPointer */
    CUBE_FACES = 6,
    MOST_IDS = 96,

    ANY_OFFSET = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask,
};

typedef struct {
    sm_builder b;
    sm_inst *inst;
    const sm_inst *type;
    sm_id image, integer;
    uint32_t mask_at; /* where the image operands start, if it has them */
    uint32_t axes;    /* of the image's size, without the layers */
    uint32_t lanes;   /* of the coordinate */
} access;

static uint32_t property(const access *a, uint32_t operand)
{
    return sm_arg(a->b.m, a->type, operand);
}

/* The position of the image operand, or 0. Those that come before these have one word each. */
static uint32_t find_operand(const access *a, uint32_t bits)
{
    uint32_t mask = sm_arg(a->b.m, a->inst, a->mask_at), bit = mask & bits;
    return bit ? a->mask_at + 1 + (uint32_t)__builtin_popcount(mask & (bit - 1)) : 0;
}

static sm_id integers(access *a, uint32_t lanes)
{
    return sm_declare_vector_type(&a->b, a->integer, lanes);
}

static sm_id as_integers(access *a, sm_id value)
{
    sm_module *m = a->b.m;
    sm_id type = sm_type_of(m, value);
    uint32_t lanes = sm_lane_count(m, type), width = sm_bit_width(m, type);
    sm_id wanted = integers(a, lanes);
    if (width > 32) {
        sm_id least = sm_declare_number(&a->b, type, (uint64_t)INT32_MIN);
        sm_id most = sm_declare_number(&a->b, type, INT32_MAX);
        value = sm_emit_glsl(&a->b, GLSLstd450SClamp, type, SM_OPERANDS(value, least, most));
    }
    return width == 32 ? sm_emit_bitcast(&a->b, wanted, value)
                       : sm_emit(&a->b, SpvOpSConvert, wanted, SM_OPERANDS(value));
}

/* With as many lanes as the coordinate should have: it drops the rest, or adds zeros. */
static sm_id as_coordinate(access *a, sm_id value)
{
    value = as_integers(a, value);
    uint32_t lanes = sm_lane_count(a->b.m, sm_type_of(a->b.m, value));
    if (lanes == a->lanes)
        return value;
    sm_id parts[4] = {0};
    for (uint32_t i = 0; i < a->lanes; i++)
        parts[i] =
            i < lanes ? sm_emit_extract(&a->b, value, i) : sm_declare_number(&a->b, a->integer, 0);
    return a->lanes == 1 ? parts[0]
                         : sm_emit(&a->b, SpvOpCompositeConstruct, integers(a, a->lanes),
                                   (sm_operands){parts, a->lanes});
}

/* A null descriptor has the size 0. */
static sm_id clamp_below(access *a, sm_id value, sm_id count)
{
    sm_id type = sm_type_of(a->b.m, value);
    sm_id zero = sm_declare_number(&a->b, type, 0), one = sm_declare_number(&a->b, type, 1);
    sm_id last = sm_emit_glsl(&a->b, GLSLstd450SMax, type, SM_OPERANDS(count, one));
    last = sm_emit(&a->b, SpvOpISub, type, SM_OPERANDS(last, one));
    return sm_emit_glsl(&a->b, GLSLstd450SClamp, type, SM_OPERANDS(value, zero, last));
}

static sm_id clamp_by_query(access *a, uint32_t operand, SpvOp query)
{
    sm_id count = sm_emit(&a->b, query, a->integer, SM_OPERANDS(a->image));
    sm_id clamped = clamp_below(a, as_integers(a, sm_arg(a->b.m, a->inst, operand)), count);
    sm_set_arg(a->b.m, a->inst, operand, clamped);
    return clamped;
}

/* A cube's third coordinate counts the faces of all its layers. */
static sm_id size_in_faces(access *a, sm_id size)
{
    sm_id width = sm_emit_extract(&a->b, size, 0), height = sm_emit_extract(&a->b, size, 1);
    sm_id faces = sm_declare_number(&a->b, a->integer, CUBE_FACES);
    if (property(a, SM_IMAGE_ARRAYED))
        faces = sm_emit(&a->b, SpvOpIMul, a->integer,
                        SM_OPERANDS(sm_emit_extract(&a->b, size, 2), faces));
    return sm_emit(&a->b, SpvOpCompositeConstruct, integers(a, 3),
                   SM_OPERANDS(width, height, faces));
}

static bool has_levels(const access *a)
{
    return property(a, SM_IMAGE_SAMPLED) != 2 && !property(a, SM_IMAGE_MULTISAMPLED) &&
           property(a, SM_IMAGE_DIMENSIONS) <= SpvDimCube &&
           (a->inst->op == SpvOpImageFetch || a->inst->op == SpvOpImageSparseFetch);
}

static sm_id emit_size(access *a)
{
    sm_id type = integers(a, a->axes + property(a, SM_IMAGE_ARRAYED)), size;
    if (has_levels(a)) {
        uint32_t lod = find_operand(a, SpvImageOperandsLodMask);
        sm_id level = lod ? clamp_by_query(a, lod, SpvOpImageQueryLevels)
                          : sm_declare_number(&a->b, a->integer, 0);
        size = sm_emit(&a->b, SpvOpImageQuerySizeLod, type, SM_OPERANDS(a->image, level));
    } else {
        size = sm_emit(&a->b, SpvOpImageQuerySize, type, SM_OPERANDS(a->image));
    }
    return property(a, SM_IMAGE_DIMENSIONS) == SpvDimCube ? size_in_faces(a, size) : size;
}

/* The offset leaves the instruction. */
static sm_id coordinate_with_offset(access *a)
{
    sm_module *m = a->b.m;
    sm_id coordinate = as_coordinate(a, sm_arg(m, a->inst, COORDINATE));
    uint32_t at = find_operand(a, ANY_OFFSET), count = 0;
    if (!at)
        return coordinate;
    sm_id offset = as_coordinate(a, sm_arg(m, a->inst, at));
    uint32_t *words = sm_arena_new(&m->scratch, uint32_t, a->inst->arg_count);
    for (uint32_t i = 0; i < a->inst->arg_count; i++)
        if (i != at)
            words[count++] = sm_arg(m, a->inst, i);
    words[a->mask_at] &= ~(uint32_t)ANY_OFFSET;
    sm_rewrite(m, a->inst, a->inst->op, (sm_operands){words, count - !words[a->mask_at]});
    return sm_emit_binary(&a->b, SpvOpIAdd, coordinate, offset);
}

static void clamp_access(access *a)
{
    sm_module *m = a->b.m;
    uint32_t dim = property(a, SM_IMAGE_DIMENSIONS);
    bool is_pointer = a->inst->op == SpvOpImageTexelPointer;
    a->axes = dim == SpvDim1D || dim == SpvDimBuffer ? 1 : dim == SpvDim3D ? 3 : 2;
    a->lanes = dim == SpvDimCube ? 3 : a->axes + property(a, SM_IMAGE_ARRAYED);
    a->integer = sm_declare_int_type(&a->b, 32, true);
    if (is_pointer) {
        a->image = sm_emit_load(&a->b, a->image);
        sm_copy_non_uniform(m, sm_arg(m, a->inst, 0), a->image);
        sm_share_non_uniform(m, a->inst->id, a->image);
    }
    sm_require_capability(m, SpvCapabilityImageQuery);
    sm_id size = emit_size(a);
    sm_set_arg(m, a->inst, COORDINATE, clamp_below(a, coordinate_with_offset(a), size));
    uint32_t sample = is_pointer ? POINTER_SAMPLE : find_operand(a, SpvImageOperandsSampleMask);
    if (sample && property(a, SM_IMAGE_MULTISAMPLED))
        clamp_by_query(a, sample, SpvOpImageQuerySamples);
}

bool sm_clamp_texel_access(sm_transforming *t, sm_inst *inst)
{
    uint32_t op = inst->op;
    bool has_third = op == SpvOpImageWrite || op == SpvOpImageTexelPointer;
    if (!has_third && op != SpvOpImageFetch && op != SpvOpImageRead &&
        op != SpvOpImageSparseFetch && op != SpvOpImageSparseRead)
        return true;
    access a = {sm_build_before(t->m, inst), inst, .image = sm_arg(t->m, inst, 0),
                .mask_at = has_third ? 3 : 2};
    sm_id type = sm_type_of(t->m, a.image);
    a.type = sm_def(t->m, op == SpvOpImageTexelPointer ? sm_pointee_type(t->m, type) : type);
    /* An attachment is read where the fragment is. */
    if (property(&a, SM_IMAGE_DIMENSIONS) > SpvDimBuffer)
        return true;
    if (find_operand(&a, SpvImageOperandsLodMask) && !has_levels(&a))
        return sm_fail_input(t->error, "the levels of the image %%%u cannot be queried", a.image);
    if (!sm_need_ids(t, MOST_IDS))
        return false;
    clamp_access(&a);
    t->changes++;
    return true;
}
