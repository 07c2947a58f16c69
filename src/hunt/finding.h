/* A finding's folder: all that a maintainer needs. */
#ifndef SM_HUNT_FINDING_H
#define SM_HUNT_FINDING_H

#include "hunt/case.h"

/* Who made the folder, and on what. */
typedef struct {
    const char *program; /* the path of spvmorph */
    const char *version; /* one line */
} sm_maker;

/* Its row in the store. The folder's name is the same whenever this fault is met. */
sm_finding sm_finding_of(const sm_case *c, sm_arena *arena);

/* Into a folder that is new. */
bool sm_write_case(const sm_case *c, sm_maker maker, const char *folder, sm_error *error);

/* Moves a complete folder to `path`, in the place of any that is there. */
bool sm_place_folder(const char *complete, const char *path, sm_error *error);

/* The texts in it; each appends. `amber` is the Amber script, or empty. */
void sm_write_script(const sm_case *c, sm_maker maker, sm_text *script);
void sm_write_issue(const sm_case *c, const char *versions, const char *assembly, const char *amber,
                    sm_text *issue);

#endif
