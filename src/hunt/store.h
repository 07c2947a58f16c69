/* A campaign's folder keeps its findings and counts in an SQLite database. One thread at a time. */
#ifndef SM_HUNT_STORE_H
#define SM_HUNT_STORE_H

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/list.h"

typedef struct sm_store sm_store;

/* For a hunt, which has the folder to itself: makes it and the database if need be, and forgets
 * findings that an earlier hunt met but did not live to write. */
sm_store *sm_store_create(const char *folder, sm_error *error);
/* For reading. */
sm_store *sm_store_open(const char *folder, sm_error *error);
void sm_store_close(sm_store *store);

/* What tells one finding from another. */
typedef struct {
    const char *target, *kind, *signature;
} sm_target_fault;

typedef struct {
    sm_target_fault fault;
    uint64_t count;
    const char *dir;  /* relative to the campaign's folder */
    uint32_t entries; /* left after shrinking */
    uint32_t added_instructions;
    bool fully_shrunk;
} sm_finding;

/* Counts a sighting, and says whether it is this hunt's first. If so, `earlier` is what an earlier
 * hunt made of the fault, and has no `dir` if none did. */
bool sm_store_sight(sm_store *store, sm_target_fault fault, sm_arena *arena, bool *is_first,
                    sm_finding *earlier, sm_error *error);
/* A finding is listed from this call on. */
bool sm_store_complete(sm_store *store, const sm_finding *finding, sm_error *error);
/* For a first sighting that did not hold up: the next will count as the first. */
bool sm_store_retract(sm_store *store, sm_target_fault fault, sm_error *error);

bool sm_store_add_variants(sm_store *store, uint64_t count, sm_error *error);

typedef struct {
    uint64_t variants;
    SM_LIST(sm_finding) findings; /* by target, kind and signature */
} sm_report;

bool sm_store_report(sm_store *store, sm_arena *arena, sm_report *report, sm_error *error);

#endif
