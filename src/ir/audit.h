/* Recomputes what the edit primitives keep current, and compares. For tests and debugging. */
#ifndef SM_IR_AUDIT_H
#define SM_IR_AUDIT_H

#include "base/error.h"
#include "ir/module.h"

bool sm_audit_module(sm_module *m, sm_error *error);

#endif
