#include "analysis/pointers.h"
#include "analysis/values.h"
#include "morph/define.h"
#include "morph/memory/access.h"

typedef Sm__Store entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    sm_id pointer_type = sm_type_of(m, t->pointer_id);
    SM_INAPPLICABLE_FOR(sm_why_not_pointer_at(m, t->pointer_id, point));
    if (t->is_atomic)
        SM_INAPPLICABLE_FOR(
            sm_why_not_atomic(m, t->pointer_id, t->memory_scope_id, t->memory_semantics_id));
    SM_NEED(!sm_pointer_is_read_only(m, t->pointer_id), "the pointer is read-only");
    SM_NEED(sm_type_of(m, t->value_id) == sm_pointee_type(m, pointer_type) &&
                sm_is_available_before(m, t->value_id, point),
            "the value has another type, or is not available there");
    sm_trust dead = sm_deadness_at(&s->facts, m, point);
    sm_trust irrelevant = sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, t->pointer_id);
    SM_NEED(dead || irrelevant, "the block is live and the memory is relevant");

    SM_UNSOUND_IF(t->is_atomic, sm_atomic_objection);
    SM_UNSOUND_FOR(sm_why_not_write(m, t->pointer_id, sm_function_of(m, point)));
    if (dead == SM_TRUSTED)
        return SM_ALL_FINE;
    /* A trusted claim about a pointer also vouches that it is in bounds. */
    SM_UNSOUND_IF(irrelevant != SM_TRUSTED, "it relies on an untrusted fact");
    uint32_t storage_class = sm_storage_class(m, pointer_type);
    SM_UNSOUND_IF(storage_class != SpvStorageClassFunction &&
                      storage_class != SpvStorageClassPrivate,
                  "the write may race with another invocation's");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_place place = sm_before(sm_resolve(m, t->instruction_to_insert_before));
    if (t->is_atomic)
        sm_insert(
            m, place, SpvOpAtomicStore, 0, 0,
            SM_OPERANDS(t->pointer_id, t->memory_scope_id, t->memory_semantics_id, t->value_id));
    else
        sm_insert(m, place, SpvOpStore, 0, 0, SM_OPERANDS(t->pointer_id, t->value_id));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_access_site site = sm_pick_access_site(p, true);
    if (!site.pointer || sm_pointer_is_read_only(m, site.pointer->id))
        return;
    sm_id value = sm_supply_value(p, site.point, sm_pointee_type(m, site.pointer->type));
    SM_TRY(p, store, .pointer_id = site.pointer->id, .value_id = value,
           .instruction_to_insert_before = sm_describe(m, site.point));
}

SM_DEFINE_KIND(store, .summary = "Stores in dead code, or to memory that does not matter",
               .next = {SM_KIND_load, SM_KIND_replace_load_store_with_copy_memory});
