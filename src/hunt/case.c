#include "hunt/case.h"

#include "hunt/trial_parts.h"

bool sm_start_case(sm_case *c, sm_specimen specimen, const sm_order *order, const sm_trial *trial,
                   sm_error *error)
{
    *c = (sm_case){specimen.original, *order, trial->result, trial->signature,
                   .needs_us = trial->needs_us};
    if (c->kind != SM_WRONG_RESULT && !sm_executes_on_device(order))
        c->order.expected = NULL;
    if (c->order.expected)
        c->order.expected = sm_run_of(c->original);
    c->order.environment = sm_environment_for(specimen.variant, order->environment);
    c->order.flags = (sm_word_list){0};
    for (uint32_t i = 0; i < order->flags.count; i++)
        sm_list_push(&c->arena, &c->order.flags, order->flags.items[i]);
    if (specimen.pipeline)
        sm_pipeline_copy(&c->pipeline, specimen.pipeline);
    sm_vector_copy(&c->variant, specimen.variant);
    sm_vector_copy(&c->shrunk, specimen.variant);
    sm_restart_reduction(c, specimen.variant);
    sm_vector_copy(&c->sequence, specimen.sequence);
    sm_sequence entries;
    if (!sm_decode_sequence(&c->arena, specimen.sequence, &entries, error))
        return false;
    sm_steps_of(&entries, false, &c->steps);
    return true;
}

void sm_case_free(sm_case *c)
{
    sm_vector_free(&c->variant);
    sm_vector_free(&c->sequence);
    sm_vector_free(&c->shrunk);
    sm_vector_free(&c->steps);
    sm_vector_free(&c->reduced);
    sm_pipeline_free(&c->pipeline);
    sm_inputs_free(&c->reduced_inputs);
    sm_passage_free(&c->passage);
    sm_vector_free(&c->output);
    sm_vector_free(&c->log);
    sm_vector_free(&c->difference);
    sm_result_free(&c->actual);
    sm_baseline_free(&c->run);
    sm_arena_free(&c->arena);
}

bool sm_has_drawn_passes(const sm_case *c)
{
    const sm_target *target = c->order.target;
    return target->type == SM_SPIRV_OPT && !target->arguments.count && c->order.flags.count &&
           sm_starts_with(c->order.flags.items[0], "--");
}

bool sm_pipe_variant(sm_case *c, const sm_words *variant)
{
    const sm_baseline *run = sm_run_of(c->original);
    return sm_pass_through(&c->passage, &c->pipeline, variant, run ? &run->inputs : NULL,
                           &(sm_error){0}) &&
           (c->passage.is_followed || !c->order.expected);
}

void sm_restart_reduction(sm_case *c, const sm_words *variant)
{
    if (!sm_is_piped(c)) {
        sm_vector_copy(&c->reduced, variant);
    } else if (sm_pipe_variant(c, variant)) {
        sm_vector_copy(&c->reduced, &c->passage.piped.words);
        sm_inputs_free(&c->reduced_inputs);
        if (c->passage.is_followed)
            sm_inputs_copy(&c->reduced_inputs, &c->passage.after);
    }
}

const sm_inputs *sm_inputs_of_reduced(const sm_case *c)
{
    return sm_is_piped(c) ? &c->reduced_inputs : &c->original->baseline.inputs;
}

static bool try_on(sm_trial *trial, sm_case *c, const sm_words *module, const sm_inputs *inputs,
                   sm_error *error)
{
    sm_order order = c->order;
    if (order.expected && !order.on_device) {
        sm_baseline_free(&c->run);
        c->run = (sm_baseline){.step_limit = SM_VARIANT_STEP_LIMIT};
        if (!sm_take_baseline_of(&c->run, module, inputs, &(sm_error){0}) ||
            !sm_has_result(&c->run)) {
            sm_conclude(trial, SM_SKIPPED, "the interpreter cannot judge the module");
            return true;
        }
        order.expected = &c->run;
    }
    return sm_run_trial(trial, &order, module, error);
}

bool sm_try_case(sm_trial *trial, sm_case *c, const sm_words *module, sm_error *error)
{
    return try_on(trial, c, module, sm_inputs_of_reduced(c), error);
}

bool sm_try_variant(sm_trial *trial, sm_case *c, const sm_words *variant, sm_error *error)
{
    if (!sm_is_piped(c))
        return sm_try_case(trial, c, variant, error);
    if (sm_pipe_variant(c, variant))
        return try_on(trial, c, &c->passage.piped.words, &c->passage.after, error);
    sm_conclude(trial, SM_SKIPPED, "the pipeline does not take the module");
    return true;
}

bool sm_run_on_device(sm_trial *trial, sm_order order, const sm_original *original,
                      sm_result *result, sm_error *error)
{
    order.expected = sm_run_of(original);
    order.on_device = result;
    for (int run = 0; run < 2; run++) {
        bool ok = sm_run_trial(trial, &order, &original->shader->words, error);
        sm_result_free(result);
        if (!ok || !sm_has_passed(trial->result))
            return ok;
        sm_take_actual(trial, result);
    }
    return true;
}
