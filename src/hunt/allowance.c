#include "hunt/allowance.h"

#include "hunt/known.h"
#include "hunt/shape.h"

enum {
    /* A search may take a part of the whole hunt, within these bounds. */
    SEARCHES_PER_HUNT = 20,
    LEAST_SECONDS_PER_SEARCH = 40,
    MOST_SECONDS_PER_SEARCH = 120,
    MOST_SECONDS_OF_TRIAGE = 3600,
    /* A search that is under way when time is up gets this long to finish. */
    GRACE_SECONDS = 10,
    /* Every allowance starts with this much, so that short hunts get somewhere. */
    FIRST_SECONDS = 20,
};

/* Shares of the time that a hunt has had. Faults with a message and those without each have one for
 * their inquiries, and may use what the others leave. Inquiries into one target and kind that end
 * with nothing new have the second if the fault looked new, and otherwise the third. */
static const double inquiry_share = 0.3, newcomer_share = 0.3, repeat_share = 0.03;
/* What is found in the last part of a hunt could not be cut down, so that goes to what waits. */
static const double closing_share = 0.15;

static double seconds_so_far(const sm_campaign *campaign)
{
    return (sm_now() - campaign->started) * campaign->options->jobs;
}

bool sm_has_allowance(const sm_campaign *campaign, bool is_mute)
{
    const double *spent = campaign->inquiry_seconds;
    double allowance =
        FIRST_SECONDS * campaign->options->jobs + inquiry_share * seconds_so_far(campaign);
    double whole = campaign->options->seconds;
    bool is_closing = sm_now() - campaign->started > (1 - closing_share) * whole;
    return whole <= 0 || (is_closing && !is_mute) || spent[is_mute] < allowance ||
           spent[false] + spent[true] < 2 * allowance;
}

bool sm_is_worth_examining(sm_campaign *campaign, const sm_case *c)
{
    sm_text operations = {0};
    if (c->kind == SM_WRONG_RESULT)
        sm_list_operations(&c->reduced, &operations);
    pthread_mutex_lock(&campaign->lock);
    bool looks_new =
        operations.count && !sm_may_be_known(campaign, c->order.target, operations.items);
    double wasted = campaign->targets[sm_index_of(campaign, c->order.target)].wasted[c->kind];
    double share = looks_new ? newcomer_share : repeat_share;
    bool is_worth = wasted < FIRST_SECONDS + share * seconds_so_far(campaign) &&
                    (!sm_is_mute(c->kind) || sm_has_allowance(campaign, true));
    pthread_mutex_unlock(&campaign->lock);
    sm_vector_free(&operations);
    return is_worth;
}

double sm_search_deadline(const sm_campaign *campaign)
{
    const sm_hunt_options *options = campaign->options;
    double seconds = options->is_triage ? MOST_SECONDS_OF_TRIAGE : MOST_SECONDS_PER_SEARCH;
    if (options->seconds > 0 && !options->is_triage)
        seconds =
            SM_MIN(seconds, SM_MAX(options->seconds / SEARCHES_PER_HUNT, LEAST_SECONDS_PER_SEARCH));
    double deadline = sm_now() + seconds,
           end = campaign->started + options->seconds + GRACE_SECONDS;
    return options->seconds > 0 ? SM_MIN(deadline, end) : deadline;
}
