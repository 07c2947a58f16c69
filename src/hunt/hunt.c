#include "hunt/hunt.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/file.h"
#include "hunt/known.h"
#include "ir/binary.h"
#include "process/parallel.h"

enum {
    SAVING_INTERVAL_SECONDS = 2,
    /* Variants have from FEWEST_STEPS up to that many times 2^DOUBLINGS entries. Small ones are
     * cheap to compile and to shrink, and large ones let transformations pile up. */
    FEWEST_STEPS = 50,
    DOUBLINGS = 5,
    DOUBLINGS_FOR_DRIVERS = 3,
    /* A few entries of our own kinds add as much as dozens of the others, so with those the
     * smallest variants are halved this many times, and the largest half as many. */
    HALVINGS_FOR_OWN_KINDS = 2,
};

static void generate(sm_hunter *hunter, const sm_shader *shader, sm_random *random)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_hunt_options *options = campaign->options;
    double start = sm_thread_seconds();
    uint32_t doublings = DOUBLINGS;
    for (uint32_t i = 0; i < options->targets.count; i++)
        if (sm_is_driver(&options->targets.items[i]))
            doublings = DOUBLINGS_FOR_DRIVERS;
    uint32_t halvings = options->fuzzing.classic ? 0 : HALVINGS_FOR_OWN_KINDS;
    uint32_t least =
        (uint32_t)FEWEST_STEPS << sm_random_below(random, doublings + halvings / 2) >> halvings;
    uint32_t steps = sm_random_between(random, least, 2 * least);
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

static bool test_variant(sm_hunter *hunter, uint64_t index, bool *is_tested)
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

/* These five are called with the lock held. */

static void fail_campaign(sm_campaign *campaign, const sm_error *error)
{
    if (!campaign->failed)
        campaign->error = *error;
    campaign->failed = true;
}

static bool has_usable_shader(const sm_campaign *campaign)
{
    for (uint32_t i = 0; i < campaign->options->targets.count; i++)
        if (campaign->targets[i].shaders_set_aside < campaign->options->corpus->count)
            return true;
    return false;
}

static bool claim_variant(sm_campaign *campaign, uint64_t *index)
{
    const sm_hunt_options *options = campaign->options;
    sm_progress *progress = &campaign->status.progress;
    uint64_t share =
        (options->count + options->shard_count - 1 - options->shard) / options->shard_count;
    if (campaign->failed || sm_is_stopped(options->limits) || options->is_triage ||
        !has_usable_shader(campaign) || sm_is_time_up(campaign))
        return false;
    if (campaign->left_over) {
        *index = progress->begun.items[--campaign->left_over];
        return true;
    }
    if (options->count && progress->variants + progress->begun.count >= share)
        return false;
    sm_vector_push(&progress->begun, *index = progress->next_index++);
    return true;
}

static void finish_variant(sm_progress *progress, uint64_t index, bool is_tested)
{
    uint32_t position = 0;
    while (progress->begun.items[position] != index)
        position++;
    progress->begun.items[position] = progress->begun.items[--progress->begun.count];
    progress->variants += is_tested;
}

static void save(sm_campaign *campaign)
{
    sm_error error;
    if (!sm_store_save(campaign->store, campaign->status.progress, &error))
        fail_campaign(campaign, &error);
}

static void start_hunter(sm_hunter *hunter, sm_campaign *campaign, uint32_t job)
{
    *hunter = (sm_hunter){
        campaign, .trial = {.limits = campaign->limits, .worker = campaign->options->worker}};
    pthread_mutex_lock(&campaign->lock);
    hunter->trial.folder =
        sm_arena_format(&campaign->arena, "%s/%u", campaign->limits.guard->scratch, job);
    hunter->staging =
        sm_arena_format(&campaign->arena, "%s/" SM_STAGING "/%u", campaign->options->folder, job);
    pthread_mutex_unlock(&campaign->lock);
}

static bool retire_hunter(sm_hunter *hunter, bool ok)
{
    if (!ok)
        SM_LOCKED(hunter->campaign, fail_campaign(hunter->campaign, &hunter->error));
    sm_fuzzer_free(&hunter->fuzzer);
    sm_vector_free(&hunter->variant);
    sm_pipeline_free(&hunter->pipeline);
    sm_passage_free(&hunter->passage);
    sm_baseline_free(&hunter->piped_run);
    sm_trial_free(&hunter->trial);
    sm_arena_free(&hunter->arena);
    return ok;
}

static bool hunt_variants(sm_hunter *hunter)
{
    sm_campaign *campaign = hunter->campaign;
    for (bool ok = true; ok;) {
        uint64_t index = 0;
        bool is_claimed, is_tested = false;
        SM_LOCKED(campaign, is_claimed = claim_variant(campaign, &index));
        if (!is_claimed)
            return true;
        ok = test_variant(hunter, index, &is_tested) && sm_resume_findings(hunter);
        /* One that was cut off may show a fault that is not stored yet, so it is to do again. */
        if (ok && !sm_is_stopped(campaign->limits))
            SM_LOCKED(campaign, finish_variant(&campaign->status.progress, index, is_tested));
    }
    return false;
}

static bool triage(sm_hunter *hunter)
{
    sm_targets targets = hunter->campaign->options->targets;
    for (uint32_t i = 0; i < targets.count; i++)
        if (!sm_prepare_order(hunter, 0, &(sm_order){.target = &targets.items[i]}))
            return false;
    return true;
}

/* A thread of its own keeps the status and the store fresh while the others wait for compilers. */
static void keep_books(sm_campaign *campaign)
{
    const sm_hunt_options *options = campaign->options;
    pthread_mutex_lock(&campaign->lock);
    for (double saved = sm_now(); campaign->hunters;) {
        struct timespec next;
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_nsec += 250000000;
        next =
            (struct timespec){next.tv_sec + next.tv_nsec / 1000000000, next.tv_nsec % 1000000000};
        pthread_cond_clockwait(&campaign->is_done, &campaign->lock, CLOCK_MONOTONIC, &next);
        campaign->status.progress.seconds = sm_now() - campaign->started;
        options->show_status(options->progress.context, &campaign->status, false);
        if (sm_now() - saved > SAVING_INTERVAL_SECONDS) {
            save(campaign);
            saved = sm_now();
        }
    }
    pthread_mutex_unlock(&campaign->lock);
}

static void run_job(void *context, uint32_t job)
{
    sm_campaign *campaign = context;
    if (job == campaign->options->jobs) {
        keep_books(campaign);
        return;
    }
    sm_hunter hunter;
    start_hunter(&hunter, campaign, job);
    retire_hunter(&hunter, sm_resume_findings(&hunter) &&
                               (campaign->options->is_triage ? triage : hunt_variants)(&hunter));
    SM_LOCKED(campaign, (campaign->hunters--, pthread_cond_signal(&campaign->is_done)));
}

/* The folder is made only once the targets are known to work. */
static bool prepare(sm_campaign *campaign)
{
    const sm_hunt_options *options = campaign->options;
    sm_hunter scout;
    start_hunter(&scout, campaign, 0);
    bool ok = true;
    for (uint32_t i = 0; ok && i < options->targets.count; i++)
        ok = sm_probe_target(&scout, &options->targets.items[i]);
    sm_progress *progress = &campaign->status.progress;
    const char *shard =
        sm_arena_format(&campaign->arena, "%u/%u", options->shard, options->shard_count);
    ok = ok && sm_probe_features(&scout) && (!options->is_triage || sm_provoke_fault(&scout)) &&
         (campaign->store = sm_store_create(options->folder, &scout.error)) &&
         sm_store_begin(campaign->store, options->command, shard, progress, &scout.error) &&
         sm_recall_findings(campaign, &scout.error);
    if (progress->seconds > 0)
        sm_warn(options->progress,
                "going on after %.0f s and %" PRIu64 " variants, with seed %" PRIu64,
                progress->seconds, progress->variants, progress->seed);
    campaign->started -= progress->seconds;
    campaign->left_over = progress->begun.count;
    return retire_hunter(&scout, ok);
}

static void conclude(sm_campaign *campaign)
{
    const sm_hunt_options *options = campaign->options;
    sm_progress *progress = &campaign->status.progress;
    progress->is_finished = !campaign->failed && !sm_is_stopped(options->limits);
    save(campaign);
    sm_remove_tree(sm_arena_format(&campaign->arena, "%s/" SM_STAGING, options->folder));
    options->show_status(options->progress.context, &campaign->status, true);
    if (options->is_triage || has_usable_shader(campaign))
        return;
    sm_error error;
    sm_error_set(&error, SM_ERROR_INPUT, "no target passes any of the shaders as it is");
    if (campaign->known.count)
        sm_warn(options->progress, "%s, so there is nothing more to try", error.message);
    else
        fail_campaign(campaign, &error);
}

static void lay_out(sm_campaign *campaign)
{
    sm_arena *arena = &campaign->arena;
    sm_corpus *corpus = campaign->options->corpus;
    sm_targets targets = campaign->options->targets;
    campaign->aliases.arena = arena;
    campaign->originals = sm_arena_new(arena, sm_original_slot, corpus->count);
    for (uint32_t i = 0; i < corpus->count; i++)
        campaign->originals[i] =
            (sm_original_slot){PTHREAD_MUTEX_INITIALIZER, .original.shader = &corpus->items[i]};
    campaign->learning.shaders = sm_arena_new(arena, sm_merit, corpus->count);
    campaign->learning.shader_count = corpus->count;
    campaign->pairs = sm_arena_new(arena, sm_pair, (size_t)corpus->count * targets.count);
    campaign->targets = sm_arena_new(arena, sm_target_state, targets.count);
    campaign->status.targets = sm_arena_new(arena, sm_target_status, targets.count);
    campaign->status.target_count = targets.count;
    for (uint32_t i = 0; i < targets.count; i++)
        campaign->status.targets[i].name = targets.items[i].name;
}

bool sm_hunt(const sm_hunt_options *options, uint32_t *findings, sm_error *error)
{
    sm_guard_process guard;
    sm_campaign campaign = {options,
                            options->limits,
                            sm_now(),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .is_done = PTHREAD_COND_INITIALIZER,
                            .hunters = options->jobs,
                            .status.progress.seed = options->seed};
    campaign.limits.guard = &guard;
    lay_out(&campaign);
    campaign.failed = !sm_start_guard(&guard, &campaign.arena, &campaign.error);
    if (!campaign.failed && prepare(&campaign)) {
        sm_run_parallel(options->jobs + 1, run_job, &campaign);
        conclude(&campaign);
    }

    *findings = sm_count_findings(&campaign);

    sm_end_guard(&guard);
    sm_vector_free(&campaign.status.progress.begun);
    sm_store_close(campaign.store);
    for (uint32_t i = 0; i < options->corpus->count; i++)
        sm_original_free(&campaign.originals[i].original);
    for (size_t i = 0; i < (size_t)options->corpus->count * options->targets.count; i++)
        sm_result_free(&campaign.pairs[i].on_device);
    sm_shader_free(&campaign.trivial);
    sm_arena_free(&campaign.arena);
    if (campaign.failed)
        *error = campaign.error;
    return !campaign.failed;
}
