#include "morph/modern/widths.h"

typedef Sm__NarrowInteger entry;

enum {
    IDS = 2 * SM_IDS_OF_RESIZING + SM_IDS_OF_DETOUR + 14
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, sm_resolve_use(m, t->use)));
    const sm_inst *value = sm_def(m, t->use->id_of_interest);
    SM_NEED(sm_has_components(m, value, SpvOpTypeInt), "the value is not of words");
    SM_NEED(t->width == 8 || t->width == 16, "the width is neither 8 nor 16");
    SM_NEED(t->lowest_bit <= 32 - t->width, "the bits are not all within a word");
    SM_NEED(!t->as_vector || sm_lane_count(m, value->type) == 1,
            "only a scalar can become a vector");
    return SM_ALL_FINE;
}

static sm_id through_vector(sm_builder *b, const entry *t, sm_id value)
{
    sm_id type = sm_type_of(b->m, value);
    sm_id part = sm_declare_int_like(b, type, t->width, t->is_signed);
    value = sm_emit_bitcast(b, sm_declare_vector_type(b, part, 32 / t->width), value);
    return sm_emit_bitcast(b, type, sm_emit_detour(b, value, t->form, t->salt));
}

/* Some of the bits make the trip, and then take their old place. */
static sm_id through_field(sm_builder *b, const entry *t, sm_id value)
{
    sm_id type = sm_type_of(b->m, value), field = value;
    uint32_t mask = ((1u << t->width) - 1) << t->lowest_bit;
    if (t->lowest_bit)
        field = sm_emit_with_number(b, SpvOpShiftRightLogical, field, t->lowest_bit);
    field = sm_emit_detour(b, sm_emit_resize(b, field, t->width, t->is_signed), t->form, t->salt);
    field = sm_emit_bitcast(b, type, sm_emit_resize(b, field, 32, t->is_signed));
    if (t->lowest_bit)
        field = sm_emit_with_number(b, SpvOpShiftLeftLogical, field, t->lowest_bit);
    if (t->is_signed)
        field = sm_emit_with_number(b, SpvOpBitwiseAnd, field, mask);
    sm_id rest = sm_emit_with_number(b, SpvOpBitwiseAnd, value, ~mask);
    return sm_emit(b, SpvOpBitwiseOr, type, SM_OPERANDS(rest, field));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest;
    sm_set_arg(m, use.user, use.index,
               t->as_vector ? through_vector(&b, t, value) : through_field(&b, t, value));
}

static void propose(sm_proposer *p)
{
    bool has_8 = sm_may_have_capability(p, SpvCapabilityInt8),
         has_16 = sm_may_have_capability(p, SpvCapabilityInt16);
    if (!has_8 && !has_16)
        return;
    sm_use use = sm_pick_operand(p, sm_has_components, SpvOpTypeInt);
    if (!use.user)
        return;
    uint32_t width = has_8 && (!has_16 || sm_chance(p, 50)) ? 8 : 16;
    bool as_vector = sm_chance(p, 35);
    bool is_signed = as_vector ? sm_draw_signedness_for_bitcast(p, use) : sm_chance(p, 50);
    /* Most numbers in a shader are small, so their low bits show the most. */
    uint32_t lowest_bit = as_vector || sm_chance(p, 50) ? 0
                          : sm_chance(p, 60)            ? width * sm_below(p, 32 / width)
                                                        : sm_below(p, 33 - width);
    uint32_t form = sm_below(p, SM_DETOUR_FORMS), salt = sm_draw_salt(p);
    SM_TRY(p, narrow_integer, .use = sm_describe_use(p->module, use.user, use.index),
           .width = width, .is_signed = is_signed, .as_vector = as_vector, .lowest_bit = lowest_bit,
           .form = form, .salt = salt, .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(narrow_integer,
               .summary = "Sends bits of an integer through 8 or 16 bits, and arithmetic there "
                          "that cancels out",
               SM_FRESH_RANGE);
