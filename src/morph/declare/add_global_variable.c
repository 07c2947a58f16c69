#include "analysis/calls.h"
#include "morph/declare/rules.h"
#include "morph/define.h"
#include "morph/memory/variable.h"

typedef Sm__AddGlobalVariable entry;

/* Vulkan guarantees 16 KiB of workgroup memory. With padding, no scalar takes over 16 bytes. */
static bool fits_in_workgroup_memory(sm_module *m, sm_id pointee)
{
    uint32_t leaves = sm_type_summary(m, pointee).leaves;
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (global->op != SpvOpVariable || sm_arg(m, global, 0) != SpvStorageClassWorkgroup)
            continue;
        sm_type_info held = sm_type_summary(m, sm_pointee_type(m, global->type));
        /* Blocks there alias each other, and may not be mixed with plain variables. */
        if (held.traits & SM_TRAITS_NOT_PLAIN)
            return false;
        leaves += held.leaves;
    }
    return leaves <= 16384 / 16;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    bool is_private = t->storage_class == SpvStorageClassPrivate;
    sm_id pointee = sm_pointee_type(m, t->type_id), initial_type = sm_type_of(m, t->initializer_id);
    SM_NEED(is_private || t->storage_class == SpvStorageClassWorkgroup,
            "the class is neither Private nor Workgroup");
    SM_NEED(sm_storage_class(m, t->type_id) == t->storage_class,
            "the type is not a pointer of that class");
    SM_NEED(!t->initializer_id || (is_private && sm_is_plain_constant(m, t->initializer_id) &&
                                   sm_types_alike(m, initial_type, pointee)),
            "the initializer does not suit the variable");
    SM_NEED(sm_has_room_for_global(m), "the module has as many globals as SPIR-V allows");

    SM_UNSOUND_FOR(sm_why_not_variable(m, t->type_id, t->initializer_id));
    SM_UNSOUND_IF(t->initializer_id && initial_type != pointee,
                  "the initializer's type is only a look-alike");
    SM_UNSOUND_IF(!is_private && !sm_module_is_only(m, SM_STAGE_COMPUTE),
                  "a stage may have no workgroups");
    SM_UNSOUND_IF(!is_private && !fits_in_workgroup_memory(m, pointee),
                  "workgroup memory may have no room for it");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_insert_variable(&s->module, t->type_id, t->fresh_id, t->initializer_id, NULL);
    sm_claim_if(s, t->value_is_irrelevant, SM_POINTEE_IRRELEVANT, t->fresh_id);
}

static void propose(sm_proposer *p)
{
    sm_id pointee = sm_pick_type(p);
    if (sm_chance(p, 85) || !sm_module_is_only(p->module, SM_STAGE_COMPUTE)) {
        sm_supply_variable(p, sm_supply_pointer_type(p, SpvStorageClassPrivate, pointee), NULL);
        return;
    }
    sm_id type = sm_supply_pointer_type(p, SpvStorageClassWorkgroup, pointee);
    SM_TRY(p, add_global_variable, .fresh_id = sm_fresh(p), .type_id = type,
           .storage_class = SpvStorageClassWorkgroup, .value_is_irrelevant = true);
}

SM_DEFINE_KIND(add_global_variable, .summary = "Declares a Private or Workgroup variable",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_access_chain, SM_KIND_load, SM_KIND_store});
