#include "morph/declare/rules.h"
#include "morph/define.h"

typedef Sm__AddGlobalUndef entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_is_data_type(m, t->type_id) && sm_op_of(m, t->type_id) != SpvOpTypePointer,
            "the type is not a type of data, or is a pointer");

    SM_UNSOUND_IF(!sm_is_plain_type(m, t->type_id), "the type cannot have an undefined value");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpUndef, t->type_id, t->fresh_id, SM_NO_OPERANDS);
}

static void propose(sm_proposer *p)
{
    SM_TRY(p, add_global_undef, .fresh_id = sm_fresh(p), .type_id = sm_pick_type(p));
}

SM_DEFINE_KIND(add_global_undef, .summary = "Declares an undefined value",
               .fresh = {SM_FRESH(fresh_id)});
