/* Variables that are made to carry a value. */
#ifndef SM_MORPH_DATA_CARRIER_H
#define SM_MORPH_DATA_CARRIER_H

#include "morph/own.h"

enum {
    SM_IDS_OF_CARRIER = 2
};

/* Why code at `point` cannot count on a new global variable keeping what it stores, or NULL. */
const char *sm_why_not_keep_in_global(sm_state *s, const sm_inst *point);
/* Likewise for a class that must be Function or Private. */
const char *sm_why_not_keep_in_class(sm_state *s, uint32_t storage_class, const sm_inst *point);
uint32_t sm_draw_storage_class(sm_proposer *p, const sm_inst *point);
/* For the function where the builder is. The initializer may be 0. */
sm_id sm_new_carrier(sm_builder *b, uint32_t storage_class, sm_id type, sm_id initializer);

#endif
