#include "analysis/flow.h"
#include "morph/control/duplication.h"
#include "morph/divergence/varying.h"

typedef Sm__AddVaryingCondition entry;

enum {
    IDS = 1 + SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->insert_before);
    SM_NEED_IDS(t, IDS);
    SM_NEED(point && sm_can_insert_before(m, point) && sm_is_reachable(m, sm_at(m, point->parent)),
            "there is no such place, or it cannot be reached");
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, point));
    return SM_ALL_FINE;
}

/* The condition has the first of the ids. The range of what it tests tells that it is defined. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_resolve(m, t->insert_before));
    sm_id id = sm_take_id(&b);
    sm_inst *condition = sm_def(m, sm_emit_toss(&b, t->varying, sm_emit_varying(&b, t->varying)));
    sm_set_result_id(m, condition, id);
    sm_add_range(&s->facts.ranges, sm_arg(m, condition, 0), (sm_interval){0, SM_MOST_CHOICES - 1});
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_duplication d = {0};
    if (!sm_supply_duplicable_region(p, &d) || sm_copies_must_not_diverge(p->state, &d))
        return;
    const sm_inst *point = sm_block_tail(m, d.predecessor);
    Sm__Varying *varying = sm_draw_varying(p, point);
    Sm__IdRange *ids = sm_fresh_range(p, IDS);
    if (SM_TRY(p, add_varying_condition, .insert_before = sm_describe(m, point), .varying = varying,
               .fresh_ids = ids))
        sm_try_duplication(p, &d, ids->first);
}

SM_DEFINE_KIND(add_varying_condition,
               .summary = "Computes a condition that really differs between invocations, for a "
                          "region to be duplicated under",
               SM_FRESH_RANGE, .suits_wgsl = true);
