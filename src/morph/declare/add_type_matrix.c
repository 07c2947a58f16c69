#include "ir/declarations.h"
#include "ir/features.h"
#include "morph/define.h"

typedef Sm__AddTypeMatrix entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_op_of(m, t->column_type_id) == SpvOpTypeVector &&
                sm_component_op(m, t->column_type_id) == SpvOpTypeFloat,
            "the column is not a vector of floats");

    sm_declaration same = {SpvOpTypeMatrix, 0, SM_OPERANDS(t->column_type_id, t->column_count)};
    SM_UNSOUND_IF(sm_first_declared(m, same), "the type exists, and may not be declared twice");
    SM_UNSOUND_IF(t->column_count < 2 || t->column_count > 4, "the count is not 2, 3 or 4");
    SM_UNSOUND_IF(!sm_is_plain_type(m, t->column_type_id) ||
                      !sm_has_capability(m, SpvCapabilityMatrix),
                  "the module cannot have such a matrix");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeMatrix, 0, t->fresh_id, SM_OPERANDS(t->column_type_id, t->column_count));
}

static void propose(sm_proposer *p)
{
    sm_id component = sm_supply_float_type(p, 32);
    sm_id column = sm_supply_vector_type(p, component, sm_between(p, 2, 4));
    SM_TRY(p, add_type_matrix, .fresh_id = sm_fresh(p), .column_type_id = column,
           .column_count = sm_between(p, 2, 4));
}

SM_DEFINE_KIND(add_type_matrix, .summary = "Declares a matrix type", .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_composite_construct});
