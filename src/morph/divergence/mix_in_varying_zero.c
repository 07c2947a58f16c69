#include "morph/divergence/varying.h"

typedef Sm__MixInVaryingZero entry;

enum {
    IDS = SM_IDS_OF_HIDDEN_ZERO + 3
};

static const uint32_t neutral_ops[] = {SpvOpIAdd,
                                       SpvOpISub,
                                       SpvOpBitwiseOr,
                                       SpvOpBitwiseXor,
                                       SpvOpShiftLeftLogical,
                                       SpvOpShiftRightLogical,
                                       SpvOpShiftRightArithmetic};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    sm_id type = sm_type_of(m, t->use->id_of_interest);
    SM_NEED(sm_is_int32_type(m, sm_component_type(m, type)) && sm_lane_count(m, type) <= 4,
            "the value is not of words");
    SM_NEED(sm_is_among(t->opcode, SM_ARRAY(neutral_ops)),
            "a zero is not neutral to that operation");
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, sm_point_for_use(m, use)));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest, type = sm_type_of(m, value);
    sm_id zero = sm_emit_hidden_zero(s, &b, t->varying);
    zero = sm_emit_splat(&b, sm_emit_bitcast(&b, sm_component_type(m, type), zero), type);
    sm_set_arg(m, use.user, use.index, sm_emit(&b, t->opcode, type, SM_OPERANDS(value, zero)));
}

/* What steers control flow or addresses is where a back end treats uniform values apart. */
static sm_use pick_steering_use(sm_proposer *p)
{
    sm_inst *user = SM_PICK_OP(p, SpvOpSLessThan, SpvOpULessThan, SpvOpSLessThanEqual,
                               SpvOpSGreaterThan, SpvOpSGreaterThanEqual, SpvOpIEqual,
                               SpvOpINotEqual, SpvOpSwitch, SpvOpAccessChain, SpvOpPhi);
    uint32_t index = user ? sm_below(p, user->op == SpvOpSwitch ? 1 : user->arg_count) : 0;
    sm_use use = {.user = user, .index = user && user->op == SpvOpPhi ? index & ~1u : index};
    return sm_why_not_reroute(p->state, use) ? (sm_use){0} : use;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_chance(p, 50) ? pick_steering_use(p)
                                  : sm_pick_operand(p, sm_has_components, SpvOpTypeInt);
    Sm__Varying *varying = use.user ? sm_draw_varying(p, sm_point_for_use(m, use)) : NULL;
    if (!varying)
        return;
    uint32_t opcode = sm_chance(p, 40) ? SpvOpIAdd : sm_one_of(p, neutral_ops);
    SM_TRY(p, mix_in_varying_zero, .use = sm_describe_use(m, use.user, use.index),
           .varying = varying, .opcode = opcode, .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(mix_in_varying_zero,
               .summary = "Makes an integer seem to vary, by adding a zero that is computed from "
                          "an invocation's id or data",
               SM_FRESH_RANGE, .staple = true, .suits_wgsl = true);
