/* The access modes of storage buffers. */
#ifndef SM_PIPELINE_ACCESS_H
#define SM_PIPELINE_ACCESS_H

#include "pipeline/transform.h"

/* Bits; with neither or both, a buffer may be read and written. */
enum {
    SM_READ_ACCESS = 1,
    SM_WRITE_ACCESS = 2,
    SM_UNKNOWN_ACCESS = 4, /* of a pointer that cannot be followed */
};

/* How the code uses the variable. */
uint32_t sm_access_in_use(sm_module *m, sm_id variable);

/* These two take a storage buffer of a module without decoration groups. */
bool sm_set_access(sm_transforming *t, sm_id variable, uint32_t access);
bool sm_mark_aliased(sm_transforming *t, sm_id variable);

#endif
