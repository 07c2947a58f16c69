/* A run enables a random half of the kinds (swarm testing: a variant that lacks some features goes
 * deeper into the rest) and draws a chance for each. It then runs passes, each a burst of attempts
 * by one kind, and a pass that changed something recommends the kinds that it made work for. */
#include "engine/fuzzer.h"

#include <string.h>

#include "morph/wgsl.h"

enum {
    SWARM_CHANCE = 50,
    STAPLE_SWARM_CHANCE = 90,
    /* The attempts that a pass makes at a chance of 100, beyond its first. */
    FULL_BURST = 16,
    MOST_RECOMMENDATIONS = 8,
    /* After this many passes in a row that change nothing, another kind joins the swarm. */
    STALL = 12,
    /* And once all have joined, this many mean that nothing is left to do. */
    EXHAUSTION = 2000,
};

static void enable(sm_schedule *plan, uint32_t position)
{
    uint8_t row = plan->rows[position];
    plan->rows[position] = plan->rows[plan->enabled_count];
    plan->rows[plan->enabled_count++] = row;
    plan->enabled[row] = true;
}

/* False if every allowed kind is enabled already. */
static bool widen_swarm(sm_schedule *plan)
{
    if (plan->enabled_count == plan->allowed_count)
        return false;
    enable(plan, sm_between(plan->proposer, plan->enabled_count, plan->allowed_count - 1));
    return true;
}

static bool is_allowed(const sm_fuzz_options *options, uint32_t number)
{
    return !(options->classic && number >= SM_FIRST_OWN_KIND) &&
           !(options->for_wgsl && !sm_wgsl_has_kind(number)) &&
           !(number == SM_KIND_add_function && !options->donors.count);
}

static uint32_t swarm_chance(const sm_fuzz_options *options, uint32_t row)
{
    uint32_t usual = sm_kinds[row].does->staple ? STAPLE_SWARM_CHANCE : SWARM_CHANCE;
    return options->weights[row] ? usual * options->weights[row] / 100 : usual;
}

static void draw_swarm(sm_schedule *plan)
{
    sm_proposer *p = plan->proposer;
    const sm_fuzz_options *options = &plan->options;
    bool restricted = memchr(options->only, true, sizeof options->only);
    for (uint32_t row = 0; row < SM_KIND_COUNT; row++) {
        const sm_kind *kind = &sm_kinds[row];
        if ((restricted && !options->only[row]) || !is_allowed(options, kind->number))
            continue;
        plan->chance[row] = (uint8_t)sm_between(p, kind->least_chance, kind->most_chance);
        plan->rows[plan->allowed_count++] = (uint8_t)row;
        /* Someone who names kinds wants to see each of them. */
        if (restricted || options->all_kinds || sm_chance(p, swarm_chance(options, row)))
            enable(plan, plan->allowed_count - 1);
    }
    if (!plan->enabled_count)
        widen_swarm(plan);
    plan->follow_chance = sm_between(p, 40, 80);
}

static uint8_t any_row(const sm_schedule *plan)
{
    return plan->rows[sm_below(plan->proposer, plan->enabled_count)];
}

static void recommend(const sm_schedule *plan, uint32_t after, sm_row_list *list, uint32_t most)
{
    for (const uint16_t *next = sm_kinds[after].does->next; *next && list->count < most; next++) {
        ptrdiff_t row = sm_kind_numbered(*next) - sm_kinds;
        if (plan->enabled[row] && sm_chance(plan->proposer, plan->follow_chance))
            list->rows[list->count++] = (uint8_t)row;
    }
}

static void draw_cycle(sm_schedule *plan)
{
    sm_row_list *cycle = &plan->cycle;
    uint32_t growth_chance = sm_between(plan->proposer, 70, 95);
    do {
        uint8_t row = any_row(plan);
        cycle->rows[cycle->count++] = row;
        recommend(plan, row, cycle, SM_LONGEST_CYCLE);
    } while (cycle->count < SM_LONGEST_CYCLE && sm_chance(plan->proposer, growth_chance));
}

/* Each round ends with one pass from outside the cycle, which alone might never spend the budget.
 */
static uint32_t next_in_cycle(sm_schedule *plan)
{
    if (!plan->cycle.count)
        draw_cycle(plan);
    if (plan->turn < plan->cycle.count)
        return plan->cycle.rows[plan->turn++];
    plan->turn = 0;
    return any_row(plan);
}

static uint32_t next_row(sm_schedule *plan)
{
    /* The version is best raised first: other kinds need it, and some stand in its way. */
    const sm_proposer *p = plan->proposer;
    if (plan->enabled[SM_ROW_raise_version] && !p->recording->count && !plan->idle &&
        sm_newest_minor_with(p->features) > sm_minor_version(p->module) &&
        sm_chance(plan->proposer, 80))
        return SM_ROW_raise_version;
    if (plan->options.strategy == SM_STRATEGY_LOOPED)
        return next_in_cycle(plan);
    if (!plan->queue.count || sm_chance(plan->proposer, 50))
        return any_row(plan);
    uint32_t row = plan->queue.rows[0];
    memmove(plan->queue.rows, plan->queue.rows + 1, --plan->queue.count);
    return row;
}

/* Whether it changed anything. */
static bool run_pass(sm_schedule *plan, uint32_t row)
{
    sm_proposer *p = plan->proposer;
    uint32_t before = p->steps_left;
    for (uint32_t attempts = 1 + (uint32_t)plan->chance[row] * FULL_BURST / 100;
         attempts && p->steps_left; attempts--)
        sm_attempt(p, &sm_kinds[row]);
    if (p->steps_left == before)
        return false;
    if (plan->options.strategy == SM_STRATEGY_RANDOM)
        recommend(plan, row, &plan->queue, MOST_RECOMMENDATIONS);
    sm_inspect_progress(p, plan->options.pass_inspector, sm_kinds[row].number);
    return true;
}

void sm_start_fuzzing(sm_fuzzer *fuzzer, uint64_t seed, uint32_t steps,
                      const sm_fuzz_options *options, sm_error *error)
{
    sm_sites sites = fuzzer->proposer.sites;
    sm_sites_clear(&sites);
    fuzzer->proposer = (sm_proposer){.state = &fuzzer->state,
                                     .module = &fuzzer->state.module,
                                     .facts = &fuzzer->state.facts,
                                     .random = {seed},
                                     .sites = sites,
                                     .donors = options->donors,
                                     .for_wgsl = options->for_wgsl,
                                     .features = options->features,
                                     .recording = &fuzzer->recording,
                                     .steps_left = steps,
                                     .inspector = options->inspector,
                                     .error = error};
    fuzzer->schedule = (sm_schedule){.proposer = &fuzzer->proposer, .options = *options};
    draw_swarm(&fuzzer->schedule);
}

bool sm_run_next_pass(sm_fuzzer *fuzzer)
{
    sm_schedule *plan = &fuzzer->schedule;
    if (!plan->enabled_count || !fuzzer->proposer.steps_left || plan->idle >= EXHAUSTION)
        return false;
    plan->idle = run_pass(plan, next_row(plan)) ? 0 : plan->idle + 1;
    if (plan->idle == STALL && widen_swarm(plan))
        plan->idle = 0;
    return true;
}

bool sm_fuzz(sm_fuzzer *fuzzer, const sm_state *start, uint64_t seed, uint32_t steps,
             const sm_fuzz_options *options, sm_error *error)
{
    sm_state_copy(&fuzzer->state, start);
    sm_recording_clear(&fuzzer->recording);
    sm_start_fuzzing(fuzzer, seed, steps, options, error);
    while (sm_run_next_pass(fuzzer))
        continue;
    return !fuzzer->proposer.failed;
}

void sm_fuzzer_free(sm_fuzzer *fuzzer)
{
    sm_state_free(&fuzzer->state);
    sm_vector_free(&fuzzer->recording.bytes);
    sm_sites_free(&fuzzer->proposer.sites);
}
