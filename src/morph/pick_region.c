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

sm_inst *sm_step_past(sm_module *m, const sm_inst *block)
{
    const sm_inst *merge = sm_merge_of(m, block);
    sm_inst *next = merge ? sm_merge_block(m, merge) : sm_sole_successor(m, block);
    bool stays = next && next != block && sm_dominates(m, block, next) &&
                 !sm_is_continue_target(m, next) && (merge || !sm_is_merge_block(m, next));
    return stays ? next : NULL;
}

sm_inst *sm_pick_region_exit(sm_proposer *p, sm_inst *entry)
{
    sm_module *m = p->module;
    sm_inst *last = entry;
    for (uint32_t steps = sm_below(p, 4); steps || sm_loop_merge_of(m, last); steps -= steps > 0) {
        sm_inst *next = sm_step_past(m, last);
        if (!next)
            break;
        last = next;
    }
    return last;
}
