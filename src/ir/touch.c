#include "ir/touch.h"

static void touch(sm_module *m, sm_function_info *function, const sm_inst *block, sm_touch how)
{
    sm_block_info *info = sm_block_entry(m, block);
    if (!info->touch) {
        info->next_touched = function->touched;
        function->touched = block->self;
    }
    info->touch = SM_MAX(info->touch, how);
}

void sm_touch_edge(sm_module *m, const sm_inst *inst, sm_id target)
{
    const sm_inst *function = sm_function_of(m, inst);
    sm_function_info *info = function ? &m->functions.items[function->info] : NULL;
    if (!info || !(info->flow_known || info->touched))
        return;
    const sm_inst *from = inst->op == SpvOpLabel ? inst : sm_block_of(m, inst);
    const sm_inst *to = sm_def_as(m, target, SpvOpLabel);
    info->flow_known = false;
    touch(m, info, from, SM_TOUCHED_SOURCE);
    if (to && to->parent == function->self)
        touch(m, info, to, SM_TOUCHED_TARGET);
}

void sm_touch_flow(sm_module *m, const sm_inst *inst)
{
    sm_touch_edge(m, inst, sm_arg(m, inst, 0));
    for (uint32_t i = 1; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i))
            sm_touch_edge(m, inst, sm_arg(m, inst, i));
}

void sm_vouch_for_flow(sm_module *m, const sm_inst *function)
{
    sm_for_touched(block, m, function)
        sm_block_entry(m, block)->touch = SM_UNTOUCHED;
    m->functions.items[function->info].touched = 0;
    m->functions.items[function->info].flow_known = true;
}
