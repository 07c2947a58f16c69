#include "morph/data/identity.h"

static uint32_t ids_needed(const sm_identities *family, const Sm__Formula *how, uint32_t lanes)
{
    sm_formula formula;
    sm_read_formula(&formula, family->table, how);
    return SM_IDS_OF_WRITER + sm_ids_of_formula(&formula, lanes);
}

sm_verdict sm_check_identity(sm_state *s, const sm_identities *family, sm_identity t)
{
    sm_module *m = &s->module;
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, sm_resolve_use(m, t.use)));
    const sm_inst *value = sm_def(m, t.use->id_of_interest);
    uint32_t lanes = sm_lane_count(m, value->type);
    SM_NEED(sm_has_components(m, value, family->component) && lanes <= SM_FORMULA_LANES,
            "the identities are for another type");
    SM_NEED(sm_has_formula(family->table, t.formula), "there is no such formula");
    SM_NEED_IDS(&t, ids_needed(family, t.formula, lanes));
    return SM_ALL_FINE;
}

void sm_apply_identity(sm_state *s, const sm_identities *family, sm_identity t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t.use);
    sm_builder b = sm_start_building(s, t.fresh_ids, sm_point_for_use(m, use));
    sm_id value = t.use->id_of_interest;
    sm_formula_writer writer = sm_writer_for(&b, sm_type_of(m, value));
    sm_formula formula;
    sm_read_formula(&formula, family->table, t.formula);
    sm_set_arg(m, use.user, use.index, sm_write_formula(&writer, &formula, value, 0));
}

sm_identity sm_draw_identity(sm_proposer *p, const sm_identities *family)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_has_components, family->component);
    if (!use.user)
        return (sm_identity){0};
    uint32_t lanes = sm_lane_count(m, sm_type_at_use(m, use));
    Sm__Formula *how = sm_draw_formula(p, sm_below(p, family->table.count), lanes);
    return (sm_identity){sm_describe_use(m, use.user, use.index), how,
                         sm_fresh_range(p, ids_needed(family, how, lanes))};
}
