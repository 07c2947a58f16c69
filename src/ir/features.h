/* What a module's preamble enables. */
#ifndef SM_IR_FEATURES_H
#define SM_IR_FEATURES_H

#include "ir/module.h"

/* Declared, or implied by one that is. */
bool sm_has_capability(const sm_module *m, SpvCapability capability);
bool sm_has_extension(const sm_module *m, const char *name);

static inline bool sm_reconverges_maximally(const sm_module *m)
{
    return sm_has_extension(m, "SPV_KHR_maximal_reconvergence");
}

/* Of an OpBranchConditional. */
static inline bool sm_forbids_equal_targets(const sm_module *m)
{
    return sm_minor_version(m) >= 6 || sm_reconverges_maximally(m);
}

/* From SPIR-V 1.4 an entry point lists every global variable that it uses. */
static inline bool sm_interfaces_list_all_globals(const sm_module *m)
{
    return sm_minor_version(m) >= 4;
}

#endif
