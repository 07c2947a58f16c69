#include "ir/decorations.h"
#include "morph/modern/needs.h"

typedef Sm__WidenFloat entry;

enum {
    IDS = 10,
    MOST_EXPONENT = 40,
    /* Of a double. */
    EXPONENT_BIAS = 1023,
    FRACTION_BITS = 52,
};

/* A conversion may flush a denormal, and change a NaN or the sign of a zero. So may these. */
static bool may_flush_operands(uint32_t op)
{
    return op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv ||
           op == SpvOpVectorTimesScalar || op == SpvOpDot || op == SpvOpConvertFToS ||
           op == SpvOpConvertFToU || (op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    const sm_inst *value = sm_def(m, t->use->id_of_interest);
    SM_NEED(sm_has_components(m, value, SpvOpTypeFloat) && sm_lane_count(m, value->type) <= 4,
            "the value is not of 32-bit floats");
    SM_NEED(may_flush_operands(use.user->op), "the user may depend on every bit");
    SM_NEED(t->exponent <= MOST_EXPONENT, "the exponent is too large");
    SM_NEED(!sm_has_capability(m, SpvCapabilityDenormPreserve) &&
                !sm_has_capability(m, SpvCapabilitySignedZeroInfNanPreserve) &&
                !sm_has_extension(m, "SPV_KHR_float_controls2"),
            "the module asks for more of floats than a conversion keeps");
    return SM_ALL_FINE;
}

static sm_id scale(sm_builder *b, sm_id value, uint64_t biased_exponent)
{
    return sm_emit_with_number(b, SpvOpFMul, value, biased_exponent << FRACTION_BITS);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest, type = sm_type_of(m, value);
    sm_require_capability(m, SpvCapabilityFloat64);
    sm_id wide = sm_declare_vector_type(&b, sm_declare_float_type(&b, 64), sm_lane_count(m, type));
    value = sm_emit(&b, SpvOpFConvert, wide, SM_OPERANDS(value));
    if (t->exponent) {
        value = scale(&b, value, EXPONENT_BIAS + t->exponent);
        value = scale(&b, value, EXPONENT_BIAS - t->exponent);
    }
    sm_set_arg(m, use.user, use.index, sm_emit(&b, SpvOpFConvert, type, SM_OPERANDS(value)));
}

static void propose(sm_proposer *p)
{
    if (!sm_may_have_capability(p, SpvCapabilityFloat64))
        return;
    sm_inst *user = SM_PICK_OP(p, SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv, SpvOpDot,
                               SpvOpVectorTimesScalar, SpvOpConvertFToS, SpvOpConvertFToU,
                               SpvOpFOrdLessThan, SpvOpFOrdGreaterThan, SpvOpFOrdEqual);
    if (!user)
        return;
    uint32_t index = sm_below(p, user->arg_count);
    uint32_t exponent = sm_chance(p, 40) ? 0 : sm_between(p, 1, MOST_EXPONENT);
    SM_TRY(p, widen_float, .use = sm_describe_use(p->module, user, index), .exponent = exponent,
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(widen_float,
               .summary = "Sends a float through 64 bits, where it may be scaled up and down by a "
                          "power of two",
               SM_FRESH_RANGE);
