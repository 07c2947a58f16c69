#include "mutate/mutator.h"

#include <string.h>

static const sm_mutator_behaviour *const behaviours[SM_MUTATOR_KIND_COUNT] = {
    [SM_FUZZ_MUTATOR] = &sm_fuzz_mutator,
    [SM_OPT_MUTATOR] = &sm_opt_mutator,
    [SM_REDUCE_MUTATOR] = &sm_reduce_mutator,
    [SM_CROSSOVER] = &sm_crossover,
};

void sm_start_mutator(sm_mutator *mutator, sm_mutator_setup setup, const sm_words *module)
{
    mutator->setup = setup;
    mutator->random = (sm_random){setup.seed};
    mutator->errors.count = mutator->calls = mutator->steps = 0;
    mutator->is_invalid = false;
    sm_vector_copy(&mutator->original, module);
    sm_vector_copy(&mutator->words, module);
    if (behaviours[setup.kind]->start)
        behaviours[setup.kind]->start(mutator);
}

bool sm_has_changed_words(const sm_mutator *mutator)
{
    return !sm_same_words(&mutator->words, &mutator->before);
}

bool sm_check_words(sm_mutator *mutator, const char *step)
{
    const sm_mutator_setup *setup = &mutator->setup;
    sm_helper_request request = {SM_VALIDATE, .environment = setup->environment};
    sm_error error;
    if (sm_ask_helper(setup->helper, setup->settings, request, &mutator->words, NULL, &error))
        return true;
    sm_text_format(&mutator->errors, "after %s: %s\n", step, error.message);
    return false;
}

sm_mutation sm_mutate(sm_mutator *mutator)
{
    if (mutator->is_invalid)
        return (sm_mutation){SM_INVALID, true};
    sm_vector_copy(&mutator->before, &mutator->words);
    mutator->calls++;
    sm_mutation done;
    /* Some entries only add a fact, and one reduction may undo another. */
    do {
        done.status = behaviours[mutator->setup.kind]->run_batch(mutator);
        mutator->is_invalid = done.status == SM_INVALID;
        done.changed = mutator->is_invalid || sm_has_changed_words(mutator);
    } while (done.status == SM_BATCH_COMPLETE && !done.changed);
    return done;
}

void sm_mutator_free(sm_mutator *mutator)
{
    sm_vector_free(&mutator->original);
    sm_vector_free(&mutator->words);
    sm_vector_free(&mutator->errors);
    sm_vector_free(&mutator->before);
    sm_fuzzer_free(&mutator->fuzzer);
    sm_module_free(&mutator->subject.module);
    sm_vector_free(&mutator->opportunities);
    sm_vector_free(&mutator->finders);
    sm_vector_free(&mutator->passes);
}
