#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/values.h"
#include "morph/observed/observed.h"

typedef Sm__ConfineToKnownRange entry;

#define FORM(name) SM__CONFINE_TO_KNOWN_RANGE__FORM__##name

enum {
    IDS = 6
};

static bool is_signed_range(sm_interval range)
{
    return (int32_t)range.least <= (int32_t)range.most;
}

/* How many bits the numbers of a signed range need, with their sign. */
static uint32_t signed_width(sm_interval range)
{
    return 32 - (uint32_t)SM_MIN(__builtin_clrsb((int32_t)range.least),
                                 __builtin_clrsb((int32_t)range.most));
}

static bool suits(uint32_t form, sm_interval range)
{
    switch (form) {
    case FORM(CONSTANT):
        return range.least == range.most;
    case FORM(UNSIGNED_CLAMP):
        return range.least <= range.most;
    case FORM(SIGNED_CLAMP):
    case FORM(SIGN_EXTENSION):
        return is_signed_range(range);
    case FORM(MASK):
    case FORM(REMAINDER):
        return range.least <= range.most && range.most < UINT32_MAX;
    default:
        return false;
    }
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    const sm_interval *range = sm_range_of(&s->facts.ranges, t->use->id_of_interest);
    SM_NEED(range, "the value's range is not known");
    SM_NEED(suits(t->form, *range), "the form does not suit the range");
    SM_NEED(t->form != FORM(CONSTANT) || !sm_is_index_out_of_range(m, range->least, use),
            "an index would become a constant that is out of range");
    return SM_ALL_FINE;
}

static sm_id confined(sm_builder *b, uint32_t form, sm_id value, sm_interval range)
{
    sm_id type = sm_type_of(b->m, value);
    if (form == FORM(CONSTANT))
        return sm_declare_number(b, type, range.least);
    if (form == FORM(REMAINDER)) {
        sm_id word = sm_declare_int_type(b, 32, false),
              divisor = sm_declare_number(b, word, range.most + 1);
        value = sm_emit(b, SpvOpUMod, word, SM_OPERANDS(sm_emit_bitcast(b, word, value), divisor));
        return sm_emit_bitcast(b, type, value);
    }
    if (form == FORM(MASK)) {
        uint32_t mask = range.most ? UINT32_MAX >> __builtin_clz(range.most) : 0;
        return sm_emit_with_number(b, SpvOpBitwiseAnd, value, mask);
    }
    bool is_field = form == FORM(SIGN_EXTENSION);
    sm_id low = sm_declare_number(b, type, is_field ? 0 : range.least);
    sm_id high = sm_declare_number(b, type, is_field ? signed_width(range) : range.most);
    return is_field
               ? sm_emit(b, SpvOpBitFieldSExtract, type, SM_OPERANDS(value, low, high))
               : sm_emit_glsl(b, form == FORM(SIGNED_CLAMP) ? GLSLstd450SClamp : GLSLstd450UClamp,
                              type, SM_OPERANDS(value, low, high));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest;
    sm_set_arg(m, use.user, use.index,
               confined(&b, t->form, value, *sm_range_of(&s->facts.ranges, value)));
}

static void propose(sm_proposer *p)
{
    const sm_inst *value = sm_pick_observed(p);
    sm_use use = value ? sm_pick_use(p, value->id) : (sm_use){0};
    if (!use.user)
        return;
    bool is_constant = suits(FORM(CONSTANT), *sm_range_of(&p->facts->ranges, value->id));
    uint32_t form =
        is_constant && sm_chance(p, 60) ? FORM(CONSTANT) : sm_between(p, 1, FORM(SIGN_EXTENSION));
    SM_TRY(p, confine_to_known_range, .use = sm_describe_use(p->module, use.user, use.index),
           .form = form, .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(confine_to_known_range,
               .summary = "Clamps or masks an integer to the range that it is known to keep to, or "
                          "puts its one value in its place",
               SM_FRESH_RANGE, .suits_wgsl = true);
