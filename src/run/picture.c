#include "run/picture.h"

#include <math.h>

#include <png.h>

#include "run/inputs.h"
#include "run/number.h"

bool sm_is_png(const sm_bytes *file)
{
    return file->count >= 8 && png_sig_cmp(file->items, 0, 8) == 0;
}

static double full_intensity(sm_scalar channel)
{
    return sm_shader_scalar(channel).encoding == SM_FLOAT ? sm_channel_scale(channel) : 255;
}

typedef struct {
    const sm_bytes *file;
    size_t read;
    sm_error *error;
} source;

static void read_bytes(png_structp png, png_bytep out, size_t size)
{
    source *s = png_get_io_ptr(png);
    if (size > s->file->count - s->read)
        png_error(png, "it ends early");
    memcpy(out, s->file->items + s->read, size);
    s->read += size;
}

static void note_error(png_structp png, png_const_charp message)
{
    source *s = png_get_error_ptr(png);
    sm_error_set(s->error, SM_ERROR_INPUT, "a damaged PNG: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* Gives RGBA of 16 bits. The simplified API is no use here, since it always applies gAMA. */
static bool read_pixels(png_structp png, png_infop info, sm_image_shape *image, sm_bytes *pixels,
                        sm_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    image->width = png_get_image_width(png, info);
    image->height = png_get_image_height(png, info);
    if (SM_MAX(image->width, image->height) > SM_MAX_IMAGE_SIDE)
        return sm_fail_input(error, "an image of %ux%u exceeds the limit of %d a side",
                             image->width, image->height, SM_MAX_IMAGE_SIDE);
    if (sm_image_size(*image) > SM_MAX_BOUND_MIB << 20)
        return sm_fail_input(error, "its texels exceed the limit of %d MiB", SM_MAX_BOUND_MIB);
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_size = png_get_rowbytes(png, info);
    sm_vector_append(pixels, NULL, row_size * image->height);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < image->height; y++)
            png_read_row(png, pixels->items + y * row_size, NULL);
    return true;
}

bool sm_decode_png(const sm_bytes *file, sm_image_shape *image, sm_bytes *texels, sm_error *error)
{
    source s = {file, 0, error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &s, note_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        abort();
    png_set_read_fn(png, &s, read_bytes);
    sm_bytes pixels = {0};
    bool ok = read_pixels(png, info, image, &pixels, error);
    png_destroy_read_struct(&png, &info, NULL);

    const sm_texel_format *format = sm_texel_format_of(image->format);
    sm_scalar channel = format->channel;
    texels->count = 0;
    for (uint32_t layer = 0; ok && layer < image->layers; layer++)
        for (uint32_t at = 0; at < pixels.count; at += 2) {
            if (at / 2 % 4 >= format->channels)
                continue;
            double value =
                (double)sm_read_bits(pixels.items + at, 16) * full_intensity(channel) / 0xffff;
            uint64_t bits =
                sm_number_bits(channel.encoding == SM_FLOAT ? value : nearbyint(value), channel);
            sm_vector_append(texels, &bits, channel.width / 8u);
        }
    sm_vector_free(&pixels);
    return ok;
}

bool sm_encode_png(sm_image_shape image, const sm_bytes *texels, sm_bytes *file, sm_error *error)
{
    const sm_texel_format *format = sm_texel_format_of(image.format);
    sm_scalar channel = format->channel;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height * image.layers,
                     .format = PNG_FORMAT_RGBA};
    uint8_t *pixels = sm_allocate(4 * (size_t)png.width * png.height);
    const uint8_t *next = texels->items;
    for (size_t i = 0; i < 4 * (size_t)png.width * png.height; i++) {
        double value = i % 4 == 3;
        if (i % 4 < format->channels) {
            value = sm_number_value(sm_read_bits(next, channel.width), channel) /
                    full_intensity(channel);
            next += channel.width / 8;
        }
        pixels[i] = (uint8_t)sm_number_bits(nearbyint(255 * value), (sm_scalar){SM_UNORM, 8});
    }
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    sm_vector_reserve(file, size);
    bool ok = png_image_write_to_memory(&png, file->items, &size, 0, pixels, 0, NULL);
    file->count = ok ? (uint32_t)size : 0;
    free(pixels);
    return ok || sm_fail_input(error, "cannot make a PNG: %s", png.message);
}
