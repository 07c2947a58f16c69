#include "ir/features.h"
#include "morph/define.h"

typedef Sm__AddTypeFloat entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    SM_NEED(t->width == 32 || (t->width == 16 && sm_has_capability(m, SpvCapabilityFloat16)) ||
                (t->width == 64 && sm_has_capability(m, SpvCapabilityFloat64)),
            "the module cannot have floats of that width");
    SM_NEED(!sm_float_type(m, t->width), "the type exists");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeFloat, 0, t->fresh_id, SM_OPERANDS(t->width));
}

static void propose(sm_proposer *p)
{
    static const uint32_t widths[] = {16, 32, 32, 64};
    sm_supply_float_type(p, sm_one_of(p, widths));
}

SM_DEFINE_KIND(add_type_float, .summary = "Declares a floating-point type",
               .fresh = {SM_FRESH(fresh_id)});
