/* The signatures that a campaign has met. Hold its lock. */
#ifndef SM_HUNT_KNOWN_H
#define SM_HUNT_KNOWN_H

#include "hunt/campaign.h"

/* From the store. */
bool sm_recall_findings(sm_campaign *campaign, sm_error *error);

/* The one that this case is another instance of, other than `self`, or NULL. */
sm_known *sm_find_known(const sm_campaign *campaign, const sm_case *c, const sm_known *self);
/* NULL if its target has all that it may have. */
sm_known *sm_add_known(sm_campaign *campaign, const sm_case *c);

/* As sm_hunt gives it. */
uint32_t sm_count_findings(const sm_campaign *campaign);

/* Whether a module with these operations might show a wrong result that is known. */
bool sm_may_be_known(const sm_campaign *campaign, const sm_target *target, const char *operations);

/* By sm_hash_shrunk. */
sm_known *sm_known_by_alias(const sm_campaign *campaign, uint32_t alias);
void sm_add_alias(sm_campaign *campaign, uint32_t alias, const sm_known *known);

/* Stores the case as `known`, in the place of what that had. `complete` is its folder so far. */
bool sm_store_known(sm_campaign *campaign, sm_known *known, const sm_case *c, const char *complete,
                    sm_error *error);
/* Removes it from the store and the disk, now that it has turned out to be like another. */
bool sm_withdraw_known(sm_campaign *campaign, sm_known *known, sm_error *error);

#endif
