#include "morph/divergence/detour.h"

#include "analysis/flow_edit.h"
#include "morph/hazards.h"

const char *sm_why_not_diverge(sm_state *s, const Sm__Varying *varying, const sm_inst *point)
{
    const char *why = sm_why_not_split(&s->module, point);
    if (why)
        return why;
    if (sm_deadness_at(&s->facts, &s->module, point))
        return "the block is dead";
    if (sm_may_notice_divergence(&s->module))
        return "a subgroup operation may notice that invocations have not met again";
    return sm_why_not_vary(s, varying, point);
}

sm_inst *sm_start_block(sm_builder *b, const sm_inst *next)
{
    sm_inst *block = sm_insert(b->m, sm_before(next), SpvOpLabel, 0, sm_take_id(b), SM_NO_OPERANDS);
    b->place = sm_end_of(block);
    return block;
}

sm_diamond sm_add_diamond(sm_state *s, sm_builder *b, sm_inst *point, sm_id condition,
                          bool has_else)
{
    sm_module *m = b->m;
    sm_diamond d = {.header = sm_at(m, point->parent)};
    d.merge = sm_split_before(s, b, point);
    sm_id labels[2] = {sm_take_id(b)};
    labels[1] = has_else ? sm_take_id(b) : 0;
    sm_add_empty_arms(m, d.header, condition, labels);
    for (int side = 0; side < 2; side++)
        d.arms[side] = sm_def(m, labels[side]);
    return d;
}
