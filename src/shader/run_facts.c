#include "shader/run_facts.h"

#include "run/input_facts.h"

static Sm__Fact *dead_block_fact(sm_arena *arena, sm_id block)
{
    Sm__Fact *fact = (Sm__Fact *)sm_new_message(arena, &sm__fact__descriptor);
    fact->kind_case = SM__FACT__KIND_BLOCK_IS_DEAD_FACT;
    fact->block_is_dead_fact =
        (Sm__FactBlockIsDead *)sm_new_message(arena, &sm__fact_block_is_dead__descriptor);
    fact->block_is_dead_fact->block_id = block;
    return fact;
}

typedef SM_LIST(Sm__Fact *) fact_list;

static void add_ranges(sm_arena *arena, const sm_baseline *baseline, fact_list *all)
{
    sm_observations seen = {.wants_ranges = true};
    sm_result result = {0};
    bool is_finished =
        sm_observe(&baseline->launch, SM_VARIANT_STEP_LIMIT, &result, &seen).conclusion ==
        SM_FINISHED;
    for (uint32_t i = 0; is_finished && i < seen.ranges.count; i++) {
        Sm__Fact *fact = (Sm__Fact *)sm_new_message(arena, &sm__fact__descriptor);
        Sm__FactValueRange *range =
            (Sm__FactValueRange *)sm_new_message(arena, &sm__fact_value_range__descriptor);
        range->result_id = seen.ranges.items[i].value;
        range->least = seen.ranges.items[i].least;
        range->most = seen.ranges.items[i].most;
        fact->kind_case = SM__FACT__KIND_VALUE_RANGE_FACT;
        fact->value_range_fact = range;
        sm_list_push(arena, all, fact);
    }
    sm_result_free(&result);
    sm_observations_free(&seen);
}

/* What is irrelevant may be changed, and a livesafe function may be called with anything. */
static bool values_may_change(const sm_facts *known)
{
    return known->claimed[SM_IRRELEVANT].count || known->claimed[SM_POINTEE_IRRELEVANT].count ||
           known->claimed[SM_LIVESAFE].count;
}

Sm__FactSequence *sm_facts_of_run(sm_arena *arena, const sm_baseline *baseline,
                                  const sm_facts *known)
{
    Sm__FactSequence *facts = sm_facts_of_inputs(arena, &baseline->launch);
    const sm_inst *entry_points = sm_at(&baseline->module, SM_ENTRY_POINTS);
    /* Another entry point might reach the blocks. */
    if (!sm_has_result(baseline) || values_may_change(known) ||
        entry_points->first != entry_points->last)
        return facts;
    fact_list all = {0};
    for (size_t i = 0; i < facts->n_fact; i++)
        sm_list_push(arena, &all, facts->fact[i]);
    for (uint32_t i = 0; i < baseline->seen.unreached.count; i++)
        sm_list_push(arena, &all, dead_block_fact(arena, baseline->seen.unreached.items[i]));
    add_ranges(arena, baseline, &all);
    facts->n_fact = all.count;
    facts->fact = all.items;
    return facts;
}
