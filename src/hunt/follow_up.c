/* From a fault to a finding. Nothing is reported unless the module is valid and the fault repeats.
 */
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "hunt/campaign.h"
#include "hunt/finding.h"
#include "ir/binary.h"
#include "reduce/shrink.h"

enum {
    MOST_SECONDS_PER_SHRINK = 120,
    /* A shrink that is under way when time is up gets this long to finish. */
    GRACE_SECONDS = 10,
};

typedef struct {
    sm_hunter *hunter;
    sm_case *c;
    double deadline;
    bool confirmed, failed;
} shrinking;

static sm_interest shows_same_fault(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    shrinking *s = context;
    sm_trial *trial = &s->hunter->trial;
    sm_campaign_tick(s->hunter->campaign);
    if (s->confirmed &&
        (sm_now() > s->deadline || sm_campaign_is_over(s->hunter->campaign, GRACE_SECONDS)))
        return SM_GIVE_UP;
    s->failed = !sm_run_trial(trial, s->c->target, s->c->shader, module, &s->hunter->error);
    if (s->failed)
        return SM_GIVE_UP;
    if (trial->result != s->c->kind || strcmp(trial->signature.text, s->c->signature.text) != 0)
        return SM_BORING;
    s->confirmed = true;
    s->c->log.count = 0;
    sm_text_add(&s->c->log, sm_text_string(&trial->outcome.output));
    return SM_INTERESTING;
}

#define SAY(campaign, ...)                                                                       \
    (pthread_mutex_lock(&(campaign)->lock), sm_warn((campaign)->options->progress, __VA_ARGS__), \
     (void)pthread_mutex_unlock(&(campaign)->lock))

/* An invalid variant is our own fault, and must never pass for the compiler's. */
static bool check_own_work(sm_hunter *hunter, const sm_shader *shader, const sm_words *variant,
                           const sm_bytes *sequence, bool *valid, sm_arena *arena)
{
    sm_error complaint;
    *valid = sm_validate(variant, shader->environment, &complaint);
    if (*valid)
        return true;
    const char *folder =
        sm_arena_format(arena, "%s/spvmorph-bugs/%08x", hunter->campaign->options->folder,
                        (uint32_t)sm_hash_words(0, variant->items, variant->count));
    SAY(hunter->campaign, "BUG IN SPVMORPH: it made an invalid variant (%.300s); please report %s",
        complaint.message, folder);
    return sm_write_variant(shader, variant, sequence, folder, &hunter->error);
}

/* `holds` says whether there is a finding to write. */
static bool confirm_and_shrink(sm_hunter *hunter, sm_case *c, bool *holds, sm_arena *arena)
{
    sm_sequence sequence;
    if (!check_own_work(hunter, c->shader, c->variant, c->variant_sequence, holds, arena) ||
        !sm_decode_sequence(arena, c->variant_sequence, &sequence, &hunter->error))
        return false;
    if (!*holds)
        return true;

    SAY(hunter->campaign, "new: %s, %s: %s", c->target->spec, sm_trial_result_name(c->kind),
        c->signature.text);
    shrinking s = {hunter, c, .deadline = sm_now() + MOST_SECONDS_PER_SHRINK};
    sm_steps_of(&sequence, false, &c->reduced_steps);
    sm_shrink(&c->shader->state, &c->reduced_steps, &c->reduced,
              &(sm_shrink_options){.test = shows_same_fault,
                                   .context = &s,
                                   .jobs = 1,
                                   .environment = c->shader->environment});
    *holds = s.confirmed;
    if (s.failed)
        return false;
    if (!s.confirmed) {
        SAY(hunter->campaign, "dropped, since it did not repeat: %s", c->signature.text);
        return true;
    }
    sm_recording reduced = {0};
    sm_record_steps(&c->reduced_steps, &reduced);
    bool ok = check_own_work(hunter, c->shader, &c->reduced, &reduced.bytes, holds, arena);
    sm_vector_free(&reduced.bytes);
    return ok;
}

static bool make_finding(sm_hunter *hunter, sm_case *c, sm_fault fault, sm_arena *arena)
{
    sm_campaign *campaign = hunter->campaign;
    const char *dir = sm_case_dir(c, arena);
    bool holds = false;
    if (!confirm_and_shrink(hunter, c, &holds, arena) ||
        (holds && !sm_write_case(c, sm_arena_format(arena, "%s/%s", campaign->options->folder, dir),
                                 &hunter->error)))
        return false;

    uint32_t before = sm_count_instructions(&c->shader->words),
             after = sm_count_instructions(&c->reduced);
    sm_finding finding = {fault, .dir = dir, .entries = c->reduced_steps.count,
                          .added_instructions = after > before ? after - before : 0};
    pthread_mutex_lock(&campaign->lock);
    bool ok = holds ? sm_store_complete(campaign->store, &finding, &hunter->error)
                    : sm_store_retract(campaign->store, fault, &hunter->error);
    campaign->findings += holds;
    pthread_mutex_unlock(&campaign->lock);
    return ok;
}

bool sm_follow_up(sm_hunter *hunter, const sm_target *target, const sm_shader *shader,
                  const sm_words *variant, const sm_bytes *sequence)
{
    sm_case c = {target,
                 shader,
                 hunter->trial.result,
                 hunter->trial.signature,
                 .variant = variant,
                 .variant_sequence = sequence};
    sm_fault fault = {target->spec, sm_trial_result_name(c.kind), c.signature.text};
    bool is_new;
    pthread_mutex_lock(&hunter->campaign->lock);
    bool ok = sm_store_sight(hunter->campaign->store, fault, &is_new, &hunter->error);
    pthread_mutex_unlock(&hunter->campaign->lock);
    if (!ok || !is_new)
        return ok;

    sm_arena arena = {0};
    ok = make_finding(hunter, &c, fault, &arena);
    sm_vector_free(&c.log);
    sm_vector_free(&c.reduced);
    sm_vector_free(&c.reduced_steps);
    sm_arena_free(&arena);
    return ok;
}
