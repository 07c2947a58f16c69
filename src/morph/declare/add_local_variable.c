#include "morph/declare/rules.h"
#include "morph/define.h"
#include "morph/memory/variable.h"

typedef Sm__AddLocalVariable entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *function = sm_def_as(m, t->function_id, SpvOpFunction);
    SM_NEED(sm_storage_class(m, t->type_id) == SpvStorageClassFunction,
            "the type is not a pointer of class Function");
    SM_NEED(sm_is_any_constant(m, t->initializer_id) &&
                sm_type_of(m, t->initializer_id) == sm_pointee_type(m, t->type_id),
            "the initializer is not a constant of the pointee's type");
    SM_NEED(function && sm_entry_block(m, function), "there is no such function with a body");

    SM_UNSOUND_FOR(sm_why_not_variable(m, t->type_id, t->initializer_id));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_insert_variable(m, t->type_id, t->fresh_id, t->initializer_id, sm_def(m, t->function_id));
    sm_claim_if(s, t->value_is_irrelevant, SM_POINTEE_IRRELEVANT, t->fresh_id);
}

static void propose(sm_proposer *p)
{
    /* By way of an instruction, so that large functions get more of them. */
    const sm_inst *inst = sm_pick(p, SM_SITE_INSTRUCTION);
    if (!inst)
        return;
    sm_id type = sm_supply_pointer_type(p, SpvStorageClassFunction, sm_pick_type(p));
    sm_supply_variable(p, type, sm_function_of(p->module, inst));
}

SM_DEFINE_KIND(add_local_variable, .summary = "Adds a variable to a function",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_access_chain, SM_KIND_load, SM_KIND_store});
