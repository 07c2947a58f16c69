#include "morph/divergence/varying.h"

typedef Sm__SelectByVaryingCondition entry;

enum {
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CERTAINTY + SM_IDS_OF_SELECT
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    sm_id type = sm_type_of(m, t->use->id_of_interest);
    const sm_inst *point = sm_point_for_use(m, use);
    SM_NEED(sm_lane_count(m, type), "the value is no scalar or vector");
    SM_NEED(sm_type_of(m, t->decoy_id) == type && sm_is_available_before(m, t->decoy_id, point),
            "the decoy has another type, or is not available there");
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, point));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id condition =
        sm_emit_certainty(s, &b, t->varying, sm_emit_varying(&b, t->varying), t->condition_value);
    const sm_id sides[] = {t->decoy_id, t->use->id_of_interest};
    sm_set_arg(
        m, use.user, use.index,
        sm_emit_select(&b, condition, sides[t->condition_value != 0], sides[!t->condition_value]));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_scalar_or_vector, 0);
    const sm_inst *point = use.user ? sm_point_for_use(m, use) : NULL;
    sm_id value = point ? sm_arg(m, use.user, use.index) : 0;
    const sm_inst *decoy = point ? sm_pick_of_type(p, point, sm_type_of(m, value)) : NULL;
    Sm__Varying *varying = decoy && decoy->id != value ? sm_draw_varying(p, point) : NULL;
    if (varying)
        SM_TRY(p, select_by_varying_condition, .use = sm_describe_use(m, use.user, use.index),
               .varying = varying, .decoy_id = decoy->id, .condition_value = sm_chance(p, 50),
               .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(select_by_varying_condition,
               .summary = "Selects between a value and a decoy, by a test that only seems to vary",
               SM_FRESH_RANGE, .suits_wgsl = true,
               .next = {SM_KIND_replace_opselect_with_conditional_branch});
