#include "morph/define.h"
#include "morph/memory/access.h"

typedef Sm__Load entry;

/* Memory that was never written gives an undefined value. That is harmless while nothing observes
 * it, and kinds that would observe a value first ask sm_is_surely_defined. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    SM_INAPPLICABLE_FOR(sm_why_not_pointer_at(m, t->pointer_id, point));
    if (t->is_atomic)
        SM_INAPPLICABLE_FOR(
            sm_why_not_atomic(m, t->pointer_id, t->memory_scope_id, t->memory_semantics_id));

    SM_UNSOUND_IF(t->is_atomic, sm_atomic_objection);
    SM_UNSOUND_FOR(sm_why_not_read_at(s, t->pointer_id, point));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const uint32_t operands[] = {t->pointer_id, t->memory_scope_id, t->memory_semantics_id};
    sm_insert(m, sm_before(sm_resolve(m, t->instruction_to_insert_before)),
              t->is_atomic ? SpvOpAtomicLoad : SpvOpLoad, sm_pointee_of(m, t->pointer_id),
              t->fresh_id, (sm_operands){operands, t->is_atomic ? 3 : 1});
}

static void propose(sm_proposer *p)
{
    sm_access_site site = sm_pick_access_site(p, false);
    if (site.pointer)
        SM_TRY(p, load, .fresh_id = sm_fresh(p), .pointer_id = site.pointer->id,
               .instruction_to_insert_before = sm_describe(p->module, site.point));
}

SM_DEFINE_KIND(load, .summary = "Loads a value that nothing needs", .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_store, SM_KIND_composite_extract,
                        SM_KIND_replace_load_store_with_copy_memory});
