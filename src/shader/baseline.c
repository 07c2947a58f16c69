#include "shader/baseline.h"

#include "ir/binary.h"
#include "run/explain.h"
#include "run/input_facts.h"

static bool prepare(sm_baseline *baseline, sm_error *error)
{
    if (sm_prepare_launch(&baseline->launch, &baseline->module, NULL, &baseline->inputs, error))
        return true;
    baseline->launch.module = NULL;
    return false;
}

static void interpret(sm_baseline *baseline)
{
    baseline->interpretation = sm_observe(
        &baseline->launch, baseline->step_limit ? baseline->step_limit : SM_DEFAULT_STEP_LIMIT,
        &baseline->result, &baseline->seen);
}

bool sm_take_baseline(sm_baseline *baseline, const sm_shader *shader, sm_error *error)
{
    bool is_generated = !baseline->inputs.bound.count;
    sm_module_copy(&baseline->module, &shader->state.module);
    if (!prepare(baseline, error))
        return sm_fail_within(error, "%s", shader->name);
    if (is_generated)
        sm_impose_facts(&baseline->launch, &baseline->inputs, &shader->state.facts.uniforms);
    interpret(baseline);
    return true;
}

bool sm_take_baseline_of(sm_baseline *baseline, const sm_words *module, const sm_inputs *inputs,
                         sm_error *error)
{
    sm_inputs_copy(&baseline->inputs, inputs);
    if (!sm_module_read(&baseline->module, module, error) || !prepare(baseline, error))
        return false;
    interpret(baseline);
    return true;
}

void sm_baseline_free(sm_baseline *baseline)
{
    sm_observations_free(&baseline->seen);
    sm_result_free(&baseline->result);
    sm_interface_free(&baseline->launch.interface);
    sm_inputs_free(&baseline->inputs);
    sm_module_free(&baseline->module);
}

static sm_likeness compare(const sm_baseline *baseline, const sm_launch *launch, sm_result *result,
                           sm_tally *tally, sm_text *explanation)
{
    sm_interpretation run = sm_interpret(launch, SM_VARIANT_STEP_LIMIT, result);
    if (run.conclusion != SM_FINISHED) {
        sm_explain_interpretation(&run, launch, explanation);
        return run.conclusion == SM_CANNOT_JUDGE ? SM_NOT_JUDGED : SM_DIFFERENT;
    }
    sm_comparison comparison = sm_compare_results(&baseline->result, result, launch->inputs);
    *tally = comparison.tally;
    if (!comparison.part)
        return SM_SAME;
    sm_explain_difference(&comparison, &baseline->launch, launch, explanation);
    return SM_DIFFERENT;
}

sm_likeness sm_hold_to_baseline(const sm_baseline *baseline, sm_module *m, sm_tally *tally,
                                sm_text *explanation)
{
    sm_inputs inputs = {0};
    sm_launch launch = {0};
    sm_result result = {0};
    sm_error error;
    sm_likeness likeness = SM_NOT_JUDGED;
    *tally = (sm_tally){0};
    sm_inputs_copy(&inputs, &baseline->inputs);
    if (sm_prepare_launch(&launch, m, baseline->launch.interface.name, &inputs, &error))
        likeness = compare(baseline, &launch, &result, tally, explanation);
    else
        sm_text_format(explanation, "%s\n", error.message);
    sm_result_free(&result);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
    return likeness;
}
