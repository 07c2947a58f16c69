#include "ir/features.h"
#include "morph/define.h"

typedef Sm__AddConstantNull entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t op = sm_op_of(m, t->type_id);
    if (op == SpvOpTypePointer) {
        bool into_buffer = sm_storage_class(m, t->type_id) == SpvStorageClassStorageBuffer;
        SM_NEED(sm_has_capability(m, into_buffer ? SpvCapabilityVariablePointersStorageBuffer
                                                 : SpvCapabilityVariablePointers),
                "a null pointer needs variable pointers");
        SM_UNSOUND_IF(!into_buffer && sm_storage_class(m, t->type_id) != SpvStorageClassWorkgroup,
                      "pointers of that storage class cannot be null");
        return SM_ALL_FINE;
    }
    SM_NEED(sm_is_scalar_type(m, t->type_id) || sm_is_composite_type(m, t->type_id) ||
                (op >= SpvOpTypeEvent && op <= SpvOpTypeQueue),
            "the type has no null value");

    SM_UNSOUND_IF(!sm_is_plain_type(m, t->type_id), "a part of the type has no null value");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpConstantNull, t->type_id, t->fresh_id, SM_NO_OPERANDS);
}

static void propose(sm_proposer *p)
{
    SM_TRY(p, add_constant_null, .fresh_id = sm_fresh(p), .type_id = sm_pick_type(p));
}

SM_DEFINE_KIND(add_constant_null, .summary = "Declares a null constant",
               .fresh = {SM_FRESH(fresh_id)});
