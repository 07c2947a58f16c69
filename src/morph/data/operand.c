#include "morph/data/operand.h"

#include "morph/data/formula.h"
#include "morph/data/nest.h"
#include "morph/memory/variable.h"

static const char *why_not_operand(sm_state *s, sm_use use, sm_filter *filter, const char *misfit)
{
    sm_module *m = &s->module;
    const char *reason = sm_why_not_reroute(s, use);
    if (reason)
        return reason;
    return filter(m, sm_def(m, sm_arg(m, use.user, use.index)), 0) ? NULL : misfit;
}

bool sm_is_lanewise(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return sm_is_scalar_type(m, sm_component_type(m, value->type)) &&
           sm_lane_count(m, value->type) <= SM_FORMULA_LANES;
}

const char *sm_why_not_reroute_lanes(sm_state *s, sm_use use)
{
    return why_not_operand(s, use, sm_is_lanewise, "the operand is no scalar or vector");
}

bool sm_can_be_carried(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return !sm_type_summary(m, value->type).traits && sm_is_small_type(m, value->type) &&
           sm_lane_count(m, value->type) <= SM_MOST_PARTS;
}

const char *sm_why_not_carry_operand(sm_state *s, sm_use use)
{
    return why_not_operand(s, use, sm_can_be_carried, "the operand's type is large or decorated");
}
