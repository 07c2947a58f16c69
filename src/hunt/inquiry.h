/* Makes sure of a case, and makes it small. */
#ifndef SM_HUNT_INQUIRY_H
#define SM_HUNT_INQUIRY_H

#include "hunt/case.h"

/* Set the first three. */
typedef struct {
    sm_trial *trial;
    sm_case *c;
    sm_error *error;

    double deadline; /* of shrinking and reducing */
    bool failed;
    const char *dismissal; /* why there is nothing to report, or NULL */

    double short_limit; /* for the candidates of a timeout */
    bool checks_stack;  /* of a silent crash, rather than just its signal */
} sm_inquiry;

static inline bool sm_goes_on(const sm_inquiry *q)
{
    return !q->failed && !q->dismissal;
}

/* Sets the case's standing, and takes its evidence. If the original shows the fault too, it takes
 * the variant's place. */
void sm_confirm_case(sm_inquiry *q);

/* Each goes on from what the case has, and leaves the best that it finds. */
void sm_shrink_case(sm_inquiry *q);
void sm_reduce_case(sm_inquiry *q);

/* After those: confirms the reduced module in its turn. */
void sm_settle_case(sm_inquiry *q);

/* Whether the module shows this very fault. */
bool sm_shows_fault(sm_inquiry *q, const sm_words *module);
/* The same for the original or a variant, after the case's pipeline. */
bool sm_variant_shows_fault(sm_inquiry *q, const sm_words *variant);

#endif
