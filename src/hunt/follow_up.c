/* From a fault to a finding. Nothing is reported unless the module is valid, the fault shows every
 * time, and the target still passes the original. */
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "hunt/campaign.h"
#include "hunt/finding.h"
#include "ir/binary.h"
#include "reduce/shrink.h"

enum {
    MOST_SECONDS_PER_SHRINK = 120,
    /* A shrink that is under way when time is up gets this long to finish. */
    GRACE_SECONDS = 10,
    FINAL_REPEATS = 3,
};

typedef struct {
    sm_hunter *hunter;
    sm_case c;
    sm_arena arena;
    double deadline;
    bool has_repeated, fully_shrunk;
    bool failed; /* the hunter's error says why */
} inquiry;

#define SAY(campaign, ...)                                                                       \
    (pthread_mutex_lock(&(campaign)->lock), sm_warn((campaign)->options->progress, __VA_ARGS__), \
     (void)pthread_mutex_unlock(&(campaign)->lock))

static const char *path_in_campaign(inquiry *q, const char *relative)
{
    return sm_arena_format(&q->arena, "%s/%s", q->hunter->campaign->options->folder, relative);
}

static const char *dir_under(inquiry *q, const char *parent)
{
    return sm_arena_format(&q->arena, "%s/%s", parent, sm_case_name(&q->c, &q->arena));
}

/* Keeps the variant outside the findings, and says why. Always false. */
static bool set_apart(inquiry *q, const char *parent, const char *reason)
{
    const char *folder = path_in_campaign(q, dir_under(q, parent));
    q->failed = q->failed || !sm_write_variant(q->c.shader, q->c.variant, q->c.variant_sequence,
                                               folder, &q->hunter->error);
    if (!q->failed)
        SAY(q->hunter->campaign, "%s; the variant is in %s", reason, folder);
    return false;
}

/* An invalid module is our own fault, and must never pass for the compiler's. */
static bool is_valid(inquiry *q, const sm_words *module)
{
    sm_error complaint;
    return sm_validate(module, q->c.shader->environment, &complaint) ||
           set_apart(q, "spvmorph-bugs",
                     sm_arena_format(
                         &q->arena,
                         "BUG IN SPVMORPH, please report it: it made an invalid module (%.300s)",
                         complaint.message));
}

static sm_trial_result try_module(inquiry *q, const sm_words *module)
{
    sm_campaign_tick(q->hunter->campaign);
    q->failed = q->failed || !sm_run_trial(&q->hunter->trial, q->c.target, q->c.shader, module,
                                           &q->hunter->error);
    return q->failed ? SM_UNJUDGED : q->hunter->trial.result;
}

static bool shows_the_fault(inquiry *q, const sm_words *module)
{
    const sm_trial *trial = &q->hunter->trial;
    if (try_module(q, module) != q->c.kind ||
        strcmp(trial->signature.text, q->c.signature.text) != 0)
        return false;
    q->c.log.count = 0;
    sm_text_add(&q->c.log, sm_text_string(&trial->outcome.output));
    return true;
}

static sm_interest test_candidate(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    inquiry *q = context;
    if (q->has_repeated &&
        (sm_now() > q->deadline || sm_campaign_is_over(q->hunter->campaign, GRACE_SECONDS)))
        return SM_GIVE_UP;
    bool shows = shows_the_fault(q, module);
    q->has_repeated |= shows;
    if (q->failed || q->hunter->trial.outcome.ending == SM_STOPPED)
        return SM_GIVE_UP;
    return shows ? SM_INTERESTING : SM_BORING;
}

static void shrink(inquiry *q)
{
    sm_sequence sequence;
    q->failed = !sm_decode_sequence(&q->arena, q->c.variant_sequence, &sequence, &q->hunter->error);
    if (q->failed)
        return;
    q->deadline = sm_now() + MOST_SECONDS_PER_SHRINK;
    sm_steps_of(&sequence, false, &q->c.reduced_steps);
    sm_shrink_options options = {.test = {test_candidate, q, 1}, .arena = &q->arena};
    q->fully_shrunk = sm_shrink(q->c.shader, &q->c.reduced_steps, &q->c.reduced, &options).finished;
}

/* A target that has broken down, on a full disk say, fails on everything: that ends the hunt. */
static bool still_passes_original(inquiry *q)
{
    if (try_module(q, &q->c.shader->words) == SM_PASSED)
        return true;
    if (sm_is_fault(try_module(q, &q->c.shader->words))) {
        sm_error_set(&q->hunter->error, SM_ERROR_SYSTEM, "%s no longer passes %s as it is: %s",
                     q->c.target->spec, q->c.shader->name, sm_trial_summary(&q->hunter->trial));
        q->failed = true;
    }
    return false;
}

/* These few runs go ahead even if the hunt has been stopped, or the work so far would be lost. */
static bool is_reliable(inquiry *q)
{
    sm_limits *limits = &q->hunter->trial.limits;
    limits->stop = NULL;
    bool reliable = true;
    for (int i = 0; reliable && i < FINAL_REPEATS; i++)
        reliable = shows_the_fault(q, &q->c.reduced);
    reliable = reliable && (q->c.variant == &q->c.shader->words || still_passes_original(q));
    *limits = q->hunter->campaign->options->limits;
    return reliable;
}

static bool holds_up(inquiry *q)
{
    if (!is_valid(q, q->c.variant))
        return false;
    SAY(q->hunter->campaign, "new: %s, %s: %s", q->c.target->spec, sm_trial_result_name(q->c.kind),
        q->c.signature.text);
    shrink(q);
    return !q->failed && is_valid(q, &q->c.reduced) &&
           (is_reliable(q) ||
            set_apart(q, "intermittent", "no finding, since the fault does not show every time"));
}

/* `earlier` is the finding that this one has to improve on, or NULL. */
static bool make_finding(inquiry *q, sm_target_fault fault, const sm_finding *earlier)
{
    sm_campaign *campaign = q->hunter->campaign;
    sm_error *error = &q->hunter->error;
    bool holds = holds_up(q);
    if (q->failed ||
        (holds && earlier && !q->fully_shrunk && q->c.reduced_steps.count >= earlier->entries))
        return !q->failed;

    uint32_t before = sm_count_instructions(&q->c.shader->words),
             after = sm_count_instructions(&q->c.reduced);
    sm_finding finding = {
        fault, .dir = dir_under(q, "findings"), .entries = q->c.reduced_steps.count,
        .added_instructions = after > before ? after - before : 0, .fully_shrunk = q->fully_shrunk};
    if (holds && !sm_write_case(&q->c, path_in_campaign(q, finding.dir), error))
        return false;
    pthread_mutex_lock(&campaign->lock);
    bool ok = holds ? sm_store_complete(campaign->store, &finding, error)
                    : sm_store_retract(campaign->store, fault, error);
    campaign->findings += holds && !earlier;
    pthread_mutex_unlock(&campaign->lock);
    return ok;
}

bool sm_follow_up(sm_hunter *hunter, const sm_target *target, const sm_shader *shader,
                  const sm_words *variant, const sm_bytes *sequence)
{
    inquiry q = {hunter, .c = {target, shader, hunter->trial.result, hunter->trial.signature,
                               .variant = variant, .variant_sequence = sequence}};
    sm_target_fault fault = {target->spec, sm_trial_result_name(q.c.kind), q.c.signature.text};
    sm_finding earlier = {0};
    bool is_first = false;
    pthread_mutex_lock(&hunter->campaign->lock);
    bool ok = sm_store_sight(hunter->campaign->store, fault, &q.arena, &is_first, &earlier,
                             &hunter->error);
    pthread_mutex_unlock(&hunter->campaign->lock);

    bool is_on_disk = earlier.dir && sm_is_directory(path_in_campaign(&q, earlier.dir));
    if (ok && is_first && !(is_on_disk && earlier.fully_shrunk))
        ok = make_finding(&q, fault, is_on_disk ? &earlier : NULL);
    sm_vector_free(&q.c.log);
    sm_vector_free(&q.c.reduced);
    sm_vector_free(&q.c.reduced_steps);
    sm_arena_free(&q.arena);
    return ok;
}
