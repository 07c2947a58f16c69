/* Tries a finding again, perhaps on another build of its compiler. */
#ifndef SM_HUNT_RETEST_H
#define SM_HUNT_RETEST_H

#include "hunt/trial.h"

typedef enum {
    SM_STILL_THERE,
    SM_FIXED,
    SM_CANNOT_TELL, /* another fault hides it, say */
    SM_NOT_TRIED,   /* none of the targets is for it */
} sm_retest_verdict;

typedef struct {
    /* If there are any, each finding is tried on the one that has its target's name, or else on the
     * first of its type. They are located. */
    sm_targets targets;
    const char *program; /* in the place of the recorded one, or NULL */
    const char *module;  /* in the place of the reduced one, or NULL */
    double seconds;      /* these two are 0 where the recorded limits apply */
    uint32_t resident_mib;
} sm_retest_options;

typedef struct {
    const char *folder;
    const char *title; /* the fault, in a line */
    bool was_fixed;    /* as it is recorded */
    sm_retest_verdict verdict;
    const char *reason; /* why it cannot tell, or empty */
    const char *log;
} sm_retest;

/* Set its folder and, unless that has a record, its title. Texts live in the arena. */
void sm_run_retest(sm_retest *retest, sm_trial *trial, const sm_retest_options *options,
                   sm_arena *arena);

/* Makes the verdict the recorded state, if it is a clear one. */
bool sm_record_retest(const sm_retest *retest, sm_error *error);

/* Whether a gate must fail. */
static inline bool sm_has_changed(const sm_retest *retest)
{
    return retest->verdict != SM_NOT_TRIED &&
           retest->verdict != (retest->was_fixed ? SM_FIXED : SM_STILL_THERE);
}

/* "fixed", "back again" and so on. */
const char *sm_retest_summary(const sm_retest *retest);

/* Appends a report with a test for each. */
void sm_retests_as_junit(const sm_retest *retests, uint32_t count, sm_text *xml);

#endif
