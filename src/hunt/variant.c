/* Makes the variant of one number, and tries it on every target. */
#include "hunt/campaign.h"
#include "ir/binary.h"

enum {
    /* Compiling is what takes a driver's time, so it is spared this many of the largest sizes. */
    SIZES_BEYOND_DRIVERS = 2
};

/* From one of these sizes up to twice that. Small variants are cheap to compile and to shrink, and
 * large ones let transformations pile up. A few entries of our own kinds add as much as dozens of
 * the classic ones. */
static uint32_t draw_step_count(const sm_hunt_options *options, sm_random *random)
{
    static const uint32_t usual[] = {12, 25, 50, 100, 200, 400};
    static const uint32_t classic[] = {50, 100, 200, 400, 800};
    const uint32_t *sizes = options->fuzzing.classic ? classic : usual;
    uint32_t count = options->fuzzing.classic ? SM_COUNT_OF(classic) : SM_COUNT_OF(usual);
    bool has_driver = false;
    for (uint32_t i = 0; i < options->targets.count; i++)
        has_driver |= sm_is_driver(&options->targets.items[i]);
    uint32_t least =
        sizes[sm_random_below(random, has_driver ? count - SIZES_BEYOND_DRIVERS : count)];
    return sm_random_between(random, least, 2 * least);
}

static void generate(sm_hunter *hunter, const sm_shader *shader, sm_random *random)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_hunt_options *options = campaign->options;
    double start = sm_thread_seconds();
    uint32_t steps = draw_step_count(options, random);
    sm_fuzz_options fuzzing = options->fuzzing;
    if (campaign->features)
        fuzzing.features = sm_draw_features(campaign->features, random);
    fuzzing.strategy = sm_random_chance(random, 25) ? SM_STRATEGY_LOOPED : SM_STRATEGY_RANDOM;
    SM_LOCKED(campaign,
              sm_draw_kind_weights(&campaign->learning, random, !fuzzing.classic, fuzzing.weights));
    sm_fuzz(&hunter->fuzzer, &shader->state, sm_random_next(random), steps, &fuzzing,
            &hunter->error);
    sm_module_write(&hunter->fuzzer.state.module, &hunter->variant);
    SM_LOCKED(campaign, campaign->status.generation_seconds += sm_thread_seconds() - start);
}

/* A pipeline that fails, as a wild draw may, is left out. */
static void send_through_pipeline(sm_hunter *hunter, const sm_original *original, uint64_t seed)
{
    const sm_baseline *run = sm_run_of(original);
    sm_passage *passage = &hunter->passage;
    sm_error ignored;
    if (!sm_add_drawn_steps(&hunter->pipeline, SM_RANDOM_SET, seed, &ignored) ||
        !sm_pass_through(passage, &hunter->pipeline, &hunter->variant,
                         run && sm_has_result(run) ? &run->inputs : NULL, &ignored)) {
        sm_pipeline_free(&hunter->pipeline);
        return;
    }
    sm_baseline_free(&hunter->piped_run);
    hunter->piped_run = (sm_baseline){.step_limit = SM_VARIANT_STEP_LIMIT};
    if (passage->is_followed)
        sm_take_baseline_of(&hunter->piped_run, &passage->piped.words, &passage->after, &ignored);
}

static bool try_variant(sm_hunter *hunter, sm_order *order)
{
    if (!sm_step_count(&hunter->pipeline))
        return sm_run_trial(&hunter->trial, order, &hunter->variant, &hunter->error);
    bool is_judged = order->expected && sm_has_result(&hunter->piped_run);
    order->expected = is_judged ? &hunter->piped_run : NULL;
    order->on_device = NULL;
    return sm_run_trial(&hunter->trial, order, &hunter->passage.piped.words, &hunter->error);
}

/* Faults are counted once it is known what they are. */
static bool count_trial(sm_hunter *hunter, const sm_target *target)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_trial *trial = &hunter->trial;
    sm_outcome_count outcome = {target->name, sm_trial_result_name(trial->result),
                                trial->signature.text, 1};
    pthread_mutex_lock(&campaign->lock);
    campaign->status.targets[sm_index_of(campaign, target)].results[trial->result]++;
    bool ok =
        sm_is_fault(trial->result) || sm_store_count(campaign->store, outcome, &hunter->error);
    pthread_mutex_unlock(&campaign->lock);
    return ok;
}

bool sm_test_variant(sm_hunter *hunter, uint64_t index, bool *is_tested)
{
    const sm_hunt_options *options = hunter->campaign->options;
    sm_random random = {hunter->campaign->status.progress.seed};
    random.state = sm_random_next(&random) + index * options->shard_count + options->shard;
    uint32_t shader;
    SM_LOCKED(hunter->campaign, shader = sm_draw_shader(&hunter->campaign->learning, &random));
    const sm_original *original = sm_original_at(hunter->campaign, shader);
    sm_arena_reset(&hunter->arena);
    generate(hunter, original->shader, &random);
    sm_pipeline_free(&hunter->pipeline);
    if (sm_random_chance(&random, options->piped_percent))
        send_through_pipeline(hunter, original, sm_random_next(&random));
    sm_specimen specimen = {original, &hunter->variant, &hunter->fuzzer.recording.bytes,
                            &hunter->pipeline};
    for (uint32_t i = 0; i < options->targets.count; i++) {
        sm_order order = {.target = &options->targets.items[i]};
        order.flags = sm_draw_flags(order.target, &random, &hunter->arena);
        if (!sm_prepare_order(hunter, shader, &order) ||
            (order.target && !try_variant(hunter, &order)))
            return false;
        if (!order.target || hunter->trial.result == SM_INTERRUPTED)
            continue;
        *is_tested = true;
        if (!count_trial(hunter, order.target) ||
            (sm_is_fault(hunter->trial.result) && !sm_follow_up(hunter, specimen, &order)))
            return false;
    }
    return true;
}
