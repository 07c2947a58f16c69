/* The optimiser of SPIRV-Tools. It is large, so only spvmorph-helper links it. */
#ifndef SM_TOOLS_OPTIMISER_H
#define SM_TOOLS_OPTIMISER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void (*take_module)(void *context, const uint32_t *words, size_t count);
    void (*take_message)(void *context, const char *message);
    void *context;
} sm_optimiser_sink;

/* Runs the pass that spirv-opt has this flag for, on a module that it does not validate. */
bool sm_run_optimiser_pass(const char *environment, const char *flag, const uint32_t *words,
                           size_t count, sm_optimiser_sink sink);

#ifdef __cplusplus
}
#endif

#endif
