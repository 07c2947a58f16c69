/* Keywords, reserved words and the built-in functions that a variable would hide, from the GLSL
 * 4.60 and Metal specifications and the HLSL reference. A word has a space on either side. */
#include "pipeline/reserved.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST_WORD = 48
};

static const char common[] =
    " abs acos all any asin asm atan bool break case ceil clamp class const continue cos cosh cross"
    " default determinant distance do dot double else enum exp exp2 extern false faceforward float"
    " floor fma for frexp fwidth goto half if inline int ldexp length log log2 long max min modf"
    " namespace normalize pow public reflect refract return round sampler short sign sin sinh"
    " sizeof smoothstep sqrt static step struct switch tan tanh template this transpose true trunc"
    " typedef uint uniform union unsigned using void volatile while ";

static const char glsl[] =
    " acosh active asinh atanh atomicAdd atomicAnd atomicCompSwap atomicExchange atomicMax"
    " atomicMin atomicOr atomicXor atomic_uint attribute barrier bitCount bitfieldExtract"
    " bitfieldInsert bitfieldReverse buffer cast centroid coherent common dFdx dFdxCoarse dFdxFine"
    " dFdy dFdyCoarse dFdyFine degrees discard equal external filter findLSB findMSB fixed flat"
    " floatBitsToInt floatBitsToUint fract greaterThan greaterThanEqual groupMemoryBarrier highp"
    " imageLoad imageSize imageStore in inout input intBitsToFloat interface invariant inverse"
    " inversesqrt isinf isnan layout lessThan lessThanEqual lowp main matrixCompMult mediump"
    " memoryBarrier mix mod noinline noperspective not notEqual out outerProduct output"
    " packHalf2x16 packSnorm2x16 packSnorm4x8 packUnorm2x16 packUnorm4x8 partition patch precise"
    " precision radians readonly resource restrict roundEven sample sampler3DRect samplerShadow"
    " shared smooth subpassLoad subroutine superp texelFetch texelFetchOffset texture"
    " textureGather textureGrad textureLod textureOffset textureProj textureQueryLevels"
    " textureQueryLod textureSize uintBitsToFloat unpackHalf2x16 unpackSnorm2x16 unpackSnorm4x8"
    " unpackUnorm2x16 unpackUnorm4x8 varying writeonly ";

static const char cpp[] =
    " atan2 auto catch char const_cast delete dynamic_cast explicit fmod friend isfinite isinf"
    " isnan log10 matrix mutable new operator private protected register reinterpret_cast rsqrt"
    " saturate signed sincos static_cast texture throw try typename vector virtual ";

static const char hlsl[] =
    " AllMemoryBarrier AppendStructuredBuffer BlendState Buffer ByteAddressBuffer CompileShader"
    " ComputeShader ConstantBuffer ConsumeStructuredBuffer DepthStencilState DepthStencilView"
    " DeviceMemoryBarrier DomainShader GeometryShader GroupMemoryBarrier"
    " GroupMemoryBarrierWithGroupSync Hullshader InputPatch InterlockedAdd InterlockedAnd"
    " InterlockedCompareExchange InterlockedExchange InterlockedMax InterlockedMin InterlockedOr"
    " InterlockedXor LineStream NULL OutputPatch PixelShader PointStream RWBuffer"
    " RWByteAddressBuffer RWStructuredBuffer RWTexture1D RWTexture1DArray RWTexture2D"
    " RWTexture2DArray RWTexture3D RasterizerState RenderTargetView SamplerComparisonState"
    " SamplerState StructuredBuffer Texture1D Texture1DArray Texture2D Texture2DArray Texture2DMS"
    " Texture2DMSArray Texture3D TextureCube TextureCubeArray TriangleStream VertexShader abort"
    " asdouble asfloat asint asm_fragment asuint cbuffer centroid clip column_major compile"
    " compile_fragment countbits ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees discard"
    " dst dword export f16tof32 f32tof16 firstbithigh firstbitlow frac fxgroup globallycoherent"
    " groupshared in inout interface lerp line lineadj linear lit mad mul nointerpolation noise"
    " noperspective out packoffset pass pixelfragment point precise printf radians rcp reversebits"
    " row_major sample shared snorm stateblock stateblock_state string tbuffer technique"
    " technique10 technique11 triangle triangleadj unorm vertexfragment ";

static const char msl[] =
    " FLT_MAX FLT_MIN HUGE_VALF INFINITY INT_MAX INT_MIN MAXFLOAT M_PI_F NAN UINT_MAX access acosh"
    " alignas alignof and and_eq array array_ref as_type asinh atanh atomic atomic_bool atomic_int"
    " atomic_uint bitand bitor char16_t char32_t clz compl constant constexpr ctz decltype depth2d"
    " depth2d_array depth2d_ms depthcube depthcube_array device dfdx dfdy discard_fragment export"
    " extract_bits fabs final fmax fmin fract fragment imageblock insert_bits int16_t int32_t"
    " int64_t int8_t kernel main metal mix noexcept not not_eq nullptr or or_eq override popcount"
    " ptrdiff_t ray_data reverse_bits rint select size_t static_assert texture1d texture1d_array"
    " texture2d texture2d_array texture2d_ms texture2d_ms_array texture3d texture_buffer"
    " texturecube texturecube_array thread thread_local threadgroup threadgroup_barrier"
    " threadgroup_imageblock typeid uint16_t uint32_t uint64_t uint8_t vec vertex wchar_t xor"
    " xor_eq ";

/* Each stands alone or takes a size, as in vec3 and float2x4. */
static const char *const sized[SM_LANGUAGE_COUNT] = {
    " bvec dmat dvec fvec hvec ivec mat uvec vec ",
    " bool double dword float half int min10float min12int min16float min16int min16uint uint ",
    (" bool char float half int long packed_float packed_half packed_int packed_uint short uchar"
     " uint ulong ushort "),
};

/* GLSL's opaque types: perhaps i or u, then one of the first list and one of the second. */
static const char *const opaque_stems[] = {"sampler", "image", "texture"};
static const char shapes[] =
    " 1D 1DArray 1DArrayShadow 1DShadow 2D 2DArray 2DArrayShadow 2DMS 2DMSArray 2DRect"
    " 2DRectShadow 2DShadow 3D Buffer Cube CubeArray CubeArrayShadow CubeShadow ";

static bool lists(const char *list, const char *word, size_t length)
{
    char spaced[LONGEST_WORD + 3];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)length, word);
    return strstr(list, spaced);
}

static bool is_sized_type(sm_language language, const char *name, size_t length)
{
    size_t stem = length;
    if (stem > 1 && strchr("1234", name[stem - 1]))
        stem--;
    if (stem < length && stem > 2 && name[stem - 1] == 'x' && strchr("1234", name[stem - 2]))
        stem -= 2;
    return (stem < length || language != SM_GLSL) && lists(sized[language], name, stem);
}

static bool is_opaque_type(const char *name)
{
    for (size_t i = 0; i < SM_COUNT_OF(opaque_stems); i++) {
        const char *stem = strstr(name, opaque_stems[i]);
        if (stem && (stem == name || (stem == name + 1 && strchr("iu", *name)))) {
            const char *shape = stem + strlen(opaque_stems[i]);
            return lists(shapes, shape, strlen(shape));
        }
    }
    return sm_starts_with(name + (*name == 'i' || *name == 'u'), "subpassInput");
}

bool sm_is_reserved(sm_language language, const char *name)
{
    size_t length = strlen(name);
    if (language == SM_GLSL && (sm_starts_with(name, "gl_") || strstr(name, "__")))
        return true;
    if (length > LONGEST_WORD || strchr(name, ' '))
        return false;
    if (lists(common, name, length) || is_sized_type(language, name, length))
        return true;
    if (language == SM_GLSL)
        return lists(glsl, name, length) || is_opaque_type(name);
    return lists(cpp, name, length) || lists(language == SM_HLSL ? hlsl : msl, name, length);
}
