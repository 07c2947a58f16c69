/* Tells apart faults that come with no message, by what is left of their modules and sequences. */
#ifndef SM_HUNT_SHAPE_H
#define SM_HUNT_SHAPE_H

#include "hunt/case.h"

/* Sets its signature: the telling operations of its reduced module, and of those only the ones that
 * the compiler has changed, where that can be seen. If it could not be reduced, its kinds. The last
 * of a drawn list of passes goes in front, since without that one the fault is gone. */
void sm_name_by_shape(sm_case *c);

/* Those of its shrunk sequence, bar the ones that only prepare for others; or "none". */
const char *sm_kinds_of_case(const sm_case *c, sm_arena *arena);
/* The same for two cases that have the same kinds, flags and transforms, and add the same
 * operations. Never 0.
 */
uint32_t sm_hash_shrunk(const sm_case *c);

typedef struct {
    const char *signature, *kinds;
} sm_shape;

bool sm_is_same_shape(sm_shape a, sm_shape b);

/* Appends all the operations of a module, in the form of a signature. */
void sm_list_operations(const sm_words *module, sm_text *text);
/* Whether a module with those might be reduced to that signature. */
bool sm_may_have_shape(const char *operations, const char *signature);

#endif
