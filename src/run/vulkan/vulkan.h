/* Runs shaders on a Vulkan driver, or only compiles them. */
#ifndef SM_RUN_VULKAN_VULKAN_H
#define SM_RUN_VULKAN_VULKAN_H

#include "process/command.h"
#include "run/result.h"

typedef struct {
    const char *icd;    /* a driver's JSON file, or NULL for those installed */
    const char *device; /* an index, or part of a name; NULL for the first */
    bool validate;      /* with the Khronos layers, whose first complaint fails the run */
    /* The command that starts a worker, which must call sm_serve_vulkan. It ends with NULL. Without
     * one the driver is loaded into this process, and there are no limits. */
    const char *const *worker;
    const char *const *environment; /* the worker's further NAME=VALUE; ends with NULL, or is */
    sm_limits limits;               /* for each shader */
} sm_vulkan_options;

typedef enum {
    SM_DEVICE_DONE,
    SM_DEVICE_UNSUPPORTED, /* it lacks something that the module needs, or we cannot supply it */
    SM_DEVICE_ERROR,       /* a call failed: compiling, say */
    SM_DEVICE_MISUSED,     /* the validation layers complained */
    SM_DEVICE_LOST,
    SM_DEVICE_CRASHED,
    SM_DEVICE_TIMED_OUT,
    SM_DEVICE_OUT_OF_MEMORY,
    SM_DEVICE_STOPPED, /* by `limits.stop` */
} sm_device_ending;

/* A zeroed one may be filled. Free its two texts after. */
typedef struct {
    sm_device_ending ending;
    int signal;      /* that ended the worker, or 0 */
    sm_text message; /* one line, unless it is done */
    sm_text log;     /* what the driver printed meanwhile */
} sm_device_outcome;

typedef struct sm_vulkan sm_vulkan;

/* NULL if there is no loader, driver or such device. The options must outlast it. */
sm_vulkan *sm_open_vulkan(const sm_vulkan_options *options, sm_error *error);
void sm_close_vulkan(sm_vulkan *vulkan);
/* The names and versions of the device and its driver. */
const char *sm_vulkan_description(const sm_vulkan *vulkan);

/* Runs a compute, fragment or vertex shader. Without `result` it only creates a pipeline, for any
 * stage. A worker that has ended is started again; false only if that fails. */
bool sm_run_on_vulkan(sm_vulkan *vulkan, const sm_launch *launch, sm_result *result,
                      sm_device_outcome *outcome, sm_error *error);

/* The life of a worker. */
bool sm_serve_vulkan(sm_error *error);

#endif
