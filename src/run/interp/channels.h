/* Conversions between a shader's values and the numbers in buffers, images and attachments. */
#ifndef SM_RUN_INTERP_CHANNELS_H
#define SM_RUN_INTERP_CHANNELS_H

#include "run/interp/op.h"

/* The type that a shader sees a channel as. */
static inline sm_scalar sm_shader_scalar(sm_scalar channel)
{
    return (sm_scalar){channel.encoding >= SM_UNORM ? SM_FLOAT : channel.encoding,
                       channel.width == 64 ? 64 : 32};
}

/* The stored number that stands for 1. */
double sm_channel_scale(sm_scalar channel);

/* What a defined value of type `from` may become when it is stored as `to`, and its likeliest bits.
 */
sm_written sm_stored_as(const sm_cell *value, sm_scalar from, sm_scalar to, uint64_t *bits);

/* What a shader reads from a channel that was given `value`. */
sm_cell sm_read_channel(const sm_cell *value, sm_scalar channel);

#endif
