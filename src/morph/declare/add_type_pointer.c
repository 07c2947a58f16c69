#include "morph/define.h"

typedef Sm__AddTypePointer entry;

static bool is_class_in_use(const sm_module *m, uint32_t storage_class)
{
    sm_for_children(global, m, sm_at(m, SM_GLOBALS))
        if (global->op == SpvOpTypePointer && sm_arg(m, global, 0) == storage_class)
            return true;
    return false;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_is_type(m, t->base_type_id), "the base is not a type");

    bool always_allowed = t->storage_class <= SpvStorageClassWorkgroup ||
                          t->storage_class == SpvStorageClassPrivate ||
                          t->storage_class == SpvStorageClassFunction;
    SM_UNSOUND_IF(!always_allowed && !is_class_in_use(m, t->storage_class),
                  "the storage class may need a capability that the module lacks");
    SM_UNSOUND_IF(sm_op_of(m, t->base_type_id) == SpvOpTypeFunction, "the base is a function type");
    SM_UNSOUND_IF(sm_has_trait(m, t->base_type_id, SM_TRAIT_BUILT_IN),
                  "built-ins have storage classes of their own");
    SM_UNSOUND_IF(sm_pointee_type(m, t->base_type_id) &&
                      sm_storage_class(m, t->base_type_id) != SpvStorageClassPhysicalStorageBuffer,
                  "memory cannot hold a logical pointer");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypePointer, 0, t->fresh_id, SM_OPERANDS(t->storage_class, t->base_type_id));
}

/* A second declaration of one pointer type is valid, and compilers tend to forget that. */
static void propose(sm_proposer *p)
{
    sm_id base = sm_pick_type(p);
    SM_TRY(p, add_type_pointer, .fresh_id = sm_fresh(p), .base_type_id = base,
           .storage_class = sm_chance(p, 50) ? SpvStorageClassFunction : SpvStorageClassPrivate);
}

SM_DEFINE_KIND(add_type_pointer, .summary = "Declares a pointer type",
               .fresh = {SM_FRESH(fresh_id)});
