/* The numbers of an AmberScript: what buffers and images start with, and what they must end as. */
#ifndef SM_RUN_AMBER_VALUES_H
#define SM_RUN_AMBER_VALUES_H

#include "base/text.h"
#include "run/result.h"

enum {
    SM_AMBER_VALUES_PER_LINE = 16,
    SM_AMBER_ALL_CHANNELS = 0xf,
};

/* Amber gives a whole buffer one type. */
typedef struct {
    sm_scalar scalar;
    uint32_t channels;
} sm_amber_type;

sm_amber_type sm_amber_type_of_texel(SpvImageFormat format);
/* Unsigned, and narrow enough for `size` and to keep apart what `expected` (or NULL) is unsure of.
 */
sm_amber_type sm_amber_type_of_buffer(uint32_t size, const sm_part *expected);

/* "uint32", say, or with `as_format` "R32_UINT". */
void sm_amber_name_type(sm_amber_type type, bool as_format, sm_text *script);

/* With a space before it. */
void sm_amber_add_value(uint64_t bits, sm_scalar scalar, sm_text *script);

/* Ends the declaration of a buffer or an image with its content. */
bool sm_amber_write_content(sm_amber_type type, const sm_bytes *bytes, bool is_image,
                            sm_text *script, sm_error *error);

/* `channels` has a bit for each channel of an image that is to be checked. */
void sm_amber_expect(const char *name, const sm_part *expected, uint32_t channels, sm_text *script);

#endif
