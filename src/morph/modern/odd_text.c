#include "morph/modern/odd_text.h"

#include <string.h>

#include "ir/operands.h"
#include "morph/pick.h"

enum {
    MOST_POINTS = 256,
    NAMES_LOOKED_AT = 32,
};

const char *sm_text_of_points(sm_module *m, sm_operands points)
{
    if (points.count > MOST_POINTS)
        return NULL;
    uint8_t *text = sm_arena_new(&m->scratch, uint8_t, 2 * points.count + 1), *end = text;
    for (uint32_t i = 0; i < points.count; i++) {
        uint32_t point = points.words[i];
        if (!point || point > 0x7ff)
            return NULL;
        if (point >= 0x80)
            *end++ = (uint8_t)(0xc0 | point >> 6);
        *end++ = (uint8_t)(point < 0x80 ? point : 0x80 | (point & 0x3f));
    }
    return (const char *)text;
}

/* Each byte stands for the code point of its number. */
static sm_operands points_of(sm_proposer *p, const char *text)
{
    uint32_t count = (uint32_t)strnlen(text, MOST_POINTS), *points = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++)
        points[i] = (uint8_t)text[i];
    return (sm_operands){points, count};
}

/* Keywords, types and functions of GLSL, HLSL, MSL and WGSL, and what translators call things. */
static const char *const taken_names[] = {
    "main",
    "input",
    "output",
    "sample",
    "buffer",
    "shared",
    "filter",
    "precise",
    "switch",
    "default",
    "true",
    "this",
    "class",
    "template",
    "kernel",
    "device",
    "constant",
    "thread",
    "register",
    "cbuffer",
    "line",
    "point",
    "vector",
    "matrix",
    "half",
    "fn",
    "let",
    "loop",
    "float",
    "uint",
    "int",
    "bool",
    "vec2",
    "vec4",
    "uvec4",
    "ivec2",
    "mat2",
    "float4",
    "uint3",
    "int64_t",
    "uint8_t",
    "float16_t",
    "sampler2D",
    "texture",
    "texelFetch",
    "min",
    "max",
    "mix",
    "clamp",
    "abs",
    "dot",
    "floor",
    "length",
    "barrier",
    "bitCount",
    "findMSB",
    "bitfieldExtract",
    "floatBitsToUint",
    "uintBitsToFloat",
    "atomicAdd",
    "uaddCarry",
    "umulExtended",
    "lessThan",
    "equal",
    "any",
    "all",
    "not",
    "lerp",
    "asuint",
    "select",
    "subgroupAdd",
    "nonuniformEXT",
    "demote",
    "defined",
    "gl_Position",
    "gl_FragCoord",
    "gl_GlobalInvocationID",
    "gl_",
    "GL_ES",
    "VULKAN",
    "__LINE__",
    "main0",
    "comp_main",
    "frag_main",
    "stage_input",
    "in",
    "out",
    "param",
    "spvUnsafeArray",
    "ResType",
    "_m0",
    "_m1",
    "_m0_1",
    "_RESERVED_IDENTIFIER_FIXUP_",
};

static const char *const misshapen_names[] = {
    "",  "_",   "__", "a__b", "a_",   "0",   "9lives", "a b", "a.b", "a[0]", "f(i1;",
    "(", "a-b", "$a", "a\nb", "a\"b", "a\\", "*/",     "//",  "#if", "%s%n", "\xe9t\xe9",
};

/* One that the module has, which may be an earlier entry's. */
static const char *present_name(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *note = sm_maybe_at(m, sm_at(m, SM_NAMES)->last);
    const char *name = "x";
    for (uint32_t left = sm_between(p, 1, NAMES_LOOKED_AT); note && left;
         note = sm_prev(m, note), left--)
        if (note->op == SpvOpName || note->op == SpvOpMemberName)
            name = sm_string_arg(m, note, note->op == SpvOpName ? 1 : 2);
    return name;
}

sm_operands sm_draw_odd_name(sm_proposer *p)
{
    static const char *const suffixes[] = {"", "", "", "_1", "_2", "_", "_copy", "_ladder_break"};
    sm_arena *scratch = &p->module->scratch;
    uint32_t choice = sm_below(p, 100);
    if (choice < 40)
        return points_of(p, sm_one_of(p, taken_names));
    if (choice < 52)
        return points_of(p, sm_one_of(p, misshapen_names));
    const char *suffix = sm_one_of(p, suffixes);
    if (choice < 85)
        return points_of(p, sm_arena_format(scratch, "%.64s%s", present_name(p), suffix));
    /* What a translator makes of an id that has no name. */
    const sm_inst *other = sm_pick(p, SM_SITE_SCALAR);
    return points_of(p, sm_arena_format(scratch, "_%u%s", other ? other->id : 1, suffix));
}

sm_operands sm_draw_odd_path(sm_proposer *p)
{
    static const char *const paths[] = {"a.comp",   "",     "dir/a b.frag", "C:\\a\\b.hlsl",
                                        "a\".glsl", "a\nb", "*/",           "\xe9.comp"};
    return points_of(p, sm_one_of(p, paths));
}
