#include "hunt/hunt.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/file.h"
#include "hunt/known.h"
#include "process/parallel.h"

enum {
    SAVING_INTERVAL_SECONDS = 2
};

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
        ok = sm_test_variant(hunter, index, &is_tested) && sm_resume_findings(hunter);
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
