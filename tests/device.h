/* How soak and crosscheck use a Vulkan driver. Each program is its own worker. */
#ifndef SM_TESTS_DEVICE_H
#define SM_TESTS_DEVICE_H

#include <string.h>

#include "run/explain.h"
#include "run/vulkan/vulkan.h"
#include "shader/baseline.h"

static inline bool is_worker(int argc, char **argv)
{
    return argc == 2 && strcmp(argv[1], "vulkan-worker") == 0;
}

static inline sm_vulkan_options options_for_driver(const char *icd)
{
    static const char *const worker[] = {"/proc/self/exe", "vulkan-worker", NULL};
    return (sm_vulkan_options){.icd = icd, .worker = worker, .limits = {.seconds = 30}};
}

/* Not judged if the driver gives no result. If the baseline has none, any is the same. */
static inline sm_likeness hold_device_to(const sm_baseline *baseline, sm_vulkan *vulkan,
                                         sm_module *m, sm_text *why)
{
    sm_inputs inputs = {0};
    sm_launch launch = {0};
    sm_result result = {0};
    sm_device_outcome outcome = {0};
    sm_error error;
    sm_likeness likeness = SM_NOT_JUDGED;
    sm_inputs_copy(&inputs, &baseline->inputs);
    if (!sm_prepare_launch(&launch, m, NULL, &inputs, &error) ||
        !sm_run_on_vulkan(vulkan, &launch, &result, &outcome, &error)) {
        sm_text_format(why, "%s\n", error.message);
    } else if (outcome.ending != SM_DEVICE_DONE) {
        sm_text_format(why, "on the driver: %s\n", sm_text_string(&outcome.message));
    } else {
        sm_comparison comparison = {0};
        if (sm_has_result(baseline))
            comparison = sm_compare_results(&baseline->result, &result, &inputs);
        if (comparison.part)
            sm_explain_difference(&comparison, &baseline->launch, NULL, why);
        likeness = comparison.part ? SM_DIFFERENT : SM_SAME;
    }
    sm_vector_free(&outcome.message);
    sm_vector_free(&outcome.log);
    sm_result_free(&result);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
    return likeness;
}

#endif
