#include "morph/modern/widths.h"

typedef Sm__WidenInteger entry;

enum {
    IDS = SM_IDS_OF_RESIZING + SM_IDS_OF_DETOUR + 8
};

/* How the word lies in the 64 bits meanwhile. */
enum {
    EXTENDED,
    SHIFTED,
    SCALED,
    PAIRED,
    PLACINGS,
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, sm_resolve_use(m, t->use)));
    const sm_inst *value = sm_def(m, t->use->id_of_interest);
    SM_NEED(sm_has_components(m, value, SpvOpTypeInt), "the value is not of words");
    SM_NEED(t->placing < PLACINGS, "there is no such placing");
    SM_NEED(t->placing != PAIRED || sm_lane_count(m, value->type) == 1,
            "only a scalar can be paired");
    return SM_ALL_FINE;
}

static sm_id as_half_of_pair(sm_builder *b, const entry *t, sm_id value)
{
    sm_id type = sm_type_of(b->m, value), other = sm_declare_number(b, type, t->salt);
    sm_id pair = sm_declare_vector_type(b, type, 2);
    uint32_t lane = t->salt & 1;
    value = sm_emit(b, SpvOpCompositeConstruct, pair,
                    lane ? SM_OPERANDS(other, value) : SM_OPERANDS(value, other));
    value = sm_emit_bitcast(b, sm_declare_int_like(b, type, 64, t->is_signed), value);
    value = sm_emit_bitcast(b, pair, sm_emit_detour(b, value, t->form, t->salt));
    return sm_emit_extract(b, value, lane);
}

static sm_id as_number(sm_builder *b, const entry *t, sm_id value)
{
    sm_id type = sm_type_of(b->m, value);
    bool shifts = t->placing == SHIFTED;
    /* Neither takes any of the word out of 64 bits. */
    uint32_t amount = shifts ? 32 - t->salt % 32 : (t->salt & INT32_MAX) | 2;
    SpvOp back = shifts ? (t->is_signed ? SpvOpShiftRightArithmetic : SpvOpShiftRightLogical)
                        : (t->is_signed ? SpvOpSDiv : SpvOpUDiv);
    value = sm_emit_resize(b, value, 64, t->is_signed);
    if (t->placing != EXTENDED)
        value = sm_emit_with_number(b, shifts ? SpvOpShiftLeftLogical : SpvOpIMul, value, amount);
    value = sm_emit_detour(b, value, t->form, t->salt);
    if (t->placing != EXTENDED)
        value = sm_emit_with_number(b, back, value, amount);
    return sm_emit(b, sm_truncation_to(b->m, type), type, SM_OPERANDS(value));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest;
    sm_set_arg(m, use.user, use.index,
               t->placing == PAIRED ? as_half_of_pair(&b, t, value) : as_number(&b, t, value));
}

static void propose(sm_proposer *p)
{
    if (!sm_may_have_capability(p, SpvCapabilityInt64))
        return;
    sm_use use = sm_pick_operand(p, sm_has_components, SpvOpTypeInt);
    if (!use.user)
        return;
    uint32_t placing = sm_below(p, PLACINGS), form = sm_below(p, SM_DETOUR_FORMS);
    /* A translator to GLSL may refuse a signed pair, which would hide its other faults. */
    sm_id type = sm_type_at_use(p->module, use);
    if (placing == PAIRED && sm_is_signed_type(p->module, type) && sm_chance(p, 90))
        placing = SHIFTED;
    uint32_t salt = sm_draw_salt(p);
    bool is_signed = placing == PAIRED ? sm_draw_signedness_for_bitcast(p, use) : sm_chance(p, 50);
    SM_TRY(p, widen_integer, .use = sm_describe_use(p->module, use.user, use.index),
           .is_signed = is_signed, .placing = placing, .form = form, .salt = salt,
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(widen_integer,
               .summary = "Sends an integer through 64 bits, and arithmetic there that cancels out",
               SM_FRESH_RANGE);
