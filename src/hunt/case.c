#include "hunt/case.h"

#include "hunt/trial_parts.h"

/* A variant does more than its original, but what it adds is bounded. */
#define STEP_LIMIT (20 * (uint64_t)SM_DEFAULT_STEP_LIMIT)

bool sm_start_case(sm_case *c, const sm_original *original, const sm_order *order,
                   const sm_trial *trial, const sm_words *variant, const sm_bytes *sequence,
                   sm_error *error)
{
    *c = (sm_case){original, *order, trial->result, trial->signature, .needs_us = trial->needs_us};
    if (c->kind != SM_WRONG_RESULT && !sm_executes_on_device(order))
        c->order.expected = NULL;
    c->order.flags = (sm_word_list){0};
    for (uint32_t i = 0; i < order->flags.count; i++)
        sm_list_push(&c->arena, &c->order.flags, order->flags.items[i]);
    sm_vector_copy(&c->variant, variant);
    sm_vector_copy(&c->shrunk, variant);
    sm_vector_copy(&c->reduced, variant);
    sm_vector_copy(&c->sequence, sequence);
    sm_sequence entries;
    if (!sm_decode_sequence(&c->arena, sequence, &entries, error))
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

bool sm_try_case(sm_trial *trial, sm_case *c, const sm_words *module, sm_error *error)
{
    sm_order order = c->order;
    if (order.expected && !order.on_device) {
        sm_baseline_free(&c->run);
        c->run = (sm_baseline){.step_limit = STEP_LIMIT};
        if (!sm_take_baseline_of(&c->run, module, &order.expected->inputs, &(sm_error){0}) ||
            !sm_has_result(&c->run)) {
            sm_conclude(trial, SM_SKIPPED, "the interpreter cannot judge the module");
            return true;
        }
        order.expected = &c->run;
    }
    return sm_run_trial(trial, &order, module, error);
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
