/* Runs random passes of spirv-opt, one to a request, so that a fault can be laid at one's door. */
#include "mutate/mutator.h"

enum {
    MOST_CALLS = 100,
    MOST_FRUITLESS_DRAWS = 10,
};

static const char *const passes[] = {
    "--ccp",
    "--cfg-cleanup",
    "--combine-access-chains",
    "--convert-local-access-chains",
    "--copy-propagate-arrays",
    "--eliminate-dead-branches",
    "--eliminate-dead-code-aggressive",
    "--eliminate-dead-functions",
    "--eliminate-dead-inserts",
    "--eliminate-dead-members",
    "--eliminate-local-single-block",
    "--eliminate-local-single-store",
    "--fix-storage-class",
    "--if-conversion",
    "--inline-entry-points-exhaustive",
    "--loop-unroll",
    "--merge-blocks",
    "--merge-return",
    "--private-to-local",
    "--reduce-load-size",
    "--redundancy-elimination",
    "--scalar-replacement=0",
    "--scalar-replacement=100",
    "--simplify-instructions",
    "--ssa-rewrite",
    "--vector-dce",
    "--wrap-opkill",
};

static bool run_pass(sm_mutator *mutator, const char *pass)
{
    const sm_mutator_setup *setup = &mutator->setup;
    sm_error error;
    sm_text_format(&mutator->passes, " %s", pass);
    if (!sm_ask_helper(setup->helper, setup->settings,
                       (sm_helper_request){SM_OPTIMISE, setup->environment, pass}, &mutator->words,
                       &mutator->words, &error)) {
        sm_text_format(&mutator->errors, "in %s: %s\n", pass, error.message);
        mutator->words.count = 0;
        return false;
    }
    /* The answer is empty if the pass changed nothing. */
    return !*setup->helper->answer || !setup->settings->validates[SM_OPT_MUTATOR] ||
           sm_check_words(mutator, pass);
}

static sm_mutation_status run_batch(sm_mutator *mutator)
{
    uint32_t size = mutator->setup.settings->batch_size[SM_OPT_MUTATOR];
    if (mutator->calls > MOST_CALLS)
        return SM_LIMIT_REACHED;
    for (int draws = 0; draws < MOST_FRUITLESS_DRAWS; draws++) {
        mutator->passes.count = 0;
        for (uint32_t i = 0; i < (size ? size : SM_COUNT_OF(passes)); i++) {
            if (run_pass(mutator, passes[sm_random_below(&mutator->random, SM_COUNT_OF(passes))]))
                continue;
            sm_text_format(&mutator->errors, "spirv-opt's passes in this call:%s\n",
                           mutator->passes.items);
            return SM_INVALID;
        }
        if (sm_has_changed_words(mutator))
            return SM_BATCH_COMPLETE;
    }
    return SM_STUCK;
}

const sm_mutator_behaviour sm_opt_mutator = {NULL, run_batch};
