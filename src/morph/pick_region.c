#include "morph/pick_region.h"

#include "analysis/flow.h"
#include "morph/pick.h"
#include "morph/supply.h"

sm_inst *sm_supply_body_block(sm_proposer *p, sm_inst *block)
{
    sm_module *m = p->module;
    const sm_inst *start = sm_body_start(m, block);
    bool has_role = start->prev || sm_is_merge_block(m, block) || sm_is_continue_target(m, block);
    return has_role ? sm_supply_split(p, start) : block;
}

sm_inst *sm_pick_region_entry(sm_proposer *p)
{
    sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    return block && sm_is_reachable(p->module, block) ? sm_supply_body_block(p, block) : NULL;
}

/* Follows straight-line code, and steps over whole constructs. */
sm_inst *sm_pick_region_exit(sm_proposer *p, sm_inst *entry)
{
    sm_module *m = p->module;
    sm_inst *last = entry;
    for (uint32_t steps = sm_below(p, 4); steps || sm_loop_merge_of(m, last); steps -= steps > 0) {
        const sm_inst *merge = sm_merge_of(m, last);
        sm_inst *next = merge ? sm_merge_block(m, merge) : sm_sole_successor(m, last);
        if (!next || next == last || !sm_dominates(m, last, next) ||
            sm_is_continue_target(m, next) || (!merge && sm_is_merge_block(m, next)))
            break;
        last = next;
    }
    return last;
}
