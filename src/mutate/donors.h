/* Donors that the helper has read and validated. */
#ifndef SM_MUTATE_DONORS_H
#define SM_MUTATE_DONORS_H

#include "morph/donation/donor.h"
#include "mutate/helper.h"

/* A zeroed one may be loaded or freed. Once loaded it must not move. */
typedef struct {
    sm_state state;
    sm_donor donor;
    sm_arena arena;
} sm_valid_donor;

/* From a valid module. False if none of its functions can be taken. */
bool sm_load_valid_donor(sm_valid_donor *donor, const sm_words *module);

typedef SM_VECTOR(sm_valid_donor *) sm_valid_donors;

/* Unless none of its functions can be taken. */
void sm_add_valid_donor(sm_valid_donors *donors, const sm_words *module);
/* Those that the settings name, if any. */
bool sm_fetch_donors(sm_valid_donors *donors, sm_helper *helper,
                     const sm_mutator_settings *settings, sm_warnings warnings, sm_error *error);
sm_donors sm_offer_donors(sm_valid_donors *donors);
void sm_valid_donors_free(sm_valid_donors *donors);

#endif
