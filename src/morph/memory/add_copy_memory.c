#include "morph/declare/rules.h"
#include "morph/define.h"
#include "morph/memory/access.h"
#include "morph/memory/variable.h"

typedef Sm__AddCopyMemory entry;

static sm_variable_plan target_of(const sm_module *m, const entry *t)
{
    return (sm_variable_plan){t->fresh_id, sm_pointee_of(m, t->source_id), t->initializer_id,
                              t->storage_class};
}

/* Memory that was never written may be copied: irrelevant memory may hold undefined values. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_descriptor);
    sm_variable_plan target = target_of(m, t);
    SM_INAPPLICABLE_FOR(sm_why_not_pointer_at(m, t->source_id, point));
    SM_NEED(!sm_is_block_type(m, target.pointee) &&
                sm_has_shape(m, target.pointee, SM_COPYABLE_SHAPE),
            "the pointee cannot be copied");
    SM_INAPPLICABLE_FOR(sm_why_not_add_variable(m, target));

    SM_UNSOUND_IF(!sm_is_any_constant(m, t->initializer_id), "the initializer is not a constant");
    SM_UNSOUND_FOR(sm_why_not_access_new(m, target, sm_function_of(m, point)));
    SM_UNSOUND_FOR(sm_why_not_read_at(s, t->source_id, point));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_descriptor);
    sm_add_variable(m, target_of(m, t), sm_function_of(m, point));
    sm_insert(m, sm_before(point), SpvOpCopyMemory, 0, 0, SM_OPERANDS(t->fresh_id, t->source_id));
    sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, t->fresh_id, SM_TRUSTED);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_access_site site = sm_pick_access_site(p, false);
    if (!site.pointer || sm_why_not_read_at(p->state, site.pointer->id, site.point))
        return;
    sm_variable_plan target =
        sm_plan_variable(p, sm_pointee_type(m, site.pointer->type), sm_function_of(m, site.point));
    if (target.id)
        SM_TRY(p, add_copy_memory, .instruction_descriptor = sm_describe(m, site.point),
               .fresh_id = target.id, .source_id = site.pointer->id,
               .storage_class = target.storage_class, .initializer_id = target.initializer);
}

SM_DEFINE_KIND(add_copy_memory, .summary = "Copies memory into a new variable that nothing needs",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_copy_memory_with_load_store});
