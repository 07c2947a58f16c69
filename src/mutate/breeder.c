#include "mutate/breeder.h"

#include <inttypes.h>

#include "base/file.h"
#include "ir/binary.h"
#include "mutate/dump.h"
#include "mutate/starters.h"
#include "reduce/measure.h"

enum {
    /* Of each kind. spirv-opt's are frequent, and must not fill the disk. */
    MOST_LOGGED_FAULTS = 100,
    MOST_LOGGED_REFUSALS = 10,
};

bool sm_start_breeder(sm_breeder *breeder, sm_error *error)
{
    const sm_mutator_settings *settings = &breeder->settings;
    sm_vector_push(&breeder->mate, sm_allocate(sizeof(sm_valid_donor)));
    return sm_start_helper(&breeder->helper, settings, error) &&
           (!settings->error_dir || sm_make_directories(settings->error_dir, error)) &&
           sm_fetch_donors(&breeder->donors, &breeder->helper, settings, breeder->log, error);
}

static bool load(sm_breeder *breeder, sm_raw_input raw, uint64_t *hash)
{
    sm_error ignored;
    if (raw.size < SM_HEADER_WORDS * sizeof(uint32_t) || raw.size > (size_t)SM_MAX_FILE_MIB << 20 ||
        !sm_words_from_bytes(raw.data, raw.size, &breeder->input, &ignored))
        return false;
    *hash = sm_hash_module(&breeder->input);
    return true;
}

static bool judge(sm_breeder *breeder, uint64_t hash)
{
    if (sm_recall_verdict(&breeder->verdicts, hash, &breeder->environment))
        return breeder->environment;
    sm_helper_request request = {SM_VALIDATE, .environment = breeder->settings.target_env};
    sm_error error;
    breeder->validations++;
    bool is_valid =
        sm_ask_helper(&breeder->helper, &breeder->settings, request, &breeder->input, NULL, &error);
    if (!is_valid && ++breeder->refusals <= MOST_LOGGED_REFUSALS)
        sm_warn(breeder->log, "passing over an input of %u words: %s", breeder->input.count,
                error.message);
    if (is_valid || error.code != SM_ERROR_SYSTEM)
        breeder->environment =
            sm_note_verdict(&breeder->verdicts, hash, is_valid ? breeder->helper.answer : NULL);
    return is_valid;
}

bool sm_admit(sm_breeder *breeder, sm_raw_input raw)
{
    uint64_t hash;
    return load(breeder, raw, &hash) && judge(breeder, hash);
}

static bool admit_starter(sm_breeder *breeder, size_t most_bytes, uint32_t seed)
{
    sm_raw_input starter;
    if (breeder->has_no_starters)
        return false;
    for (uint32_t turn = 0; sm_starter_at(seed, turn, &starter.data, &starter.size); turn++)
        if (starter.size <= most_bytes && sm_admit(breeder, starter))
            return true;
    if (++breeder->refusals <= MOST_LOGGED_REFUSALS)
        sm_warn(breeder->log, "no valid module to start from fits in %zu bytes", most_bytes);
    return false;
}

/* Over the generations ids are added and dropped, and the bound never falls. */
static void compact_if_sparse(sm_breeder *breeder)
{
    sm_words *input = &breeder->input;
    sm_error ignored;
    if (input->items[SM_BOUND_WORD] >= SM_MAX(SM_MOST_MUTATED_BOUND / 2, input->count) &&
        sm_module_read(&breeder->scratch, input, &ignored))
        sm_write_compacted(&breeder->scratch, input);
}

static sm_mutator *start_mutator(sm_breeder *breeder, sm_mutator_kind kind, uint32_t seed)
{
    sm_mutator *mutator = sm_take_spare(&breeder->cache);
    compact_if_sparse(breeder);
    sm_start_mutator(mutator,
                     (sm_mutator_setup){
                         kind, seed, breeder->environment, &breeder->settings, &breeder->helper,
                         sm_offer_donors(kind == SM_CROSSOVER ? &breeder->mate : &breeder->donors)},
                     &breeder->input);
    return mutator;
}

static void log_fault(sm_breeder *breeder, const sm_mutator *mutator)
{
    const char *name = sm_mutator_name(mutator->setup.kind), *folder = breeder->settings.error_dir;
    uint32_t count = ++breeder->faults[mutator->setup.kind];
    sm_error error;
    if (count > MOST_LOGGED_FAULTS)
        return;
    if (folder && !sm_dump_mutator(mutator, folder, &breeder->serial, &error))
        sm_warn(breeder->log, "%s", error.message);
    sm_warn(breeder->log,
            "fault %u, of the %s mutator with seed %" PRIu64 " and not of the target: %.*s%s",
            breeder->serial++, name, mutator->setup.seed, (int)mutator->errors.count - 1,
            mutator->errors.items,
            count == MOST_LOGGED_FAULTS ? "\nIts further faults are not logged." : "");
}

static const sm_words *run(sm_breeder *breeder, sm_mutator *mutator, size_t most_bytes)
{
    const sm_mutator_setup *setup = &mutator->setup;
    sm_mutation done = sm_mutate(mutator);
    breeder->mutator = mutator;
    breeder->kind = setup->kind;
    breeder->environment = setup->environment;
    if (done.status == SM_INVALID)
        log_fault(breeder, mutator);
    if (done.status == SM_INVALID || !done.changed ||
        mutator->words.count > most_bytes / sizeof(uint32_t)) {
        sm_drop_mutator(&breeder->cache, mutator);
        return NULL;
    }
    uint64_t hash = sm_hash_module(&mutator->words);
    if (setup->kind != SM_OPT_MUTATOR || setup->settings->validates[SM_OPT_MUTATOR])
        sm_vouch_for(&breeder->verdicts, hash, setup->environment);
    if (done.status == SM_BATCH_COMPLETE)
        sm_keep_mutator(&breeder->cache, setup->settings->cache_size, hash, mutator);
    else
        sm_drop_mutator(&breeder->cache, mutator);
    return &mutator->words;
}

static sm_mutator_kind draw_kind(uint32_t kinds, uint32_t seed)
{
    sm_random random = {~(uint64_t)seed};
    for (;;) {
        uint32_t kind = sm_random_below(&random, SM_CROSSOVER);
        if (kinds >> kind & 1)
            return (sm_mutator_kind)kind;
    }
}

const sm_words *sm_breed(sm_breeder *breeder, sm_raw_input parent, size_t most_bytes, uint32_t seed)
{
    uint64_t hash;
    bool is_module = load(breeder, parent, &hash);
    sm_mutator *live = is_module ? sm_take_cached(&breeder->cache, hash, &breeder->input) : NULL;
    if (live)
        return run(breeder, live, most_bytes);
    bool is_starter = !is_module || !judge(breeder, hash);
    if (is_starter && !admit_starter(breeder, most_bytes, seed))
        return NULL;
    const sm_words *child =
        run(breeder, start_mutator(breeder, draw_kind(breeder->settings.kinds, seed), seed),
            most_bytes);
    return child || !is_starter ? child : &breeder->input;
}

const sm_words *sm_cross(sm_breeder *breeder, sm_raw_input parent, sm_raw_input mate,
                         size_t most_bytes, uint32_t seed)
{
    if (!(breeder->settings.kinds >> SM_FUZZ_MUTATOR & 1) || !sm_admit(breeder, mate))
        return NULL;
    compact_if_sparse(breeder);
    if (!sm_load_valid_donor(*breeder->mate.items, &breeder->input) ||
        (!sm_admit(breeder, parent) && !admit_starter(breeder, most_bytes, seed)))
        return NULL;
    return run(breeder, start_mutator(breeder, SM_CROSSOVER, seed), most_bytes);
}

void sm_breeder_free(sm_breeder *breeder)
{
    sm_mutator_cache_free(&breeder->cache);
    sm_helper_free(&breeder->helper);
    sm_valid_donors_free(&breeder->donors);
    sm_valid_donors_free(&breeder->mate);
    sm_verdicts_free(&breeder->verdicts);
    sm_vector_free(&breeder->input);
    sm_module_free(&breeder->scratch);
}
