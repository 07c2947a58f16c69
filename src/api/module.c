/* The handles that hold modules: inputs, donors and outputs. */
#include "api/handles.h"

static bool take_environment(spvmorph_context *context, const spvmorph_module_options *theirs,
                             spvmorph_module *module, sm_environment *environment)
{
    spvmorph_module_options options = {0};
    return sm_take_options(context, &options, sizeof options, theirs) &&
           sm_parse_environment(options.environment ? options.environment : "",
                                &module->shader.arena, environment, &context->error);
}

static spvmorph_status finish(spvmorph_context *context, bool ok, spvmorph_module **module)
{
    if (!ok) {
        spvmorph_module_destroy(*module);
        *module = NULL;
    }
    return sm_status_of(context, ok);
}

spvmorph_status spvmorph_module_create(spvmorph_context *context, const void *binary,
                                       size_t byte_count, const spvmorph_module_options *options,
                                       spvmorph_module **module)
{
    sm_environment environment;
    sm_bytes bytes = {0};
    *module = sm_allocate(sizeof **module);
    bool ok = take_environment(context, options, *module, &environment) &&
              sm_take_bytes(context, binary, byte_count, &bytes) &&
              sm_shader_read(&(*module)->shader, "the module", &bytes, &context->error) &&
              sm_shader_validate(&(*module)->shader, environment, &context->error);
    sm_vector_free(&bytes);
    return finish(context, ok, module);
}

spvmorph_status spvmorph_module_load(spvmorph_context *context, const char *path,
                                     const spvmorph_module_options *options,
                                     spvmorph_module **module)
{
    sm_load_options loading = {.warnings = context->warnings};
    *module = sm_allocate(sizeof **module);
    bool ok = take_environment(context, options, *module, &loading.environment) &&
              sm_shader_load(&(*module)->shader, path, loading, &context->error);
    return finish(context, ok, module);
}

spvmorph_status spvmorph_module_add_facts(spvmorph_context *context, spvmorph_module *module,
                                          const char *json, size_t byte_count)
{
    sm_bytes bytes = {0};
    bool ok = sm_take_bytes(context, json, byte_count, &bytes) &&
              sm_shader_add_facts(&module->shader, "the facts", &bytes, context->warnings,
                                  &context->error);
    sm_vector_free(&bytes);
    return sm_status_of(context, ok);
}

const uint32_t *spvmorph_module_words(const spvmorph_module *module, size_t *word_count)
{
    return sm_lend_words(&module->shader.words, word_count);
}

void spvmorph_module_destroy(spvmorph_module *module)
{
    if (module)
        sm_shader_free(&module->shader);
    free(module);
}

spvmorph_donors *spvmorph_donors_create(void)
{
    return sm_allocate(sizeof(spvmorph_donors));
}

void spvmorph_donors_add(spvmorph_donors *donors, const spvmorph_module *module)
{
    sm_add_valid_donor(&donors->all, &module->shader.words);
}

void spvmorph_donors_destroy(spvmorph_donors *donors)
{
    if (donors)
        sm_valid_donors_free(&donors->all);
    free(donors);
}

spvmorph_status sm_hand_over(spvmorph_context *context, bool ok, spvmorph_output *output,
                             spvmorph_output **place)
{
    *place = ok ? output : NULL;
    if (!ok)
        spvmorph_output_destroy(output);
    return sm_status_of(context, ok);
}

const uint32_t *spvmorph_output_words(const spvmorph_output *output, size_t *word_count)
{
    return sm_lend_words(&output->words, word_count);
}

const void *spvmorph_output_sequence(const spvmorph_output *output, size_t *byte_count)
{
    *byte_count = output->sequence.bytes.count;
    return *byte_count ? (const void *)output->sequence.bytes.items : "";
}

size_t spvmorph_output_entry_count(const spvmorph_output *output)
{
    return output->sequence.count;
}

void spvmorph_output_destroy(spvmorph_output *output)
{
    if (output) {
        sm_vector_free(&output->words);
        sm_vector_free(&output->sequence.bytes);
    }
    free(output);
}
