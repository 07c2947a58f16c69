#include "api/handles.h"
#include "base/file.h"
#include "run/explain.h"
#include "run/sources.h"

static bool gather(spvmorph_context *context, const spvmorph_module *module,
                   const spvmorph_run_options *options, spvmorph_result *result)
{
    sm_bind *binds = sm_arena_new(&result->arena, sm_bind, options->binding_count);
    for (size_t i = 0; i < options->binding_count; i++) {
        const spvmorph_binding *given = &options->bindings[i];
        const char *name = sm_arena_format(&result->arena, "bindings[%zu]", i);
        if (!given->data || given->byte_count > (size_t)SM_MAX_FILE_MIB << 20)
            return sm_fail_usage(&context->error, "%s has no data, or over %d MiB", name,
                                 SM_MAX_FILE_MIB);
        binds[i] = (sm_bind){given->set, given->binding, given->element,
                             name,       given->data,    given->byte_count};
    }
    sm_input_sources sources = {
        &module->shader.state.facts.uniforms,
        options->inputs_file,
        binds,
        (uint32_t)options->binding_count,
        .has_seed = options->seed,
        .seed = options->seed,
        .groups = {options->groups[0], options->groups[1], options->groups[2]},
        .width = options->width,
        .height = options->height,
        .module_name = module->shader.name,
        .entry_point = options->entry_point,
        .warnings = context->warnings,
    };
    sm_baseline *run = &result->run;
    sm_module_copy(&run->module, &module->shader.state.module);
    return sm_gather_inputs(&run->launch, &run->module, &run->inputs, &sources, &context->error);
}

static void interpret(spvmorph_result *result, uint64_t step_limit)
{
    sm_baseline *run = &result->run;
    sm_text text = {0};
    run->interpretation =
        sm_interpret(&run->launch, step_limit ? step_limit : SM_DEFAULT_STEP_LIMIT, &run->result);
    if (!sm_has_result(run)) {
        sm_explain_interpretation(&run->interpretation, &run->launch, &text);
        sm_result_free(&run->result);
    }
    result->explanation = sm_arena_format(&result->arena, "%s", sm_text_string(&text));
    result->names = sm_arena_new(&result->arena, const char *, run->result.count);
    for (uint32_t i = 0; i < run->result.count; i++) {
        text.count = 0;
        sm_name_part(&run->result.items[i], &text);
        result->names[i] = sm_arena_format(&result->arena, "%s", sm_text_string(&text));
    }
    sm_vector_free(&text);
}

spvmorph_status spvmorph_run(spvmorph_context *context, const spvmorph_module *module,
                             const spvmorph_run_options *options, spvmorph_result **result)
{
    spvmorph_run_options ours = {0};
    *result = sm_allocate(sizeof **result);
    bool ok = sm_take_options(context, &ours, sizeof ours, options) &&
              gather(context, module, &ours, *result);
    if (ok) {
        interpret(*result, ours.step_limit);
    } else {
        spvmorph_result_destroy(*result);
        *result = NULL;
    }
    return sm_status_of(context, ok);
}

spvmorph_conclusion spvmorph_result_conclusion(const spvmorph_result *result)
{
    static const spvmorph_conclusion conclusions[] = {
        [SM_FINISHED] = SPVMORPH_FINISHED,
        [SM_UNDEFINED_BEHAVIOUR] = SPVMORPH_UNDEFINED_BEHAVIOUR,
        [SM_OUT_OF_STEPS] = SPVMORPH_OUT_OF_STEPS,
        [SM_CANNOT_JUDGE] = SPVMORPH_CANNOT_JUDGE,
    };
    return conclusions[result->run.interpretation.conclusion];
}

const char *spvmorph_result_explanation(const spvmorph_result *result)
{
    return result->explanation;
}

const void *spvmorph_result_part(const spvmorph_result *result, size_t index, const char **name,
                                 size_t *byte_count)
{
    if (index >= result->run.result.count)
        return NULL;
    const sm_bytes *bytes = &result->run.result.items[index].bytes;
    if (name)
        *name = result->names[index];
    *byte_count = bytes->count;
    return bytes->count ? (const void *)bytes->items : "";
}

spvmorph_status spvmorph_result_compare(spvmorph_context *context, const spvmorph_result *expected,
                                        const spvmorph_result *actual, const char **difference)
{
    *difference = NULL;
    if (!sm_has_result(&expected->run) || !sm_has_result(&actual->run))
        return sm_status_of(context, sm_fail_input(&context->error, "a run has not finished"));
    sm_comparison comparison =
        sm_compare_results(&expected->run.result, &actual->run.result, &expected->run.inputs);
    context->difference.count = 0;
    if (comparison.part) {
        sm_explain_difference(&comparison, &expected->run.launch, &actual->run.launch,
                              &context->difference);
        *difference = context->difference.items;
    }
    return SPVMORPH_OK;
}

void spvmorph_result_destroy(spvmorph_result *result)
{
    if (result) {
        sm_baseline_free(&result->run);
        sm_arena_free(&result->arena);
    }
    free(result);
}
