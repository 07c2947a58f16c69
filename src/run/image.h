/* The formats and shapes of images. Texels are packed, x fastest, then y, then z or layer. */
#ifndef SM_RUN_IMAGE_H
#define SM_RUN_IMAGE_H

#include "ir/grammar.h"

typedef enum {
    SM_UNSIGNED,
    SM_SIGNED,
    SM_FLOAT,
    SM_BOOLEAN,
    SM_UNORM,
    SM_SNORM,
} sm_encoding;

typedef struct {
    uint8_t encoding; /* an sm_encoding */
    uint8_t width;    /* in bits */
} sm_scalar;

static inline bool sm_is_twos_complement(sm_scalar scalar)
{
    return scalar.encoding == SM_SIGNED || scalar.encoding == SM_SNORM;
}

static inline bool sm_is_normalized(sm_scalar scalar)
{
    return scalar.encoding == SM_UNORM || scalar.encoding == SM_SNORM;
}

/* The type that a shader sees a channel, or a component of a vertex attribute, as. */
static inline sm_scalar sm_shader_scalar(sm_scalar channel)
{
    return (sm_scalar){sm_is_normalized(channel) ? SM_FLOAT : channel.encoding,
                       channel.width == 64 ? 64 : 32};
}

typedef struct {
    const char *name; /* as GLSL spells it: "rgba8" */
    sm_scalar channel;
    uint8_t channels;
} sm_texel_format;

/* NULL for Unknown, and for the formats whose channels differ in width. */
const sm_texel_format *sm_texel_format_of(SpvImageFormat format);
/* Unknown if there is none. */
SpvImageFormat sm_image_format_named(const char *name);
/* Four channels of 32 bits, of the scalar's class. */
SpvImageFormat sm_wide_format_for(sm_scalar scalar);
/* In bytes. */
uint32_t sm_texel_size(SpvImageFormat format);

/* The operands of OpTypeImage. */
enum {
    SM_IMAGE_SAMPLED_TYPE,
    SM_IMAGE_DIMENSIONS,
    SM_IMAGE_DEPTH,
    SM_IMAGE_ARRAYED,
    SM_IMAGE_MULTISAMPLED,
    SM_IMAGE_SAMPLED, /* 2 for a storage image */
    SM_IMAGE_FORMAT,
};

/* One mip level. Every sample of a texel starts with the same value, which is stored once. */
typedef struct {
    SpvImageFormat format; /* Unknown: not an image */
    uint32_t width, height;
    uint32_t layers; /* or the depth; six for each cube */
} sm_image_shape;

static inline uint64_t sm_image_size(sm_image_shape image)
{
    return (uint64_t)image.width * image.height * image.layers * sm_texel_size(image.format);
}

enum {
    SM_SAMPLE_COUNT = 4 /* of a multisampled image */
};

#endif
