/* The search under both reducers: which of a list of changes leave a case interesting? */
#ifndef SM_REDUCE_SEARCH_H
#define SM_REDUCE_SEARCH_H

#include "base/map.h"
#include "base/vector.h"

typedef enum {
    SM_BORING,
    SM_INTERESTING,
    SM_GIVE_UP, /* end the search with what it has */
} sm_interest;

typedef struct {
    /* Called from up to `jobs` threads at once, each with its own `job` below that. */
    sm_interest (*run)(void *context, uint32_t job, const sm_words *module);
    void *context;
    uint32_t jobs; /* the result is the same for any number */
} sm_test;

/* A numbered list of changes to the best case so far. Only `build` and `adopt` are required. */
typedef struct {
    uint32_t count;
    void *context;
    /* Whether it still applies, and is worth trying. */
    bool (*is_open)(void *context, uint32_t change);
    /* Makes a candidate with all these changes. False if that is no progress. */
    bool (*build)(void *context, const sm_words *changes, sm_words *module);
    /* Whether the test may see it. This depends on the module alone, and threads call it. */
    bool (*admit)(void *context, const sm_words *module);
    /* The candidate that was built last is the new best. */
    void (*adopt)(void *context, const sm_words *module);
    /* That change fails on its own. */
    void (*refuse)(void *context, uint32_t change);
} sm_changes;

typedef struct {
    sm_interest start; /* what the test made of the starting case */
    bool finished;     /* no change is left that the test accepts */
    uint32_t tests;
} sm_search_result;

typedef struct sm_probe sm_probe;

/* It must not move once it is started. */
typedef struct {
    sm_test test;
    sm_search_result result;
    bool gave_up;

    sm_probe *probes; /* one for each job */
    sm_map verdicts;
    sm_words chosen;
    sm_arena arena;
} sm_search;

/* Whether the starting case is interesting. End the search either way. */
bool sm_start_search(sm_search *search, sm_test test, const sm_words *module);
sm_search_result sm_end_search(sm_search *search);

/* Goes through the changes once, and gives how many it made. It first tries `stride` at a time. */
uint32_t sm_sweep(sm_search *search, const sm_changes *changes, uint32_t stride);

#endif
