/* The rules that a module is held to, in the terms of spirv-val's command line. */
#ifndef SM_TOOLS_ENVIRONMENT_H
#define SM_TOOLS_ENVIRONMENT_H

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

enum {
    SM_VERSION_WORD = 1
};

static inline uint32_t sm_minor_version_of(const sm_words *module)
{
    return module->items[SM_VERSION_WORD] >> 8 & 0xff;
}

typedef enum {
    SM_RELAX_BLOCK_LAYOUT,
    SM_UNIFORM_BUFFER_STANDARD_LAYOUT,
    SM_SCALAR_BLOCK_LAYOUT,
    SM_WORKGROUP_SCALAR_BLOCK_LAYOUT,
    SM_SKIP_BLOCK_LAYOUT,
    SM_RELAX_LOGICAL_POINTER,
    SM_RELAX_STRUCT_STORE,
    SM_BEFORE_HLSL_LEGALIZATION,
    SM_ALLOW_LOCAL_SIZE_ID,
    SM_RELAXATION_COUNT,
} sm_relaxation;

/* "--scalar-block-layout" and so on. */
const char *sm_relaxation_flag(sm_relaxation relaxation);

/* A zeroed one leaves all to sm_choose_environment. */
typedef struct {
    const char *name; /* as `--target-env` spells it */
    bool universal;   /* without a name: do not try Vulkan */
    bool relaxed[SM_RELAXATION_COUNT];
    bool is_chosen; /* and not named by the user, so it moves on with a module's version */
} sm_environment;

static inline bool sm_is_vulkan(sm_environment environment)
{
    return sm_starts_with(environment.name, "vulkan");
}

/* A usage error unless this build has a Vulkan or universal environment of that name. */
bool sm_check_environment_name(const char *name, sm_error *error);

/* The module's own version of universal SPIR-V, with the same relaxations. */
sm_environment sm_universal_for(const sm_words *module, sm_environment environment);

/* The same, unless it was chosen for an earlier version than the module has. */
sm_environment sm_environment_for(const sm_words *module, sm_environment environment);
/* How many of the latest versions of SPIR-V it neither takes nor may move on to. */
uint32_t sm_versions_barred_by(sm_environment environment);

/* Appends the name and the flags. */
void sm_describe_environment(sm_environment environment, sm_text *text);
/* The reverse. An empty description leaves all to sm_choose_environment. */
bool sm_parse_environment(const char *description, sm_arena *arena, sm_environment *environment,
                          sm_error *error);

/* By sm_environment_for. On failure the message is the validator's, on one line. */
bool sm_validate(const sm_words *module, sm_environment environment, sm_error *error);
/* Quicker to say no, since it words no complaint. */
bool sm_is_valid(const sm_words *module, sm_environment environment);

/* Validates the module. If the environment has no name, it becomes the strictest that the module
 * passes: the oldest Vulkan that takes its version, that with more layouts allowed, or universal.
 */
bool sm_choose_environment(const sm_words *module, sm_environment *environment, sm_error *error);

#endif
