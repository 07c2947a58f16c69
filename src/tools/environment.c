#include "tools/environment.h"

#include <assert.h>
#include <string.h>

/* The header of SPIRV-Tools 2023.1 defines this, with external linkage in C, in every file. */
#define kDefaultMaxIdBound sm_second_default_max_id_bound
#include "tools/diagnostic.h"

static const struct {
    const char *flag;
    void (*set)(spv_validator_options options, bool value);
} relaxations[SM_RELAXATION_COUNT] = {
    [SM_RELAX_BLOCK_LAYOUT] = {"--relax-block-layout", spvValidatorOptionsSetRelaxBlockLayout},
    [SM_UNIFORM_BUFFER_STANDARD_LAYOUT] = {"--uniform-buffer-standard-layout",
                                           spvValidatorOptionsSetUniformBufferStandardLayout},
    [SM_SCALAR_BLOCK_LAYOUT] = {"--scalar-block-layout", spvValidatorOptionsSetScalarBlockLayout},
    [SM_WORKGROUP_SCALAR_BLOCK_LAYOUT] = {"--workgroup-scalar-block-layout",
                                          spvValidatorOptionsSetWorkgroupScalarBlockLayout},
    [SM_SKIP_BLOCK_LAYOUT] = {"--skip-block-layout", spvValidatorOptionsSetSkipBlockLayout},
    [SM_RELAX_LOGICAL_POINTER] = {"--relax-logical-pointer",
                                  spvValidatorOptionsSetRelaxLogicalPointer},
    [SM_RELAX_STRUCT_STORE] = {"--relax-struct-store", spvValidatorOptionsSetRelaxStoreStruct},
    [SM_BEFORE_HLSL_LEGALIZATION] = {"--before-hlsl-legalization",
                                     spvValidatorOptionsSetBeforeHlslLegalization},
    [SM_ALLOW_LOCAL_SIZE_ID] = {"--allow-localsizeid", spvValidatorOptionsSetAllowLocalSizeId},
};

/* By version of SPIR-V. */
static const char *const universal_names[] = {"spv1.0", "spv1.1", "spv1.2", "spv1.3",
                                              "spv1.4", "spv1.5", "spv1.6"};
static const char *const vulkan_names[] = {"vulkan1.0",       "vulkan1.1", "vulkan1.1", "vulkan1.1",
                                           "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"};

const char *sm_relaxation_flag(sm_relaxation relaxation)
{
    return relaxations[relaxation].flag;
}

bool sm_check_environment_name(const char *name, sm_error *error)
{
    /* The library's own test looks at a prefix only, and also takes OpenCL and OpenGL. */
    spv_target_env target;
    bool is_whole = strcmp(name, "vulkan1.1spv1.4") == 0 ||
                    strlen(name) == strlen(sm_starts_with(name, "spv") ? "spv1.0" : "vulkan1.0");
    return (is_whole && (sm_starts_with(name, "spv") || sm_starts_with(name, "vulkan")) &&
            spvParseTargetEnv(name, &target)) ||
           sm_fail_usage(error,
                         "'%s' is no Vulkan or SPIR-V environment that this build knows, as "
                         "vulkan1.1 and spv1.5 are",
                         name);
}

static uint32_t minor_version(const sm_words *module)
{
    assert(module->count > SM_VERSION_WORD);
    return SM_MIN(sm_minor_version_of(module), SM_NEWEST_MINOR_VERSION);
}

sm_environment sm_universal_for(const sm_words *module, sm_environment environment)
{
    environment.name = universal_names[minor_version(module)];
    return environment;
}

static uint32_t newest_minor_named(sm_environment environment)
{
    const char *const *names = sm_is_vulkan(environment) ? vulkan_names : universal_names;
    for (uint32_t minor = SM_NEWEST_MINOR_VERSION + 1; minor--;)
        if (strcmp(names[minor], environment.name) == 0)
            return minor;
    return SM_NEWEST_MINOR_VERSION;
}

uint32_t sm_versions_barred_by(sm_environment environment)
{
    return environment.is_chosen ? 0 : SM_NEWEST_MINOR_VERSION - newest_minor_named(environment);
}

sm_environment sm_environment_for(const sm_words *module, sm_environment environment)
{
    if (environment.is_chosen && module->count > SM_VERSION_WORD &&
        minor_version(module) > newest_minor_named(environment))
        environment.name =
            (sm_is_vulkan(environment) ? vulkan_names : universal_names)[minor_version(module)];
    return environment;
}

void sm_describe_environment(sm_environment environment, sm_text *text)
{
    sm_text_add(text, environment.name);
    for (int i = 0; i < SM_RELAXATION_COUNT; i++)
        if (environment.relaxed[i])
            sm_text_format(text, " %s", relaxations[i].flag);
}

bool sm_parse_environment(const char *description, sm_arena *arena, sm_environment *environment,
                          sm_error *error)
{
    char *rest = sm_arena_format(arena, "%s", description);
    *environment = (sm_environment){.name = *rest ? strsep(&rest, " ") : NULL};
    for (const char *word; (word = strsep(&rest, " "));) {
        int i = 0;
        while (i < SM_RELAXATION_COUNT && strcmp(word, relaxations[i].flag) != 0)
            i++;
        if (i < SM_RELAXATION_COUNT)
            environment->relaxed[i] = true;
        else if (*word)
            return sm_fail_usage(error, "'%s' is no flag of spirv-val that spvmorph takes", word);
    }
    return !environment->name || sm_check_environment_name(environment->name, error);
}

/* Names for ids take a third of the time, and only a complaint has a use for them. `diagnostic`
 * is the caller's to destroy. */
static bool run_validator(const sm_words *module, sm_environment environment, bool names_ids,
                          spv_diagnostic *diagnostic)
{
    spv_target_env target;
    bool known = spvParseTargetEnv(sm_environment_for(module, environment).name, &target);
    assert(known);
    spv_context context = spvContextCreate(target);
    spv_validator_options options = spvValidatorOptionsCreate();
    for (int i = 0; i < SM_RELAXATION_COUNT; i++)
        if (environment.relaxed[i])
            relaxations[i].set(options, true);
    spvValidatorOptionsSetFriendlyNames(options, names_ids);
    spv_const_binary_t binary = {module->items, module->count};
    *diagnostic = NULL;
    spv_result_t result = spvValidateWithOptions(context, options, &binary, diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

bool sm_is_valid(const sm_words *module, sm_environment environment)
{
    spv_diagnostic diagnostic;
    bool valid = run_validator(module, environment, false, &diagnostic);
    spvDiagnosticDestroy(diagnostic);
    return valid;
}

bool sm_validate(const sm_words *module, sm_environment environment, sm_error *error)
{
    spv_diagnostic diagnostic;
    if (run_validator(module, environment, false, &diagnostic)) {
        spvDiagnosticDestroy(diagnostic);
        return true;
    }
    if (diagnostic && strchr(diagnostic->error, '%')) {
        spvDiagnosticDestroy(diagnostic);
        run_validator(module, environment, true, &diagnostic);
    }
    return sm_fail_with(diagnostic, error);
}

bool sm_choose_environment(const sm_words *module, sm_environment *environment, sm_error *error)
{
    if (environment->name)
        return sm_validate(module, *environment, error);

    /* Each adds to those before it. All are features that a device may have. */
    static const sm_relaxation features[] = {
        SM_SCALAR_BLOCK_LAYOUT, SM_WORKGROUP_SCALAR_BLOCK_LAYOUT, SM_ALLOW_LOCAL_SIZE_ID};
    environment->is_chosen = true;
    sm_environment vulkan = *environment;
    vulkan.name = vulkan_names[minor_version(module)];
    for (size_t tried = 0; !environment->universal; vulkan.relaxed[features[tried++]] = true) {
        if (sm_is_valid(module, vulkan)) {
            *environment = vulkan;
            return true;
        }
        if (tried == SM_COUNT_OF(features))
            break;
    }
    *environment = sm_universal_for(module, *environment);
    if (sm_is_valid(module, *environment))
        return true;
    environment->relaxed[SM_SCALAR_BLOCK_LAYOUT] = true;
    return sm_validate(module, *environment, error);
}
