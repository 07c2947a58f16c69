/* Integers of 128 bits, which show whether a narrower result has wrapped. */
#ifndef SM_RUN_INTERP_WIDE_H
#define SM_RUN_INTERP_WIDE_H

#include "run/number.h"

__extension__ typedef __int128 sm_wide_int;
__extension__ typedef unsigned __int128 sm_wide_uint;

static inline sm_wide_int sm_wide_value(uint64_t bits, uint32_t width, bool is_signed)
{
    return is_signed ? (sm_wide_int)sm_sign_extended(bits, width) : (sm_wide_int)bits;
}

static inline bool sm_fits_width(sm_wide_int value, uint32_t width, bool is_signed)
{
    return sm_wide_value(sm_truncated((uint64_t)value, width), width, is_signed) == value;
}

#endif
