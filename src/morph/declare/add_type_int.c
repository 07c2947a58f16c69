#include "ir/features.h"
#include "morph/define.h"

typedef Sm__AddTypeInt entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    SM_NEED(t->width == 32 || (t->width == 8 && sm_has_capability(m, SpvCapabilityInt8)) ||
                (t->width == 16 && sm_has_capability(m, SpvCapabilityInt16)) ||
                (t->width == 64 && sm_has_capability(m, SpvCapabilityInt64)),
            "the module cannot have integers of that width");
    SM_NEED(!sm_int_type(m, t->width, t->is_signed), "the type exists");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeInt, 0, t->fresh_id, SM_OPERANDS(t->width, t->is_signed != 0));
}

static void propose(sm_proposer *p)
{
    static const uint32_t widths[] = {8, 16, 32, 32, 32, 64};
    uint32_t width = sm_one_of(p, widths);
    sm_supply_int_type(p, width, sm_chance(p, 50));
}

SM_DEFINE_KIND(add_type_int, .summary = "Declares an integer type", .fresh = {SM_FRESH(fresh_id)});
