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

Sm__FactSequence *sm_facts_of_run(sm_arena *arena, const sm_baseline *baseline)
{
    Sm__FactSequence *facts = sm_facts_of_inputs(arena, &baseline->launch);
    const sm_inst *entry_points = sm_at(&baseline->module, SM_ENTRY_POINTS);
    /* Another entry point might reach the blocks. */
    if (!sm_has_result(baseline) || entry_points->first != entry_points->last)
        return facts;
    SM_LIST(Sm__Fact *) all = {0};
    for (size_t i = 0; i < facts->n_fact; i++)
        sm_list_push(arena, &all, facts->fact[i]);
    for (uint32_t i = 0; i < baseline->seen.unreached.count; i++)
        sm_list_push(arena, &all, dead_block_fact(arena, baseline->seen.unreached.items[i]));
    facts->n_fact = all.count;
    facts->fact = all.items;
    return facts;
}
