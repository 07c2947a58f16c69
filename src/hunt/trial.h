/* One run of a target on one module, and the verdict. */
#ifndef SM_HUNT_TRIAL_H
#define SM_HUNT_TRIAL_H

#include "hunt/commands.h"
#include "hunt/signature.h"
#include "run/vulkan/vulkan.h"
#include "shader/baseline.h"

/* How to run and judge a module. */
typedef struct {
    const sm_target *target;
    sm_word_list flags;
    sm_environment environment;
    /* The inputs and, if it has one, the result. With NULL the module is only compiled. */
    const sm_baseline *expected;
    const sm_result *on_device; /* what the original gave, where there is no such result; or NULL */
    double seconds;             /* a limit in place of the usual one, or 0 */
} sm_order;

typedef enum {
    SM_JUDGED,   /* its result is right */
    SM_COMPILED, /* nothing is wrong, but its result was not compared */
    SM_SKIPPED,  /* the compiler does not support it, say */
    SM_INTERRUPTED,
    /* Faults: */
    SM_CRASH,
    SM_ERROR,
    SM_INVALID_OUTPUT,
    SM_WRONG_RESULT,
    SM_TIMEOUT,
    SM_TRIAL_RESULT_COUNT,
} sm_trial_result;

static inline bool sm_has_passed(sm_trial_result result)
{
    return result <= SM_COMPILED;
}

static inline bool sm_is_fault(sm_trial_result result)
{
    return result >= SM_CRASH;
}

/* As reports spell it. */
const char *sm_trial_result_name(sm_trial_result result);

typedef struct sm_open_device sm_open_device;

/* One thread's means of running targets, and what came of its last run. Set the first three. */
typedef struct {
    const char *folder; /* its own scratch folder */
    sm_limits limits;
    const char *const *worker; /* as in sm_vulkan_options */

    sm_trial_result result;
    sm_signature signature; /* of a fault; otherwise the reason, if there is one */
    bool needs_us;          /* only spvmorph can tell that the fault is there */
    sm_outcome outcome;     /* its output is the log */
    sm_text difference;     /* of a wrong result, in words */
    sm_result actual;       /* likewise; empty if it gave none */
    double seconds;

    SM_VECTOR(sm_open_device *) devices;
    sm_module module;
    sm_arena arena;
} sm_trial;

/* The module must be valid. False if the target could not be run at all. */
bool sm_run_trial(sm_trial *trial, const sm_order *order, const sm_words *module, sm_error *error);

/* After a crash that printed nothing: runs the same again under gdb, if there is one, and adds to
 * the signature where it crashes. */
void sm_locate_crash(sm_trial *trial, const sm_order *order, const sm_words *module);

/* Moves the trial's `actual` into `result`. */
void sm_take_actual(sm_trial *trial, sm_result *result);

/* The next run on a driver is in a fresh process. */
void sm_close_devices(sm_trial *trial);

/* The version of a program, or the names and versions of a device and its driver. NULL if the
 * driver cannot be opened. */
const char *sm_ask_version(sm_trial *trial, const sm_target *target, sm_arena *arena,
                           sm_error *error);

/* What came of the last run, in a few words. */
const char *sm_trial_summary(const sm_trial *trial);

void sm_trial_free(sm_trial *trial);

#endif
