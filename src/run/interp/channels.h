/* Conversions between a shader's values and the numbers in buffers, images and attachments. */
#ifndef SM_RUN_INTERP_CHANNELS_H
#define SM_RUN_INTERP_CHANNELS_H

#include "run/interp/op.h"

/* What a defined value of type `from` may become when it is stored as `to`, and its likeliest bits.
 */
sm_written sm_stored_as(const sm_cell *value, sm_scalar from, sm_scalar to, uint64_t *bits);

/* What a shader reads from a channel that was given `value`. */
sm_cell sm_read_channel(const sm_cell *value, sm_scalar channel);

#endif
