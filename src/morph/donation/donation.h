/* Copies a random function of a random donor into the module, with its callees and with just the
 * declarations that they need, all as entries that replay without the donor.
 *
 * What is copied is valid in any shader: buffers, inputs and outputs become Private variables, and
 * what the recipient could not take (images, atomics, a width that it lacks) gives way to a filler.
 * About half of the donations are livesafe, and then no operation may be partial either. */
#ifndef SM_MORPH_DONATION_DONATION_H
#define SM_MORPH_DONATION_DONATION_H

#include "base/map.h"
#include "morph/proposer.h"

void sm_donate(sm_proposer *p);

/* The rest is for the files of this folder. */

typedef struct {
    sm_proposer *proposer;
    const sm_donor *donor;
    uint32_t lacks; /* the sm_donor_need bits that cannot be met */
    sm_id glsl;     /* the recipient's import */
    sm_map ids;     /* from the donor's to the recipient's */
    uint32_t instructions_left;
} sm_donation;

/* The recipient's counterparts, which are declared if need be. 0 once the budget is spent. */
sm_id sm_donated_type(sm_donation *d, sm_id type);
sm_id sm_donated_global(sm_donation *d, const sm_inst *global);

/* The function's new id, or 0 if it was not added. `depth` counts its callers in this donation. */
sm_id sm_donate_function(sm_donation *d, const sm_inst *function, uint32_t depth);

static inline bool sm_is_livesafe_donation(const sm_donation *d)
{
    return d->lacks & SM_NEEDS_NEVER_TO_RUN;
}

#endif
