/* From a fault to a finding: the steps of an inquiry, and what is stored when. */
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "hunt/allowance.h"
#include "hunt/inquiry.h"
#include "hunt/known.h"
#include "hunt/record.h"
#include "hunt/shape.h"

enum {
    MOST_ATTEMPTS = 3
};

typedef struct {
    sm_hunter *hunter;
    sm_campaign *campaign;
    sm_inquiry q;
    sm_known *known; /* what the case is, once that is clear */
    bool is_ours;    /* to store as that */
    bool is_new;
    bool is_put_off;    /* some of the searching is left for later */
    const char *reason; /* why it is not stored, or empty */
} pursuit;

static sm_known *first_waiting(const sm_campaign *campaign, bool is_shrunk)
{
    for (uint32_t i = 0; i < campaign->known.count; i++) {
        sm_known *known = campaign->known.items[i];
        if (known->is_to_resume && known->is_shrunk == is_shrunk)
            return known;
    }
    return NULL;
}

static bool can_be_bettered(const sm_known *known, const sm_case *c)
{
    const sm_finding *old = &known->finding;
    if (known->is_busy || known->is_ignored || known->is_to_resume ||
        known->attempts >= MOST_ATTEMPTS)
        return false;
    return !old->dir || (old->standing == SM_INTERMITTENT && c->standing == SM_FINDING) ||
           (!old->is_finished && c->is_shrunk && c->is_reduced);
}

/* Finds out what the case is by its signature, and takes that on if it is still to do. */
static void claim(pursuit *p)
{
    sm_campaign *campaign = p->campaign;
    pthread_mutex_lock(&campaign->lock);
    if (p->is_ours)
        p->known->is_busy = false;
    p->known = sm_find_known(campaign, p->q.c, NULL);
    if (!p->known && !(p->known = sm_add_known(campaign, p->q.c)))
        p->reason = "over the limit on findings";
    p->is_ours = p->known && can_be_bettered(p->known, p->q.c);
    if (p->is_ours) {
        p->is_new = !p->known->finding.dir;
        p->known->is_busy = true;
        p->known->attempts++;
    }
    pthread_mutex_unlock(&campaign->lock);
}

static void announce(const pursuit *p)
{
    static const char *const labels[] = {
        [SM_FINDING] = "new",
        [SM_INTERMITTENT] = "no finding, since it does not show every time",
        [SM_OUR_BUG] = "BUG IN SPVMORPH, please report it",
        [SM_UNCONFIRMED] = "unconfirmed",
    };
    const sm_finding *finding = &p->known->finding;
    sm_warn(p->campaign->options->progress, "%s: %s, %s: %s\n    %s/%s", labels[finding->standing],
            finding->fault.target, finding->fault.kind, finding->fault.signature,
            p->campaign->options->folder, finding->dir);
}

static void store(pursuit *p)
{
    sm_campaign *campaign = p->campaign;
    sm_inquiry *q = &p->q;
    if (!sm_goes_on(q) || !p->is_ours)
        return;
    sm_remove_tree(p->hunter->staging);
    q->failed = !sm_still_works(p->hunter, q->c->order.target) ||
                !sm_write_case(q->c, campaign->options->maker, p->hunter->staging, q->error);
    pthread_mutex_lock(&campaign->lock);
    bool is_news = !p->known->finding.dir || p->known->finding.standing != q->c->standing;
    q->failed =
        q->failed || !sm_store_known(campaign, p->known, q->c, p->hunter->staging, q->error);
    if (!q->failed && q->c->is_shrunk && !p->known->is_shrunk) {
        p->known->is_shrunk = true;
        p->known->needs = sm_kinds_among(&q->c->steps);
        if (!campaign->options->keeps_weights)
            sm_learn_of_kinds(&campaign->learning, &p->known->needs, true);
    }
    if (!q->failed && is_news)
        announce(p);
    pthread_mutex_unlock(&campaign->lock);
}

static sm_inquiry *with_deadline(pursuit *p)
{
    p->q.deadline = sm_search_deadline(p->campaign);
    return &p->q;
}

static bool is_sound(const pursuit *p)
{
    return sm_goes_on(&p->q) &&
           (p->q.c->standing == SM_FINDING || p->q.c->standing == SM_UNCONFIRMED);
}

/* Shrinking gains the most for its time, so all findings have that before any is reduced. */
static void reduce_or_put_off(pursuit *p)
{
    SM_LOCKED(p->campaign, p->is_put_off = p->q.c->is_shrunk && p->campaign->options->seconds > 0 &&
                                           (first_waiting(p->campaign, false) ||
                                            !sm_has_allowance(p->campaign, false)));
    if (!p->is_put_off)
        sm_reduce_case(with_deadline(p));
}

/* It is stored at once, so that a kill during the long searches loses only their gain. */
static void pursue_by_message(pursuit *p)
{
    claim(p);
    if (!p->is_ours)
        return;
    sm_confirm_case(&p->q);
    if (p->q.c->standing == SM_OUR_BUG)
        claim(p);
    store(p);
    if (!is_sound(p))
        return;
    SM_LOCKED(p->campaign, p->is_put_off = !sm_has_allowance(p->campaign, false));
    if (p->is_put_off)
        return;
    sm_shrink_case(with_deadline(p));
    reduce_or_put_off(p);
    sm_settle_case(&p->q);
    if (p->q.c->standing == SM_OUR_BUG)
        claim(p);
    store(p);
}

/* What it is becomes clear only as it gets small. */
static void pursue_by_shape(pursuit *p)
{
    sm_case *c = p->q.c;
    uint32_t alias = 0;
    sm_confirm_case(&p->q);
    if (is_sound(p)) {
        sm_shrink_case(with_deadline(p));
        alias = sm_hash_shrunk(c);
        SM_LOCKED(p->campaign, p->known = sm_known_by_alias(p->campaign, alias));
        if (p->known)
            return;
        sm_reduce_case(with_deadline(p));
        sm_settle_case(&p->q);
    }
    if (!sm_goes_on(&p->q))
        return;
    if (c->standing == SM_INTERMITTENT)
        strcpy(c->signature.text, "the result differs");
    else if (c->standing != SM_OUR_BUG)
        sm_name_by_shape(c);
    claim(p);
    store(p);
    if (alias && p->known && c->is_reduced)
        SM_LOCKED(p->campaign, sm_add_alias(p->campaign, alias, p->known));
}

static void pursue(pursuit *p, const sm_order *order)
{
    sm_case *c = p->q.c;
    if ((sm_is_mute(c->kind) || c->signature.is_silent) && !sm_is_worth_examining(p->campaign, c)) {
        p->reason = "not examined, to save time";
    } else if (sm_is_mute(c->kind)) {
        pursue_by_shape(p);
    } else {
        if (c->signature.is_silent) {
            sm_locate_crash(p->q.trial, order, &c->reduced);
            c->signature = p->q.trial->signature;
        }
        /* A stopped debugger leaves the signature without its stack. */
        if (!sm_is_stopped(p->q.trial->limits))
            pursue_by_message(p);
    }
}

/* These three are called with the lock held. */

static void learn_from(const pursuit *p)
{
    sm_campaign *campaign = p->campaign;
    bool is_new = p->is_new && is_sound(p);
    ptrdiff_t shader = p->q.c->original->shader - campaign->options->corpus->items;
    sm_learn_of_shader(&campaign->learning, (uint32_t)shader, is_new);
    if (p->known && !is_new)
        sm_learn_of_kinds(&campaign->learning, &p->known->needs, false);
}

static void end_inquiry(const pursuit *p, double seconds, bool is_mute)
{
    p->campaign->status.inquiries--;
    p->campaign->inquiry_seconds[is_mute] += seconds;
    if (p->is_ours) {
        p->known->is_busy = false;
        p->known->is_to_resume = p->is_put_off && is_sound(p);
    }
}

static bool account_for(pursuit *p, double seconds)
{
    sm_campaign *campaign = p->campaign;
    const sm_case *c = p->q.c;
    sm_outcome_count outcome = {c->order.target->name, sm_trial_result_name(c->kind),
                                p->q.dismissal ? p->q.dismissal : p->reason, 1};
    end_inquiry(p, seconds, sm_is_mute(c->kind));
    if (!p->is_new || p->q.dismissal)
        campaign->targets[sm_index_of(campaign, c->order.target)].wasted[c->kind] += seconds;
    if (!campaign->options->keeps_weights)
        learn_from(p);
    if (p->known)
        p->known->is_met = true;
    if (p->known && p->known->is_ignored)
        outcome =
            (sm_outcome_count){outcome.target, "ignored", p->known->finding.fault.signature, 1};
    else if (p->q.dismissal)
        outcome.outcome = sm_trial_result_name(SM_SKIPPED);
    return !p->q.failed && sm_store_count(campaign->store, outcome, p->q.error) &&
           (!p->known || sm_store_sight(campaign->store, p->known->finding.fault, p->q.error));
}

bool sm_follow_up(sm_hunter *hunter, sm_specimen specimen, const sm_order *order)
{
    sm_case c;
    pursuit p = {
        hunter, hunter->campaign, {&hunter->trial, &c, .error = &hunter->error}, .reason = ""};
    double start = sm_now();
    bool ok = sm_start_case(&c, specimen, order, &hunter->trial, &hunter->error);
    if (ok) {
        SM_LOCKED(p.campaign, p.campaign->status.inquiries++);
        pursue(&p, order);
        SM_LOCKED(p.campaign, ok = account_for(&p, sm_now() - start));
    }
    sm_case_free(&c);
    return ok;
}

static sm_known *claim_unfinished(sm_campaign *campaign)
{
    sm_known *known = first_waiting(campaign, false);
    known = known ? known : first_waiting(campaign, true);
    if (!known || !sm_has_allowance(campaign, false) || sm_is_stopped(campaign->limits) ||
        sm_is_time_up(campaign))
        return NULL;
    known->is_to_resume = false;
    known->is_busy = true;
    campaign->status.inquiries++;
    return known;
}

static void finish(pursuit *p)
{
    sm_campaign *campaign = p->campaign;
    sm_case *c = p->q.c;
    for (uint32_t i = 0; i < campaign->options->targets.count; i++)
        if (strcmp(campaign->options->targets.items[i].name, p->known->finding.fault.target) == 0)
            c->order.target = &campaign->options->targets.items[i];
    /* If the compiler has been mended since an earlier hunt, the folder stays as it is. Within one
     * hunt, a miss is rather a sign that the fault does not show every time. */
    if (!sm_shows_fault(&p->q, &c->reduced) && (!p->known->attempts || p->q.failed))
        return;
    bool was_shrunk = c->is_shrunk;
    sm_shrink_case(with_deadline(p));
    if (was_shrunk || sm_is_mute(c->kind))
        sm_reduce_case(with_deadline(p));
    else
        reduce_or_put_off(p);
    sm_settle_case(&p->q);
    if (c->standing == SM_OUR_BUG) {
        claim(p);
    } else if (sm_is_mute(c->kind)) {
        if (!is_sound(p))
            return;
        sm_name_by_shape(c);
        pthread_mutex_lock(&campaign->lock);
        if (sm_find_known(campaign, c, p->known)) {
            p->is_ours = p->known->is_busy = false;
            p->q.failed = !sm_withdraw_known(campaign, p->known, p->q.error);
        }
        pthread_mutex_unlock(&campaign->lock);
    }
    store(p);
}

bool sm_resume_findings(sm_hunter *hunter)
{
    sm_campaign *campaign = hunter->campaign;
    for (bool ok = true; ok;) {
        sm_stored_case stored = {0};
        pursuit p = {hunter,
                     campaign,
                     {&hunter->trial, &stored.c, .error = &hunter->error},
                     .is_ours = true};
        SM_LOCKED(campaign, p.known = claim_unfinished(campaign));
        if (!p.known)
            return true;
        double start = sm_now();
        if (sm_load_case(&stored,
                         sm_arena_format(&stored.c.arena, "%s/%s", campaign->options->folder,
                                         p.known->finding.dir),
                         &hunter->error))
            finish(&p);
        else
            SM_LOCKED(campaign, sm_warn(campaign->options->progress,
                                        "a finding cannot be finished: %s", hunter->error.message));
        SM_LOCKED(campaign, end_inquiry(&p, sm_now() - start, false));
        ok = !p.q.failed;
        sm_stored_case_free(&stored);
    }
    return false;
}
