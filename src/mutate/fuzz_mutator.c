/* The two mutators that apply transformations, and so keep a module's meaning. */
#include <assert.h>

#include "ir/binary.h"
#include "mutate/mutator.h"

enum {
    MOST_ENTRIES = 2000,
    MOST_PASSES = 2000,
    DONATING_PASSES = 4,
    CALLING_PASSES = 6,
    ONLY_WGSL = 1,
};

static sm_fuzz_options options_of(const sm_mutator *mutator)
{
    const sm_mutator_settings *settings = mutator->setup.settings;
    return (sm_fuzz_options){.classic = settings->classic,
                             .all_kinds = settings->all_passes,
                             .for_wgsl = settings->languages == ONLY_WGSL,
                             .strategy = (sm_strategy)settings->strategy,
                             .donors = mutator->setup.donors};
}

static void schedule(sm_mutator *mutator, const sm_fuzz_options *options)
{
    sm_start_fuzzing(&mutator->fuzzer, sm_random_next(&mutator->random),
                     MOST_ENTRIES - mutator->fuzzer.recording.count, options, NULL);
}

static void load(sm_mutator *mutator)
{
    static const sm_facts no_facts;
    sm_fuzzer *fuzzer = &mutator->fuzzer;
    sm_error error;
    bool is_read = sm_module_read(&fuzzer->state.module, &mutator->words, &error);
    assert(is_read);
    sm_facts_copy(&fuzzer->state.facts, &no_facts);
    sm_recording_clear(&fuzzer->recording);
}

static void start(sm_mutator *mutator)
{
    sm_fuzz_options options = options_of(mutator);
    load(mutator);
    schedule(mutator, &options);
}

static sm_mutation_status run_pass(sm_mutator *mutator)
{
    sm_fuzzer *fuzzer = &mutator->fuzzer;
    uint32_t before = fuzzer->recording.count;
    if (before >= MOST_ENTRIES)
        return SM_LIMIT_REACHED;
    if (mutator->steps >= MOST_PASSES || !sm_run_next_pass(fuzzer))
        return SM_STUCK;
    mutator->steps++;
    if (fuzzer->recording.count == before)
        return SM_BATCH_COMPLETE;
    if (mutator->setup.settings->validates[SM_FUZZ_MUTATOR]) {
        sm_module_write(&fuzzer->state.module, &mutator->words);
        if (!sm_check_words(mutator,
                            sm_arena_format(&fuzzer->state.module.scratch, "entries %u to %u",
                                            before + 1, fuzzer->recording.count)))
            return SM_INVALID;
    }
    return fuzzer->state.module.bound >= SM_MOST_MUTATED_BOUND ||
                   fuzzer->recording.count >= MOST_ENTRIES
               ? SM_LIMIT_REACHED
               : SM_BATCH_COMPLETE;
}

static bool has_made_enough(sm_mutator *mutator, uint32_t before)
{
    uint32_t size = mutator->setup.settings->batch_size[SM_FUZZ_MUTATOR],
             count = mutator->fuzzer.recording.count;
    return size ? count - before >= size
                : count > before && sm_random_below(&mutator->random, 2 * MOST_ENTRIES) < count;
}

static sm_mutation_status run_batch(sm_mutator *mutator)
{
    uint32_t before = mutator->fuzzer.recording.count;
    sm_mutation_status status = SM_LIMIT_REACHED;
    /* One that starts past the limit on ids still gets its first pass, as a fuzzer's input must. */
    if (!before || mutator->fuzzer.state.module.bound < SM_MOST_MUTATED_BOUND) {
        do
            status = run_pass(mutator);
        while (status == SM_BATCH_COMPLETE && !has_made_enough(mutator, before));
    }
    sm_module_write(&mutator->fuzzer.state.module, &mutator->words);
    return status;
}

const sm_mutator_behaviour sm_fuzz_mutator = {start, run_batch};

/* Adds functions, and then calls, since a compiler drops a function that has none. */
static sm_mutation_status donate(sm_mutator *mutator)
{
    sm_fuzz_options donating = options_of(mutator), calling = donating;
    donating.only[SM_ROW_add_function] = true;
    calling.only[SM_ROW_function_call] = calling.only[SM_ROW_add_dead_block] = true;
    if (mutator->calls > 1)
        return SM_LIMIT_REACHED;
    sm_mutation_status status = SM_BATCH_COMPLETE;
    const uint32_t *donated = &mutator->fuzzer.proposer.applied[SM_ROW_add_function];
    schedule(mutator, &donating);
    for (int i = 0; i < DONATING_PASSES && status == SM_BATCH_COMPLETE && !*donated; i++)
        status = run_pass(mutator);
    if (status == SM_BATCH_COMPLETE && !*donated)
        return SM_STUCK;
    schedule(mutator, &calling);
    for (int i = 0; i < CALLING_PASSES && status == SM_BATCH_COMPLETE; i++)
        status = run_pass(mutator);
    sm_module_write(&mutator->fuzzer.state.module, &mutator->words);
    return status == SM_BATCH_COMPLETE ? SM_LIMIT_REACHED : status;
}

const sm_mutator_behaviour sm_crossover = {load, donate};
