/* Offers smaller, valid versions of a module, for a fuzzer to keep those that cover as much. */
#ifndef SM_MUTATE_TRIMMER_H
#define SM_MUTATE_TRIMMER_H

#include "reduce/reduction.h"

/* A zeroed one may be started or freed, and a used one started anew. */
typedef struct {
    sm_words offer;

    sm_subject best, candidate;
    uint32_t best_size, offers;
    uint32_t round, row, share; /* which reduction is at hand, and which share of its work */
    sm_opportunities opportunities;
    sm_words idle, chosen;
} sm_trimmer;

/* Both are false if there is no further offer. The module must be valid. */
bool sm_start_trimmer(sm_trimmer *trimmer, const sm_words *module);
bool sm_answer_trimmer(sm_trimmer *trimmer, bool accepts);

void sm_trimmer_free(sm_trimmer *trimmer);

#endif
