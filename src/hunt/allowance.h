/* How much of its time a hunt spends on faults. Where they abound, one that cut each down at once
 * would get to try few variants. */
#ifndef SM_HUNT_ALLOWANCE_H
#define SM_HUNT_ALLOWANCE_H

#include "hunt/campaign.h"

/* Whether there is time for an inquiry into a fault without a message, or one with. Hold the lock.
 */
bool sm_has_allowance(const sm_campaign *campaign, bool is_mute);

/* For a fault that cannot be told from known ones at first sight. It takes the lock itself. */
bool sm_is_worth_examining(sm_campaign *campaign, const sm_case *c);

/* Of a shrinking or a reduction that starts now. */
double sm_search_deadline(const sm_campaign *campaign);

#endif
