#include "run/image.h"

#include <string.h>

#include "base/memory.h"

static const sm_texel_format formats[] = {
    [SpvImageFormatRgba32f] = {"rgba32f", {SM_FLOAT, 32}, 4},
    [SpvImageFormatRg32f] = {"rg32f", {SM_FLOAT, 32}, 2},
    [SpvImageFormatR32f] = {"r32f", {SM_FLOAT, 32}, 1},
    [SpvImageFormatRgba16f] = {"rgba16f", {SM_FLOAT, 16}, 4},
    [SpvImageFormatRg16f] = {"rg16f", {SM_FLOAT, 16}, 2},
    [SpvImageFormatR16f] = {"r16f", {SM_FLOAT, 16}, 1},
    [SpvImageFormatRgba16] = {"rgba16", {SM_UNORM, 16}, 4},
    [SpvImageFormatRg16] = {"rg16", {SM_UNORM, 16}, 2},
    [SpvImageFormatR16] = {"r16", {SM_UNORM, 16}, 1},
    [SpvImageFormatRgba8] = {"rgba8", {SM_UNORM, 8}, 4},
    [SpvImageFormatRg8] = {"rg8", {SM_UNORM, 8}, 2},
    [SpvImageFormatR8] = {"r8", {SM_UNORM, 8}, 1},
    [SpvImageFormatRgba16Snorm] = {"rgba16_snorm", {SM_SNORM, 16}, 4},
    [SpvImageFormatRg16Snorm] = {"rg16_snorm", {SM_SNORM, 16}, 2},
    [SpvImageFormatR16Snorm] = {"r16_snorm", {SM_SNORM, 16}, 1},
    [SpvImageFormatRgba8Snorm] = {"rgba8_snorm", {SM_SNORM, 8}, 4},
    [SpvImageFormatRg8Snorm] = {"rg8_snorm", {SM_SNORM, 8}, 2},
    [SpvImageFormatR8Snorm] = {"r8_snorm", {SM_SNORM, 8}, 1},
    [SpvImageFormatR64i] = {"r64i", {SM_SIGNED, 64}, 1},
    [SpvImageFormatRgba32i] = {"rgba32i", {SM_SIGNED, 32}, 4},
    [SpvImageFormatRg32i] = {"rg32i", {SM_SIGNED, 32}, 2},
    [SpvImageFormatR32i] = {"r32i", {SM_SIGNED, 32}, 1},
    [SpvImageFormatRgba16i] = {"rgba16i", {SM_SIGNED, 16}, 4},
    [SpvImageFormatRg16i] = {"rg16i", {SM_SIGNED, 16}, 2},
    [SpvImageFormatR16i] = {"r16i", {SM_SIGNED, 16}, 1},
    [SpvImageFormatRgba8i] = {"rgba8i", {SM_SIGNED, 8}, 4},
    [SpvImageFormatRg8i] = {"rg8i", {SM_SIGNED, 8}, 2},
    [SpvImageFormatR8i] = {"r8i", {SM_SIGNED, 8}, 1},
    [SpvImageFormatR64ui] = {"r64ui", {SM_UNSIGNED, 64}, 1},
    [SpvImageFormatRgba32ui] = {"rgba32ui", {SM_UNSIGNED, 32}, 4},
    [SpvImageFormatRg32ui] = {"rg32ui", {SM_UNSIGNED, 32}, 2},
    [SpvImageFormatR32ui] = {"r32ui", {SM_UNSIGNED, 32}, 1},
    [SpvImageFormatRgba16ui] = {"rgba16ui", {SM_UNSIGNED, 16}, 4},
    [SpvImageFormatRg16ui] = {"rg16ui", {SM_UNSIGNED, 16}, 2},
    [SpvImageFormatR16ui] = {"r16ui", {SM_UNSIGNED, 16}, 1},
    [SpvImageFormatRgba8ui] = {"rgba8ui", {SM_UNSIGNED, 8}, 4},
    [SpvImageFormatRg8ui] = {"rg8ui", {SM_UNSIGNED, 8}, 2},
    [SpvImageFormatR8ui] = {"r8ui", {SM_UNSIGNED, 8}, 1},
};

const sm_texel_format *sm_texel_format_of(SpvImageFormat format)
{
    return (size_t)format < SM_COUNT_OF(formats) && formats[format].name ? &formats[format] : NULL;
}

SpvImageFormat sm_image_format_named(const char *name)
{
    for (size_t i = 0; i < SM_COUNT_OF(formats); i++)
        if (formats[i].name && strcmp(formats[i].name, name) == 0)
            return (SpvImageFormat)i;
    return SpvImageFormatUnknown;
}

SpvImageFormat sm_wide_format_for(sm_scalar scalar)
{
    return scalar.encoding == SM_SIGNED     ? SpvImageFormatRgba32i
           : scalar.encoding == SM_UNSIGNED ? SpvImageFormatRgba32ui
                                            : SpvImageFormatRgba32f;
}

uint32_t sm_texel_size(SpvImageFormat format)
{
    const sm_texel_format *texel = sm_texel_format_of(format);
    return texel ? texel->channels * (texel->channel.width / 8u) : 0;
}
