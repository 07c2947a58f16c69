/* The value goes into one of two places, by the way that an invocation takes, and the same
 * condition then selects that place. The other place holds a null. */
#include "morph/blocks.h"
#include "morph/divergence/varying.h"

typedef Sm__PassThroughVaryingSelection entry;

enum {
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE + SM_IDS_OF_SELECT + 10
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    SM_NEED(sm_lane_count(m, sm_type_of(m, t->use->id_of_interest)),
            "the value is no scalar or vector");
    SM_INAPPLICABLE_FOR(sm_why_not_diverge(s, t->varying, sm_point_for_use(m, use)));
    return SM_ALL_FINE;
}

static sm_id by_phi(sm_builder *b, const sm_diamond *d, int side, sm_id value, sm_id null)
{
    const sm_inst *other = d->arms[1] ? d->arms[1] : d->header;
    return sm_emit(
        b, SpvOpPhi, sm_type_of(b->m, value),
        SM_OPERANDS(side ? null : value, d->arms[0]->id, side ? value : null, other->id));
}

static sm_id by_variable(sm_builder *b, const sm_diamond *d, int side, sm_id value, sm_id null)
{
    sm_module *m = b->m;
    sm_id variable =
        sm_new_local_variable(b, sm_function_of(m, d->header), sm_type_of(m, value), 0);
    /* Without an arm of its own, the false side's value is there first, and is overwritten. */
    const sm_inst *arm = d->arms[side];
    sm_insert(m, sm_before(sm_merge_of(m, d->header)), SpvOpStore, 0, 0,
              SM_OPERANDS(variable, arm ? null : value));
    sm_insert(m, sm_before(sm_terminator(m, arm ? arm : d->arms[0])), SpvOpStore, 0, 0,
              SM_OPERANDS(variable, arm ? value : null));
    return sm_emit_load(b, variable);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_inst *point = sm_point_for_use(m, use);
    sm_builder b = sm_start_building(s, t->fresh_ids, point);
    sm_id value = t->use->id_of_interest, places[2];
    sm_id null = sm_declare_null(&b, sm_type_of(m, value));
    sm_id condition = sm_emit_toss(&b, t->varying, sm_emit_varying(&b, t->varying));
    sm_diamond d = sm_add_diamond(s, &b, point, condition, t->has_else);
    for (int side = 0; side < 2; side++)
        places[side] = (t->through_memory ? by_variable : by_phi)(&b, &d, side, value, null);
    sm_set_arg(m, use.user, use.index, sm_emit_select(&b, condition, places[0], places[1]));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_is_scalar_or_vector, 0);
    Sm__Varying *varying = use.user ? sm_draw_varying(p, sm_point_for_use(m, use)) : NULL;
    uint32_t shape = sm_below(p, 4);
    if (varying)
        SM_TRY(p, pass_through_varying_selection, .use = sm_describe_use(m, use.user, use.index),
               .varying = varying, .has_else = shape % 2 == 1, .through_memory = shape > 1,
               .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(
    pass_through_varying_selection,
    .summary = "Carries a value through a selection whose way differs between invocations",
    SM_FRESH_RANGE, .suits_wgsl = true);
