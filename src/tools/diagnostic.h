/* For the files of this folder. */
#ifndef SM_TOOLS_DIAGNOSTIC_H
#define SM_TOOLS_DIAGNOSTIC_H

#include <spirv-tools/libspirv.h>

#include "base/error.h"

enum {
    SM_NEWEST_MINOR_VERSION = 6,
};

/* Takes the diagnostic over, makes one line of it, and gives false. */
bool sm_fail_with(spv_diagnostic diagnostic, sm_error *error);

#endif
