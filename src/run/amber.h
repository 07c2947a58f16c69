/* A launch as a script for Amber, which the authors of drivers and the Vulkan CTS can run. */
#ifndef SM_RUN_AMBER_H
#define SM_RUN_AMBER_H

#include "base/text.h"
#include "run/result.h"

/* Appends an AmberScript that needs no other file, and that fails unless the device's result agrees
 * with `expected`, the interpreter's. If that is NULL the script checks nothing. Where Amber cannot
 * express the launch, this gives the reason and leaves `script` as it was. */
bool sm_write_amber(const sm_launch *launch, const sm_result *expected, sm_text *script,
                    sm_error *error);

#endif
