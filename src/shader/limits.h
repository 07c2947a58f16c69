/* The limits on a module's shape. The validator's time and stack grow steeply with it, so they
 * are tested first, on a module that has only been read. */
#ifndef SM_SHADER_LIMITS_H
#define SM_SHADER_LIMITS_H

#include "base/error.h"
#include "ir/module.h"

bool sm_check_limits(sm_module *m, sm_error *error);

#endif
