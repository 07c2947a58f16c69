/* Decides which reduction to try when. A test is what costs, so an opportunity that has failed is
 * passed over until all others are spent, and the minor reductions wait for the major ones. */
#include "reduce/reduce.h"

#include "base/hash.h"
#include "ir/binary.h"
#include "ir/features.h"
#include "reduce/apart.h"
#include "reduce/measure.h"
#include "reduce/prune.h"
#include "reduce/raw.h"
#include "reduce/reduction.h"
#include "shader/limits.h"

typedef struct {
    const sm_reduce_options *options;
    sm_search search;
    sm_words *best_words;
    sm_subject best, candidate;
    sm_measure measure, candidate_measure;
    bool is_readable, is_valid, is_fresh;
    sm_words idle;
    sm_observations seen;

    const sm_reduction *reduction;
    sm_opportunities opportunities;
    sm_pruning pruning;
    bool is_retrying, has_progressed;
    sm_map refused;
    sm_words past; /* the hashes of the modules that have been best */
    sm_arena arena;
} reducer;

static bool is_fit_for_analysis(void *context)
{
    reducer *r = context;
    sm_module *m = &r->best.module;
    const sm_words *words = r->best_words;
    sm_error ignored;
    sm_environment lenient = {.relaxed[SM_SKIP_BLOCK_LAYOUT] = true};
    return !sm_has_capability(m, SpvCapabilityKernel) && sm_check_limits(m, &ignored) &&
           sm_is_valid(words, sm_universal_for(words, lenient));
}

static void survey_best(reducer *r)
{
    r->is_valid = !r->options->may_be_invalid || sm_ask_apart(is_fit_for_analysis, r);
    sm_find_idle(&r->best.module, &r->idle);
}

/* Edits leave dead nodes behind, which every copy would pay for. */
static void refresh(reducer *r)
{
    sm_error ignored;
    if (r->is_fresh)
        return;
    r->is_fresh = true;
    r->is_readable = sm_module_read(&r->best.module, r->best_words, &ignored);
    if (!r->is_readable)
        return;
    survey_best(r);
    r->measure = sm_measure_module(&r->best.module);
    if (r->options->definedness)
        sm_is_defined(r->options->definedness, r->best_words, &r->seen);
}

static bool is_usable(const reducer *r)
{
    return r->is_readable && (r->is_valid || r->reduction->traits & SM_ROBUST);
}

/* It outlasts handles, but not a change to the instruction. */
static uint32_t key_of(const reducer *r, uint32_t change)
{
    const sm_module *m = &r->best.module;
    sm_opportunity opportunity = r->opportunities.items[change];
    const sm_inst *inst = sm_at(m, opportunity.at);
    const uint32_t words[] = {(uint32_t)(r->reduction - sm_reductions), opportunity.way, inst->op,
                              inst->id ? inst->id : sm_at(m, inst->parent)->id};
    uint64_t hash = sm_hash_words(0, words, SM_COUNT_OF(words));
    return (uint32_t)(inst->id ? hash : sm_hash_words(hash, sm_args(m, inst), inst->arg_count)) | 1;
}

/* Equal statements of a block share a key, so the last round must do without keys. */
static bool is_open(void *context, uint32_t change)
{
    reducer *r = context;
    return is_usable(r) && sm_still_fits(&r->best, r->reduction, r->opportunities.items[change]) &&
           !(r->has_progressed && sm_map_get(&r->refused, key_of(r, change)));
}

static void refuse(void *context, uint32_t change)
{
    reducer *r = context;
    sm_map_add(&r->refused, key_of(r, change));
}

static uint32_t hash_of(const sm_words *module)
{
    return (uint32_t)sm_hash_words(0, module->items, module->count);
}

/* The writer adds the OpLine and OpNoLine that edits call for, and the measure counts those only
 * once they are read back. So a module may seem simpler than one that it leads to again. */
static bool has_been_best(const reducer *r, const sm_words *module)
{
    uint32_t hash = hash_of(module);
    for (uint32_t i = 0; i < r->past.count; i++)
        if (r->past.items[i] == hash)
            return true;
    return false;
}

static bool build(void *context, const sm_words *changes, sm_words *module)
{
    reducer *r = context;
    sm_module *m = &r->candidate.module;
    sm_module_copy(m, &r->best.module);
    sm_take_opportunities(&r->candidate, r->reduction, &r->opportunities, changes);
    sm_prune(m, &r->idle, r->pruning);
    r->candidate_measure = sm_measure_module(m);
    if (!sm_is_simpler(r->candidate_measure, r->measure))
        return false;
    /* Ids that were drawn and dropped must not keep the cache from seeing a repeat. */
    while (m->bound > r->best.module.bound && !sm_def(m, m->bound - 1))
        m->bound--;
    sm_module_write(m, module);
    return !has_been_best(r, module);
}

static bool admit(void *context, const sm_words *module)
{
    const reducer *r = context;
    const sm_reduce_options *options = r->options;
    sm_error complaint;
    if (options->may_be_invalid)
        return true;
    if (sm_validate(module, options->environment, &complaint))
        return !options->definedness || sm_is_defined(options->definedness, module, NULL);
    if (options->invalid && r->reduction && !(r->reduction->traits & SM_ON_TRIAL))
        options->invalid(options->test.context, module, r->reduction->name, complaint.message);
    return false;
}

static void adopt_words(void *context, const sm_words *module)
{
    reducer *r = context;
    sm_vector_copy(r->best_words, module);
    sm_vector_push(&r->past, hash_of(module));
    r->is_fresh = false;
    if (r->options->improved)
        r->options->improved(r->options->test.context, module);
}

static void adopt(void *context, const sm_words *module)
{
    reducer *r = context;
    sm_subject old = r->best;
    r->best = r->candidate;
    r->candidate = old;
    r->measure = r->candidate_measure;
    r->has_progressed = true;
    adopt_words(r, module);
    survey_best(r);
}

static bool run_reduction(reducer *r, const sm_reduction *reduction)
{
    refresh(r);
    r->reduction = reduction;
    if (!is_usable(r) || r->search.gave_up)
        return false;
    sm_find_opportunities(&r->best, reduction, sm_def(&r->best.module, r->options->only_function),
                          &r->opportunities);
    sm_changes changes = {r->opportunities.count, r, is_open, build, admit, adopt, refuse};
    bool is_bold = reduction->traits & SM_BOLD && !r->is_retrying;
    return sm_sweep(&r->search, &changes, is_bold ? UINT32_MAX : changes.count / 16);
}

static bool run_tier(reducer *r, uint32_t tier)
{
    bool progressed = false;
    for (size_t i = 0; i < SM_REDUCTION_COUNT; i++)
        if ((sm_reductions[i].traits & SM_MINOR) == tier)
            progressed |= run_reduction(r, &sm_reductions[i]);
    return progressed;
}

/* Until every opportunity has failed once. */
static bool exhaust(reducer *r, sm_pruning pruning)
{
    if (r->options->only_function)
        pruning = pruning == SM_PRUNE_ALL ? SM_PRUNE_LOCALS : SM_PRUNE_NOTHING;
    r->pruning = pruning;
    sm_arena_reset(&r->arena);
    r->refused = (sm_map){.arena = &r->arena};
    r->has_progressed = false;
    while (run_tier(r, 0) || run_tier(r, SM_MINOR))
        continue;
    r->is_retrying = true;
    return r->has_progressed;
}

static bool build_compacted(void *context, const sm_words *changes, sm_words *module)
{
    (void)changes;
    reducer *r = context;
    sm_write_compacted(&r->best.module, module);
    return true;
}

static void compact_ids(reducer *r)
{
    refresh(r);
    r->reduction = NULL;
    if (r->is_readable && !r->options->only_function)
        sm_sweep(&r->search, &(sm_changes){1, r, NULL, build_compacted, admit, adopt_words, NULL},
                 1);
}

static void reduce(reducer *r)
{
    exhaust(r, SM_PRUNE_ALL);
    while (exhaust(r, SM_PRUNE_DECLARATIONS))
        continue;
    if (r->options->may_be_invalid && !r->options->only_function)
        while (sm_delete_instructions(&r->search, r->best_words, adopt_words, r))
            exhaust(r, SM_PRUNE_ALL);
    compact_ids(r);
}

sm_search_result sm_reduce(sm_words *module, const sm_reduce_options *options)
{
    reducer r = {.options = options, .best_words = module};
    r.best.seen = r.candidate.seen = options->definedness ? &r.seen : NULL;
    if (sm_start_search(&r.search, options->test, module))
        reduce(&r);
    sm_module_free(&r.best.module);
    sm_module_free(&r.candidate.module);
    sm_vector_free(&r.idle);
    sm_observations_free(&r.seen);
    sm_vector_free(&r.opportunities);
    sm_vector_free(&r.past);
    sm_arena_free(&r.arena);
    return sm_end_search(&r.search);
}
