/* A mutator changes a valid module a batch at a time, and keeps its facts and budgets in between.
 * The same module, seed and settings give the same results. */
#ifndef SM_MUTATE_MUTATOR_H
#define SM_MUTATE_MUTATOR_H

#include "engine/fuzzer.h"
#include "mutate/helper.h"
#include "reduce/reduction.h"

typedef enum {
    SM_BATCH_COMPLETE, /* it has changed the module, and can do more */
    SM_LIMIT_REACHED,
    SM_STUCK,
    SM_INVALID, /* a bug in the mutator or the optimiser has broken the module */
} sm_mutation_status;

typedef struct {
    sm_mutation_status status;
    bool changed;
} sm_mutation;

/* All that these point to must outlive the mutator. */
typedef struct {
    sm_mutator_kind kind;
    uint64_t seed;
    const char *environment; /* as sm_describe_environment has it */
    const sm_mutator_settings *settings;
    sm_helper *helper;
    sm_donors donors;
} sm_mutator_setup;

/* A zeroed one may be started or freed, and a used one started anew. In between it must not move.
 */
typedef struct {
    sm_mutator_setup setup;
    sm_words original, words;
    sm_text errors;
    uint32_t calls;
    uint32_t steps; /* towards its limit: passes, or reductions */
    bool is_invalid;

    sm_words before; /* the last call */
    sm_random random;
    sm_fuzzer fuzzer;
    sm_subject subject;
    sm_opportunities opportunities;
    sm_words finders; /* rows of the table of reductions */
    sm_text passes;   /* the optimiser's, in the last call */
} sm_mutator;

enum {
    SM_MOST_MUTATED_BOUND = 50000
};

/* The module must be valid in the environment. */
void sm_start_mutator(sm_mutator *mutator, sm_mutator_setup setup, const sm_words *module);
sm_mutation sm_mutate(sm_mutator *mutator);
void sm_mutator_free(sm_mutator *mutator);

static inline bool sm_needs_helper(const sm_mutator_settings *settings, sm_mutator_kind kind)
{
    return kind == SM_OPT_MUTATOR ||
           settings->validates[kind == SM_CROSSOVER ? SM_FUZZ_MUTATOR : kind];
}

static inline bool sm_has_sequence(const sm_mutator *mutator)
{
    return mutator->setup.kind == SM_FUZZ_MUTATOR || mutator->setup.kind == SM_CROSSOVER;
}

/* What each kind has. A batch leaves its result in `words`. */
typedef struct {
    void (*start)(sm_mutator *mutator);
    sm_mutation_status (*run_batch)(sm_mutator *mutator);
} sm_mutator_behaviour;

extern const sm_mutator_behaviour sm_fuzz_mutator, sm_opt_mutator, sm_reduce_mutator, sm_crossover;

/* For those. The second notes an error if `words` are invalid, after the step of that name. */
bool sm_has_changed_words(const sm_mutator *mutator);
bool sm_check_words(sm_mutator *mutator, const char *step);

#endif
