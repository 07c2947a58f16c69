/* Brings the campaigns of many machines together. */
#ifndef SM_HUNT_MERGE_H
#define SM_HUNT_MERGE_H

#include "hunt/store.h"

/* Adds the campaign in `from` to the store of `folder`. Of two cases of one fault the better stays,
 * so neither the order of merging nor repeating it makes a difference. */
bool sm_merge_campaign(sm_store *store, const char *folder, const char *from, sm_error *error);

#endif
