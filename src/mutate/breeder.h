/* What libFuzzer and AFL++ need of the mutators: any bytes in, and a valid module out. */
#ifndef SM_MUTATE_BREEDER_H
#define SM_MUTATE_BREEDER_H

#include "mutate/cache.h"
#include "mutate/donors.h"
#include "mutate/verdicts.h"

/* Set the first two. Once started it must not move. */
typedef struct {
    sm_mutator_settings settings;
    sm_warnings log;
    bool has_no_starters;

    /* Of the last call. */
    sm_mutator_kind kind;
    const char *environment;
    const sm_mutator *mutator; /* good until the next */

    uint64_t validations; /* of inputs */
    uint32_t faults[SM_MUTATOR_KIND_COUNT], serial, refusals;

    sm_helper helper;
    sm_valid_donors donors, mate;
    sm_verdicts verdicts;
    sm_mutator_cache cache;
    sm_words input;
    sm_module scratch;
} sm_breeder;

/* Any bytes, as a fuzzer has them. */
typedef struct {
    const uint8_t *data;
    size_t size;
} sm_raw_input;

/* Free it after, even if this fails. */
bool sm_start_breeder(sm_breeder *breeder, sm_error *error);

/* Each gives a module of at most `most_bytes` that is good until the next call, or NULL if it has
 * made none. A built-in shader takes the place of a `parent` that is not a valid module. */
const sm_words *sm_breed(sm_breeder *breeder, sm_raw_input parent, size_t most_bytes,
                         uint32_t seed);
const sm_words *sm_cross(sm_breeder *breeder, sm_raw_input parent, sm_raw_input mate,
                         size_t most_bytes, uint32_t seed);

/* Whether it is a valid module, which is then left in `input`, with its `environment`. */
bool sm_admit(sm_breeder *breeder, sm_raw_input raw);

void sm_breeder_free(sm_breeder *breeder);

#endif
