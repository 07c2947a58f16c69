/* Makes the reducer's edits with no test. They keep a module valid, but not its meaning. */
#include <assert.h>

#include "ir/binary.h"
#include "mutate/mutator.h"

enum {
    MOST_REDUCTIONS = 500,
    MOST_MISSES = 10,
};

static void start(sm_mutator *mutator)
{
    sm_error error;
    bool is_read = sm_module_read(&mutator->subject.module, &mutator->words, &error);
    assert(is_read);
    for (mutator->finders.count = 0; !mutator->finders.count;)
        for (uint32_t row = 0; row < SM_REDUCTION_COUNT; row++)
            if (!(sm_reductions[row].traits & SM_ON_TRIAL) &&
                (mutator->setup.settings->all_finders || sm_random_chance(&mutator->random, 50)))
                sm_vector_push(&mutator->finders, row);
}

/* NULL if it has found nothing to do. */
static const sm_reduction *try_one(sm_mutator *mutator)
{
    sm_opportunities *found = &mutator->opportunities;
    uint32_t choice = sm_random_below(&mutator->random, mutator->finders.count);
    const sm_reduction *reduction = &sm_reductions[mutator->finders.items[choice]];
    sm_find_opportunities(&mutator->subject, reduction, NULL, found);
    if (!found->count)
        return NULL;
    sm_take_opportunity(&mutator->subject, reduction,
                        found->items[sm_random_below(&mutator->random, found->count)]);
    return reduction;
}

static sm_mutation_status reduce(sm_mutator *mutator)
{
    const sm_mutator_settings *settings = mutator->setup.settings;
    uint32_t size = settings->batch_size[SM_REDUCE_MUTATOR];
    for (uint32_t made = 0, misses = 0; mutator->steps < MOST_REDUCTIONS;) {
        if (misses == MOST_MISSES)
            return SM_STUCK;
        if (size && made == size)
            return SM_BATCH_COMPLETE;
        const sm_reduction *reduction = try_one(mutator);
        misses = reduction ? 0 : misses + 1;
        if (!reduction)
            continue;
        made++;
        mutator->steps++;
        if (settings->validates[SM_REDUCE_MUTATOR]) {
            sm_module_write(&mutator->subject.module, &mutator->words);
            if (!sm_check_words(mutator, reduction->name))
                return SM_INVALID;
        }
    }
    return SM_LIMIT_REACHED;
}

static sm_mutation_status run_batch(sm_mutator *mutator)
{
    sm_mutation_status status = reduce(mutator);
    sm_module_write(&mutator->subject.module, &mutator->words);
    return status;
}

const sm_mutator_behaviour sm_reduce_mutator = {start, run_batch};
