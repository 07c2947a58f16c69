/* Images to and from PNG files. Values pass as they are stored: no gamma, no premultiplying. */
#ifndef SM_RUN_PICTURE_H
#define SM_RUN_PICTURE_H

#include "base/error.h"
#include "base/vector.h"
#include "run/image.h"

bool sm_is_png(const sm_bytes *file);

/* Takes the format and the layers from `image` and sets its width and height. Every layer gets the
 * picture. Integer channels get 0 to 255, and all others 0 to 1. */
bool sm_decode_png(const sm_bytes *file, sm_image_shape *image, sm_bytes *texels, sm_error *error);

/* The reverse, clamping, with 8 bits a channel and the layers one below the other. */
bool sm_encode_png(sm_image_shape image, const sm_bytes *texels, sm_bytes *file, sm_error *error);

#endif
