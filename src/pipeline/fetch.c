#include "pipeline/fetch.h"

#include <assert.h>

#include <spirv/unified1/GLSL.std.450.h>

#include "run/number.h"

static sm_id word_at(sm_builder *b, sm_fetch *f, uint32_t number)
{
    if (f->words[number])
        return f->words[number];
    sm_id word = sm_declare_int_type(b, 32, false), member = sm_declare_word(b, 0);
    uint32_t offset = f->attribute.offset / 4 + number;
    sm_id index = f->first_word && !offset ? f->first_word : sm_declare_word(b, offset);
    if (f->first_word && offset)
        index = sm_emit(b, SpvOpIAdd, word, SM_OPERANDS(f->first_word, index));
    return f->words[number] =
               sm_emit_load(b, sm_emit_chain(b, word, SM_OPERANDS(f->buffer, member, index)));
}

/* Four of the attribute's bytes. It reads no word that holds none of them. */
static sm_id unit_at(sm_builder *b, sm_fetch *f, uint32_t number)
{
    if (f->units[number])
        return f->units[number];
    uint32_t skipped = f->attribute.offset % 4, skipped_bits = 8 * skipped;
    uint32_t size = SM_MIN(sm_size_of_format(sm_vertex_formats[f->attribute.format]), 4);
    sm_id unit = word_at(b, f, number);
    if (skipped)
        unit = sm_emit_with_number(b, SpvOpShiftRightLogical, unit, skipped_bits);
    if (skipped + size > 4) {
        sm_id rest = sm_emit_with_number(b, SpvOpShiftLeftLogical, word_at(b, f, number + 1),
                                         32 - skipped_bits);
        unit = sm_emit_binary(b, SpvOpBitwiseOr, unit, rest);
    }
    return f->units[number] = unit;
}

static uint32_t unpacker_of(sm_scalar scalar)
{
    if (scalar.encoding == SM_FLOAT)
        return GLSLstd450UnpackHalf2x16;
    if (scalar.encoding == SM_UNORM)
        return scalar.width == 8 ? GLSLstd450UnpackUnorm4x8 : GLSLstd450UnpackUnorm2x16;
    return scalar.width == 8 ? GLSLstd450UnpackSnorm4x8 : GLSLstd450UnpackSnorm2x16;
}

sm_id sm_fetch_component(sm_builder *b, sm_fetch *fetch, uint32_t component)
{
    sm_vertex_format format = sm_vertex_formats[fetch->attribute.format];
    sm_scalar seen = sm_shader_scalar(format.scalar);
    sm_id type = seen.encoding == SM_FLOAT ? sm_declare_float_type(b, 32)
                                           : sm_declare_int_type(b, 32, seen.encoding == SM_SIGNED);
    if (component >= format.components)
        return sm_declare_number(b, type, sm_number_bits(component == 3, seen));

    assert(format.scalar.width <= 32);
    uint32_t width = format.scalar.width, per_unit = 32 / width;
    uint32_t number = component / per_unit, lane = component % per_unit;
    sm_id unit = unit_at(b, fetch, number);
    if (width == 32)
        return sm_emit_bitcast(b, type, unit);
    if (seen.encoding == SM_FLOAT) {
        if (!fetch->unpacked[number])
            fetch->unpacked[number] =
                sm_emit_glsl(b, unpacker_of(format.scalar),
                             sm_declare_vector_type(b, type, per_unit), SM_OPERANDS(unit));
        return sm_emit_extract(b, fetch->unpacked[number], lane);
    }
    sm_id base = sm_emit_bitcast(b, type, unit);
    sm_id start = sm_declare_word(b, lane * width), count = sm_declare_word(b, width);
    return sm_emit(b, seen.encoding == SM_SIGNED ? SpvOpBitFieldSExtract : SpvOpBitFieldUExtract,
                   type, SM_OPERANDS(base, start, count));
}
