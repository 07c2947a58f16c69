/* A campaign's folder keeps its findings and counts in an SQLite database. One thread at a time.
 *
 * Each hunt counts under a name of its own, and totals are sums over hunts. So merging is a union,
 * whatever the order and however often. */
#ifndef SM_HUNT_STORE_H
#define SM_HUNT_STORE_H

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/list.h"
#include "base/vector.h"

/* Within a campaign's folder, where a finding's is written before it is complete. */
#define SM_STAGING ".spvmorph-staging"

typedef struct sm_store sm_store;

/* For a writer, which has the folder to itself: makes it and the database if need be. */
sm_store *sm_store_create(const char *folder, sm_error *error);
/* For reading. */
sm_store *sm_store_open(const char *folder, sm_error *error);
void sm_store_close(sm_store *store);

/* What tells one finding from another. */
typedef struct {
    const char *target, *kind, *signature;
} sm_target_fault;

typedef enum {
    SM_FINDING,
    SM_INTERMITTENT, /* it does not show every time */
    SM_OUR_BUG,      /* the variant was invalid, or did not mean the same */
    SM_UNCONFIRMED,  /* variant and original differ on a device, and the interpreter cannot judge */
} sm_standing;

typedef struct {
    sm_target_fault fault;
    sm_standing standing;
    uint64_t count;
    const char *dir;  /* relative to the campaign's folder */
    uint32_t entries; /* left after shrinking; 0 if the original shows the fault */
    uint32_t added_instructions;
    uint32_t instructions; /* of the reduced module */
    bool is_finished;      /* neither shrinking nor reducing was cut short */
    uint32_t hits, runs;   /* of the reduced module, in fresh processes */
    uint32_t checksum;     /* of the variant, to settle ties */
} sm_finding;

/* How many runs of a target had one outcome, for one reason. */
typedef struct {
    const char *target;
    /* "judged" (its result was right), "compiled" (its result was not compared), "skipped",
     * "ignored", or the kind of a fault. */
    const char *outcome;
    const char *reason; /* may be empty */
    uint64_t count;
} sm_outcome_count;

typedef struct {
    uint64_t variants;
    SM_LIST(sm_finding) findings;       /* by target, kind and signature */
    SM_LIST(sm_finding) set_apart;      /* likewise: those of another standing */
    SM_LIST(sm_outcome_count) outcomes; /* by target, outcome and reason */
} sm_report;

bool sm_store_report(sm_store *store, sm_arena *arena, sm_report *report, sm_error *error);

/* How far a hunt has got. */
typedef struct {
    uint64_t seed;
    uint64_t variants, next_index;
    SM_VECTOR(uint64_t) begun; /* the indexes of variants that have not been seen to the end */
    double seconds;
    bool is_finished;
} sm_progress;

/* Takes up the hunt that had this command line, with its seed, if it did not finish. Otherwise
 * starts one, with the seed in `progress`, where the last of that seed and shard ended. */
bool sm_store_begin(sm_store *store, const char *command, const char *shard, sm_progress *progress,
                    sm_error *error);

/* These three count for that hunt. They reach the disk with the next call of the last. */
bool sm_store_sight(sm_store *store, sm_target_fault fault, sm_error *error);
bool sm_store_count(sm_store *store, sm_outcome_count outcome, sm_error *error);
bool sm_store_save(sm_store *store, sm_progress progress, sm_error *error);

/* Its folder is in place. It replaces any other for its fault; its count is ignored. */
bool sm_store_put(sm_store *store, const sm_finding *finding, sm_error *error);

/* For a case that is about to be put under another signature: its sightings go with it. */
bool sm_store_rename(sm_store *store, sm_target_fault fault, const char *signature,
                     sm_error *error);
bool sm_store_remove(sm_store *store, sm_target_fault fault, sm_error *error);

/* Takes in the counts of another store. */
bool sm_store_merge_counts(sm_store *store, sm_store *other, sm_error *error);

#endif
