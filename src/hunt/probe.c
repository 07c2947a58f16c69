/* What a hunt learns before it trusts a target, or gives it the variants of a shader. */
#include "base/clock.h"
#include "hunt/campaign.h"
#include "run/explain.h"

enum {
    MOST_PROBING_SECONDS = 20,
    MOST_DRAWS_OF_TRIAGE = 200,
    /* It has seen a fault, though perhaps one that comes and goes. */
    TRIES_OF_TRIAGE = 10,
};

bool sm_compile_as_it_is(sm_hunter *hunter, const sm_target *target, const sm_shader *shader)
{
    sm_order order = {target, sm_draw_flags(target, NULL, &hunter->arena),
                      .environment = shader->environment};
    return sm_run_trial(&hunter->trial, &order, &shader->words, &hunter->error);
}

bool sm_probe_target(sm_hunter *hunter, sm_target *target)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_corpus *corpus = campaign->options->corpus;
    sm_trial *trial = &hunter->trial;
    if (!sm_load_trivial_shader(&campaign->trivial, &hunter->error) ||
        !(target->version = sm_ask_version(trial, target, &campaign->arena, &hunter->error)))
        return false;
    double deadline = sm_now() + MOST_PROBING_SECONDS;
    const sm_shader *shader = &campaign->trivial;
    for (uint32_t next = 0;; shader = &corpus->items[next++]) {
        if (!sm_compile_as_it_is(hunter, target, shader))
            return false;
        campaign->targets[sm_index_of(campaign, target)].touchstone = shader;
        if (sm_has_passed(trial->result) || trial->result == SM_INTERRUPTED)
            return true;
        if (next == corpus->count || sm_now() > deadline)
            return sm_fail_input(&hunter->error,
                                 "%s passes none of the shaders as they are; for %s: %s",
                                 target->name, shader->name, sm_trial_summary(trial));
    }
}

bool sm_still_works(sm_hunter *hunter, const sm_target *target)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_shader *shader = campaign->targets[sm_index_of(campaign, target)].touchstone;
    /* One whose faults come and go gets a few tries. */
    for (int tries = 0; tries < 5; tries++) {
        if (!sm_compile_as_it_is(hunter, target, shader))
            return false;
        if (!sm_is_fault(hunter->trial.result))
            return true;
    }
    return sm_fail(&hunter->error, SM_ERROR_SYSTEM, "%s no longer passes %s as it is: %s",
                   target->name, shader->name, sm_trial_summary(&hunter->trial));
}

bool sm_provoke_fault(sm_hunter *hunter)
{
    const sm_hunt_options *options = hunter->campaign->options;
    sm_original *original = &hunter->campaign->originals->original;
    const sm_shader *shader = original->shader;
    sm_trial *trial = &hunter->trial;
    hunter->campaign->originals->is_studied = true;
    double deadline = sm_now() + MOST_PROBING_SECONDS;
    uint32_t seed = 0, judged = 0;
    bool inputs_matter = false;
    do {
        sm_run_original(original, options->inputs, seed);
        for (uint32_t i = 0; i < options->targets.count; i++) {
            const sm_target *target = &options->targets.items[i];
            sm_order order = {target, sm_draw_flags(target, NULL, &hunter->arena),
                              shader->environment, .expected = sm_run_of(original)};
            if (!sm_run_trial(trial, &order, &shader->words, &hunter->error))
                return false;
            if (sm_is_fault(trial->result))
                return true;
            judged += trial->result == SM_JUDGED;
            inputs_matter |=
                judged || (order.expected &&
                           original->baseline.interpretation.conclusion == SM_UNDEFINED_BEHAVIOUR);
        }
    } while (!options->inputs && inputs_matter && ++seed < MOST_DRAWS_OF_TRIAGE &&
             sm_now() < deadline && !sm_is_stopped(trial->limits));
    sm_text why = {0};
    if (judged)
        sm_text_add(&why, options->inputs ? "its result is right with these inputs"
                                          : "its result is right with generated inputs; give "
                                            "your own with --bind or --inputs");
    else if (sm_run_of(original) && !sm_has_result(&original->baseline) &&
             sm_has_passed(trial->result))
        sm_explain_interpretation(&original->baseline.interpretation, &original->baseline.launch,
                                  &why);
    else
        sm_text_add(&why, sm_trial_summary(trial));
    sm_error_set(&hunter->error, SM_ERROR_INPUT, "%s shows no fault: %.*s", shader->name,
                 (int)why.count - sm_ends_with(why.items, "\n"), why.items);
    sm_vector_free(&why);
    return false;
}

const sm_original *sm_original_at(sm_campaign *campaign, uint32_t shader)
{
    sm_original_slot *slot = &campaign->originals[shader];
    pthread_mutex_lock(&slot->lock);
    if (!slot->is_studied)
        sm_study_original(&slot->original, campaign->status.progress.seed);
    slot->is_studied = true;
    pthread_mutex_unlock(&slot->lock);
    return &slot->original;
}

/* With the lock held. False if another thread got there first. */
static bool record_pair(sm_campaign *campaign, sm_pair *pair, const sm_pair *found,
                        const sm_shader *shader, const sm_target *target, const sm_trial *trial)
{
    if (pair->state != SM_PAIR_UNTRIED)
        return false;
    *pair = *found;
    campaign->targets[sm_index_of(campaign, target)].shaders_set_aside +=
        pair->state == SM_PAIR_SET_ASIDE;
    if (campaign->options->is_triage || pair->state == SM_PAIR_USABLE)
        return true;
    if (pair->state == SM_PAIR_SET_ASIDE)
        sm_warn(campaign->options->progress,
                "%s is set aside for %s, which does not pass it as it is: %s", shader->name,
                target->name, sm_trial_summary(trial));
    else
        sm_warn(campaign->options->progress,
                "%s is miscompiled by %s as it is, so its variants are only compiled", shader->name,
                target->name);
    return true;
}

static bool try_original(sm_hunter *hunter, const sm_original *original, const sm_target *target,
                         sm_pair *pair)
{
    sm_trial *trial = &hunter->trial;
    const sm_shader *shader = original->shader;
    const sm_baseline *run = sm_run_of(original);
    sm_order order = {target, sm_draw_flags(target, NULL, &hunter->arena), shader->environment,
                      .expected = run};
    sm_pair found = {0};
    if (target->type == SM_VULKAN && run && run->interpretation.conclusion == SM_CANNOT_JUDGE &&
        !sm_run_on_device(trial, order, original, &found.on_device, &hunter->error))
        return false;
    int tries = hunter->campaign->options->is_triage ? TRIES_OF_TRIAGE : 1;
    do {
        if (!sm_run_trial(trial, &order, &shader->words, &hunter->error)) {
            sm_result_free(&found.on_device);
            return false;
        }
    } while (--tries && sm_has_passed(trial->result));
    found.state = sm_has_passed(trial->result)       ? SM_PAIR_USABLE
                  : trial->result == SM_WRONG_RESULT ? SM_PAIR_MISCOMPILED
                                                     : SM_PAIR_SET_ASIDE;
    bool is_first = false;
    if (trial->result != SM_INTERRUPTED)
        SM_LOCKED(hunter->campaign,
                  is_first = record_pair(hunter->campaign, pair, &found, shader, target, trial));
    if (!is_first)
        sm_result_free(&found.on_device);
    return !is_first || !sm_is_fault(trial->result) ||
           sm_follow_up(hunter, (sm_specimen){original, &shader->words, .sequence = &(sm_bytes){0}},
                        &order);
}

bool sm_prepare_order(sm_hunter *hunter, uint32_t shader, sm_order *order)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_original *original = sm_original_at(campaign, shader);
    sm_pair *pair = &campaign->pairs[(size_t)shader * campaign->options->targets.count +
                                     sm_index_of(campaign, order->target)];
    sm_pair_state state;
    SM_LOCKED(campaign, state = pair->state);
    if (state == SM_PAIR_UNTRIED && !try_original(hunter, original, order->target, pair))
        return false;
    SM_LOCKED(campaign, state = pair->state);
    order->environment = original->shader->environment;
    if (state == SM_PAIR_USABLE) {
        order->expected = sm_run_of(original);
        order->on_device = pair->on_device.count ? &pair->on_device : NULL;
    } else if (state != SM_PAIR_MISCOMPILED) {
        order->target = NULL;
    }
    return true;
}
