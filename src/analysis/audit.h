/* Recomputes the analyses that claim to be current, and compares. For tests and debugging. */
#ifndef SM_ANALYSIS_AUDIT_H
#define SM_ANALYSIS_AUDIT_H

#include "base/error.h"
#include "ir/module.h"

/* Leaves the module, and what is known of it, as it was. */
bool sm_audit_analyses(sm_module *m, sm_error *error);

#endif
