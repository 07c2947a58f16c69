#include "hunt/hunt.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/file.h"
#include "hunt/campaign.h"
#include "ir/binary.h"
#include "process/parallel.h"

enum {
    STATUS_INTERVAL_SECONDS = 5,
    /* Variants have from FEWEST_STEPS up to that many times 2^DOUBLINGS entries. Small ones are
     * cheap to compile and to shrink, and large ones let transformations pile up. */
    FEWEST_STEPS = 50,
    DOUBLINGS = 5,
};

bool sm_campaign_is_over(const sm_campaign *campaign, double grace)
{
    const sm_hunt_options *options = campaign->options;
    return (options->limits.stop && atomic_load(options->limits.stop)) ||
           (options->seconds > 0 && sm_now() - campaign->started > options->seconds + grace);
}

/* These two are called with the lock held. */

static void fail_campaign(sm_campaign *campaign, const sm_error *error)
{
    if (!campaign->failed)
        campaign->error = *error;
    campaign->failed = true;
}

static void report_status(sm_campaign *campaign)
{
    const uint64_t *results = campaign->results;
    sm_error error;
    if (!sm_store_add_variants(campaign->store, campaign->variants - campaign->variants_stored,
                               &error))
        fail_campaign(campaign, &error);
    campaign->variants_stored = campaign->variants;
    campaign->last_status = sm_now();
    sm_warn(campaign->options->progress,
            "%4.0f s  variants: %" PRIu64 "  faults: %" PRIu64
            "  new findings: %u  unsupported: %" PRIu64 "  over time or memory: %" PRIu64,
            campaign->last_status - campaign->started, campaign->variants,
            results[SM_CRASH] + results[SM_ERROR] + results[SM_INVALID_OUTPUT], campaign->findings,
            results[SM_UNSUPPORTED], results[SM_OVER_LIMIT]);
}

void sm_campaign_tick(sm_campaign *campaign)
{
    pthread_mutex_lock(&campaign->lock);
    if (sm_now() - campaign->last_status >= STATUS_INTERVAL_SECONDS)
        report_status(campaign);
    pthread_mutex_unlock(&campaign->lock);
}

static uint8_t *pair_state(const sm_campaign *campaign, const sm_shader *shader,
                           const sm_target *target)
{
    const sm_hunt_options *options = campaign->options;
    return &campaign->pairs[(shader - options->corpus->items) * options->target_count +
                            (target - options->targets)];
}

/* Variants of a shader tell nothing about a target that does not pass the shader itself. Only a
 * crash on it is a finding: any other failure may just be a compiler that is older than it. */
static bool try_original(sm_hunter *hunter, const sm_shader *shader, const sm_target *target,
                         bool *usable)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_hunt_options *options = campaign->options;
    uint8_t *pair = pair_state(campaign, shader, target);
    pthread_mutex_lock(&campaign->lock);
    sm_pair_state known = *pair;
    pthread_mutex_unlock(&campaign->lock);
    *usable = known == SM_PAIR_USABLE;
    if (known != SM_PAIR_UNTRIED)
        return true;

    if (!sm_run_trial(&hunter->trial, target, shader, &shader->words, &hunter->error))
        return false;
    *usable = hunter->trial.result == SM_PASSED;
    pthread_mutex_lock(&campaign->lock);
    bool is_first = *pair == SM_PAIR_UNTRIED && hunter->trial.outcome.ending != SM_STOPPED;
    *pair = *usable ? SM_PAIR_USABLE : SM_PAIR_SET_ASIDE;
    if (is_first && !*usable)
        sm_warn(options->progress, "%s is set aside for %s, which does not pass it as it is: %s",
                shader->name, target->spec, sm_trial_summary(&hunter->trial));
    pthread_mutex_unlock(&campaign->lock);
    return !is_first || hunter->trial.result != SM_CRASH ||
           sm_follow_up(hunter, target, shader, &shader->words, &(sm_bytes){0});
}

static bool test_variant(sm_hunter *hunter, uint64_t index)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_hunt_options *options = campaign->options;
    sm_random random = {options->seed};
    random.state = sm_random_next(&random) + index;
    const sm_shader *shader =
        &options->corpus->items[sm_random_below(&random, options->corpus->count)];
    uint32_t least = (uint32_t)FEWEST_STEPS << sm_random_below(&random, DOUBLINGS);
    uint32_t steps = sm_random_between(&random, least, 2 * least);
    sm_fuzz_options fuzzing = options->fuzzing;
    fuzzing.strategy = sm_random_chance(&random, 25) ? SM_STRATEGY_LOOPED : SM_STRATEGY_RANDOM;
    sm_fuzz(&hunter->fuzzer, &shader->state, sm_random_next(&random), steps, &fuzzing,
            &hunter->error);
    sm_module_write(&hunter->fuzzer.state.module, &hunter->variant);

    bool counted = false;
    for (uint32_t i = 0; i < options->target_count; i++) {
        const sm_target *target = &options->targets[i];
        bool usable;
        if (!try_original(hunter, shader, target, &usable) ||
            (usable &&
             !sm_run_trial(&hunter->trial, target, shader, &hunter->variant, &hunter->error)))
            return false;
        if (!usable)
            continue;
        pthread_mutex_lock(&campaign->lock);
        campaign->results[hunter->trial.result]++;
        campaign->variants += !counted;
        pthread_mutex_unlock(&campaign->lock);
        counted = true;
        if (sm_is_fault(hunter->trial.result) &&
            !sm_follow_up(hunter, target, shader, &hunter->variant,
                          &hunter->fuzzer.recording.bytes))
            return false;
    }
    if (!counted) {
        pthread_mutex_lock(&campaign->lock);
        campaign->untested++;
        pthread_mutex_unlock(&campaign->lock);
    }
    return true;
}

static bool claim_variant(sm_campaign *campaign, uint64_t *index)
{
    uint64_t limit = campaign->options->count;
    pthread_mutex_lock(&campaign->lock);
    bool go_on = !campaign->failed && (!limit || campaign->begun - campaign->untested < limit) &&
                 !sm_campaign_is_over(campaign, 0);
    if (go_on)
        *index = campaign->first_index + campaign->begun++;
    pthread_mutex_unlock(&campaign->lock);
    return go_on;
}

static sm_hunter *new_hunter(sm_campaign *campaign, uint32_t job, sm_arena *arena)
{
    sm_hunter *hunter = sm_arena_new(arena, sm_hunter, 1);
    hunter->campaign = campaign;
    hunter->trial.folder = sm_arena_format(arena, "%s/%u", campaign->scratch, job);
    hunter->trial.limits = campaign->options->limits;
    return hunter;
}

static void retire_hunter(sm_hunter *hunter, bool ok)
{
    if (!ok) {
        pthread_mutex_lock(&hunter->campaign->lock);
        fail_campaign(hunter->campaign, &hunter->error);
        pthread_mutex_unlock(&hunter->campaign->lock);
    }
    sm_fuzzer_free(&hunter->fuzzer);
    sm_vector_free(&hunter->variant);
    sm_trial_free(&hunter->trial);
}

static void run_hunter(void *context, uint32_t job)
{
    sm_arena arena = {0};
    sm_hunter *hunter = new_hunter(context, job, &arena);
    bool ok = true;
    for (uint64_t index; ok && claim_variant(context, &index); sm_campaign_tick(context))
        ok = test_variant(hunter, index);
    retire_hunter(hunter, ok);
    sm_arena_free(&arena);
}

/* A target that passes none of the shaders is broken or wrongly set up, and nothing is its fault.
 */
static bool probe_target(sm_hunter *hunter, const sm_target *target)
{
    const sm_corpus *corpus = hunter->campaign->options->corpus;
    for (uint32_t i = 0; i < corpus->count; i++) {
        const sm_shader *shader = &corpus->items[i];
        if (!sm_run_trial(&hunter->trial, target, shader, &shader->words, &hunter->error))
            return false;
        /* On record, so that the hunt is never left without a shader to use. */
        if (hunter->trial.result == SM_PASSED)
            *pair_state(hunter->campaign, shader, target) = SM_PAIR_USABLE;
        if (hunter->trial.result == SM_PASSED || hunter->trial.outcome.ending == SM_STOPPED)
            return true;
    }
    return sm_fail_input(&hunter->error, "%s passes none of the shaders as they are; for %s: %s",
                         target->spec, corpus->items[corpus->count - 1].name,
                         sm_trial_summary(&hunter->trial));
}

static bool prepare(sm_campaign *campaign, sm_arena *arena)
{
    const sm_hunt_options *options = campaign->options;
    sm_hunter *scout = new_hunter(campaign, 0, arena);
    bool ok = true;
    for (uint32_t i = 0; ok && i < options->target_count; i++)
        ok = probe_target(scout, &options->targets[i]);

    sm_report earlier = {0};
    ok = ok && (campaign->store = sm_store_create(options->folder, &scout->error)) &&
         sm_store_report(campaign->store, arena, &earlier, &scout->error);
    campaign->first_index = earlier.variants;
    retire_hunter(scout, ok);
    return ok;
}

bool sm_hunt(const sm_hunt_options *options, sm_error *error)
{
    sm_arena arena = {0};
    sm_campaign campaign = {
        .options = options, .started = sm_now(), .lock = PTHREAD_MUTEX_INITIALIZER};
    campaign.last_status = campaign.started;
    campaign.pairs =
        sm_arena_new(&arena, uint8_t, (size_t)options->corpus->count * options->target_count);
    campaign.scratch = sm_make_scratch_directory(&arena, &campaign.error);
    campaign.failed = !campaign.scratch;
    if (!campaign.failed && prepare(&campaign, &arena)) {
        sm_run_parallel(options->jobs, run_hunter, &campaign);
        report_status(&campaign);
    }

    if (campaign.scratch)
        sm_remove_tree(campaign.scratch);
    sm_store_close(campaign.store);
    sm_arena_free(&arena);
    if (campaign.failed)
        *error = campaign.error;
    return !campaign.failed;
}
