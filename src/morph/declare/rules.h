/* Rules that several kinds of declaration share. */
#ifndef SM_MORPH_DECLARE_RULES_H
#define SM_MORPH_DECLARE_RULES_H

#include "morph/kind.h"

/* A type, and not a function type. */
bool sm_is_data_type(const sm_module *m, sm_id type);

/* The sets of types that spirv-fuzz's kinds accept. All are wider than sm_is_plain_type. */
typedef enum {
    SM_DATA_SHAPE,      /* numbers, and sized arrays and non-block structs of this shape */
    SM_PARAMETER_SHAPE, /* likewise, with Function, Private and Workgroup pointers at any level */
    SM_COPYABLE_SHAPE,  /* numbers, sized arrays of anything, and any structs of this shape */
} sm_shape;

bool sm_has_shape(sm_module *m, sm_id type, sm_shape shape);

/* Function, Private or Workgroup: the memory that a shader declares for itself. */
static inline bool sm_is_own_storage(uint32_t storage_class)
{
    return storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate ||
           storage_class == SpvStorageClassWorkgroup;
}

/* Each of these gives the reason against, or NULL. */

/* Whether spirv-fuzz accepts the type as an array's element or a struct's member. */
const char *sm_why_not_part(const sm_module *m, sm_id type);
/* Whether it is also sound there. */
const char *sm_why_not_sound_part(sm_module *m, sm_id type);
/* Whether a new Function, Private or Workgroup variable can have this type and initializer. */
const char *sm_why_not_variable(sm_module *m, sm_id pointer_type, sm_id initializer);

/* Records the irrelevance that a new constant or variable asks for. */
void sm_claim_if(sm_state *s, bool wanted, sm_claim claim, sm_id id);

#endif
