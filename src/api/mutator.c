#include <string.h>

#include "api/handles.h"
#include "mutate/dump.h"

struct spvmorph_mutator {
    sm_mutator inner;
    sm_mutator_settings settings;
    sm_text environment;
    sm_arena arena;
};

static bool apply_settings(spvmorph_mutator *mutator, const char *const *assignments,
                           sm_error *error)
{
    mutator->settings = sm_default_mutator_settings();
    for (; assignments && *assignments; assignments++) {
        const sm_setting *setting = sm_setting_in(*assignments);
        if (!setting || setting->scope != SM_OF_A_MUTATOR)
            return sm_fail_usage(error, "'%s' is not NAME=VALUE for a setting of one mutator",
                                 *assignments);
        const char *value = sm_arena_format(&mutator->arena, "%s", strchr(*assignments, '=') + 1);
        if (!sm_apply_setting(&mutator->settings, setting, value, error))
            return sm_fail_within(error, "%s", setting->name);
    }
    return true;
}

static bool start(spvmorph_context *context, const spvmorph_module *module,
                  spvmorph_mutator_kind kind, const spvmorph_mutator_options *options,
                  spvmorph_mutator *mutator)
{
    static const sm_mutator_kind kinds[] = {[SPVMORPH_FUZZ_MUTATOR] = SM_FUZZ_MUTATOR,
                                            [SPVMORPH_OPT_MUTATOR] = SM_OPT_MUTATOR,
                                            [SPVMORPH_REDUCE_MUTATOR] = SM_REDUCE_MUTATOR};
    if ((size_t)kind >= SM_COUNT_OF(kinds))
        return sm_fail_usage(&context->error, "there is no mutator of kind %d", (int)kind);
    if (!apply_settings(mutator, options->settings, &context->error) ||
        (sm_needs_helper(&mutator->settings, kinds[kind]) &&
         !sm_start_helper(&context->helper, &mutator->settings, &context->error)))
        return false;
    sm_describe_environment(module->shader.environment, &mutator->environment);
    sm_start_mutator(&mutator->inner,
                     (sm_mutator_setup){kinds[kind], options->seed, mutator->environment.items,
                                        &mutator->settings, &context->helper,
                                        sm_donors_behind(options->donors)},
                     &module->shader.words);
    return true;
}

spvmorph_status spvmorph_mutator_create(spvmorph_context *context, const spvmorph_module *module,
                                        spvmorph_mutator_kind kind,
                                        const spvmorph_mutator_options *options,
                                        spvmorph_mutator **mutator)
{
    spvmorph_mutator_options ours = {0};
    *mutator = sm_allocate(sizeof **mutator);
    bool ok = sm_take_options(context, &ours, sizeof ours, options) &&
              start(context, module, kind, &ours, *mutator);
    if (!ok) {
        spvmorph_mutator_destroy(*mutator);
        *mutator = NULL;
    }
    return sm_status_of(context, ok);
}

spvmorph_mutation spvmorph_mutator_mutate(spvmorph_mutator *mutator, bool *changed)
{
    static const spvmorph_mutation statuses[] = {[SM_BATCH_COMPLETE] = SPVMORPH_COMPLETE,
                                                 [SM_LIMIT_REACHED] = SPVMORPH_LIMIT_REACHED,
                                                 [SM_STUCK] = SPVMORPH_STUCK,
                                                 [SM_INVALID] = SPVMORPH_INVALID};
    sm_mutation done = sm_mutate(&mutator->inner);
    if (changed)
        *changed = done.changed;
    return statuses[done.status];
}

const uint32_t *spvmorph_mutator_words(const spvmorph_mutator *mutator, size_t *word_count)
{
    return sm_lend_words(&mutator->inner.words, word_count);
}

const char *spvmorph_mutator_errors(const spvmorph_mutator *mutator)
{
    return sm_text_string(&mutator->inner.errors);
}

spvmorph_status spvmorph_mutator_dump(spvmorph_context *context, const spvmorph_mutator *mutator,
                                      const char *folder)
{
    uint32_t serial = 0;
    return sm_status_of(context,
                        sm_dump_mutator(&mutator->inner, folder, &serial, &context->error));
}

void spvmorph_mutator_destroy(spvmorph_mutator *mutator)
{
    if (mutator) {
        sm_mutator_free(&mutator->inner);
        sm_vector_free(&mutator->environment);
        sm_arena_free(&mutator->arena);
    }
    free(mutator);
}
