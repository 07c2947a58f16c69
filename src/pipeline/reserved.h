/* The words that a shading language keeps for itself. */
#ifndef SM_PIPELINE_RESERVED_H
#define SM_PIPELINE_RESERVED_H

#include <stdbool.h>

typedef enum {
    SM_GLSL,
    SM_HLSL,
    SM_MSL,
    SM_LANGUAGE_COUNT
} sm_language;

bool sm_is_reserved(sm_language language, const char *name);

#endif
