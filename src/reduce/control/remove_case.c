/* Removes the cases of a switch that lead to one block, or sends its default to the merge block. */
#include "reduce/define.h"
#include "reduce/mend.h"

enum {
    DEFAULT = 1
};

static bool fits(sm_subject *s, sm_inst *branch, uint32_t way)
{
    sm_module *m = &s->module;
    if (branch->op != SpvOpSwitch || way == 0 || way >= branch->arg_count ||
        !sm_arg_is_id(m, branch, way))
        return false;
    const sm_inst *merge = sm_merge_of(m, sm_block_of(m, branch));
    return merge && (way != DEFAULT || sm_arg(m, branch, way) != sm_arg(m, merge, 0)) &&
           !sm_is_orphan(m, sm_block_of(m, branch));
}

static void apply(sm_subject *s, sm_inst *branch, uint32_t way)
{
    sm_module *m = &s->module;
    sm_flow_change change = sm_begin_flow_change(m, sm_block_of(m, branch));
    sm_id target = sm_arg(m, branch, way);
    uint32_t words = sm_bit_width(m, sm_type_of(m, sm_arg(m, branch, 0))) > 32 ? 3 : 2;
    if (way == DEFAULT)
        sm_set_arg(m, branch, DEFAULT, sm_arg(m, sm_prev(m, branch), 0));
    for (uint32_t end = branch->arg_count; way != DEFAULT && end > DEFAULT + 1; end -= words)
        if (sm_arg(m, branch, end - 1) == target)
            sm_remove_operands(m, branch, end - words, words);
    sm_finish_flow_change(s, change);
}

static uint32_t count_ways(const sm_inst *inst)
{
    return inst->op == SpvOpSwitch ? inst->arg_count : 1;
}

SM_DEFINE_REDUCTION(remove_case, count_ways);
