#include "morph/declare/rules.h"
#include "morph/define.h"

typedef Sm__AddTypeArray entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t length;
    SM_INAPPLICABLE_FOR(sm_why_not_part(m, t->element_type_id));
    SM_NEED(sm_int_constant_value(m, t->size_id, &length) && (int32_t)length >= 1,
            "the size is not a positive integer constant");

    SM_UNSOUND_FOR(sm_why_not_sound_part(m, t->element_type_id));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeArray, 0, t->fresh_id, SM_OPERANDS(t->element_type_id, t->size_id));
}

static void propose(sm_proposer *p)
{
    sm_id element = sm_pick_type(p);
    if (!element)
        return;
    uint32_t longest = SM_MOST_LEAVES / (uint32_t)sm_type_summary(p->module, element).leaves;
    uint32_t length = sm_between(p, 1, sm_chance(p, 75) ? SM_MIN(longest, 4) : longest);
    sm_id size = sm_supply_index(p, length);
    SM_TRY(p, add_type_array, .fresh_id = sm_fresh(p), .element_type_id = element, .size_id = size);
}

SM_DEFINE_KIND(add_type_array, .summary = "Declares an array type", .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_composite_construct, SM_KIND_add_local_variable});
