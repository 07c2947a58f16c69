#include "ir/declarations.h"
#include "morph/define.h"

typedef Sm__AddTypeVector entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_is_scalar_type(m, t->component_type_id), "the component is not a scalar type");
    SM_NEED(t->component_count >= 2 && t->component_count <= 4, "the count is not 2, 3 or 4");

    sm_declaration same = {SpvOpTypeVector, 0,
                           SM_OPERANDS(t->component_type_id, t->component_count)};
    SM_UNSOUND_IF(sm_first_declared(m, same), "the type exists, and may not be declared twice");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeVector, 0, t->fresh_id,
               SM_OPERANDS(t->component_type_id, t->component_count));
}

static void propose(sm_proposer *p)
{
    sm_id component = sm_component_type(p->module, sm_pick_type(p));
    sm_supply_vector_type(p, component, sm_between(p, 2, 4));
}

SM_DEFINE_KIND(add_type_vector, .summary = "Declares a vector type", .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_composite_construct});
