#include "analysis/flow.h"
#include "analysis/values.h"
#include "morph/define.h"
#include "morph/memory/variable.h"
#include "morph/value/rules.h"

typedef Sm__PushIdThroughVariable entry;

static sm_variable_plan variable_of(const sm_module *m, const entry *t)
{
    return (sm_variable_plan){t->variable_id, sm_type_of(m, t->value_id), t->initializer_id,
                              t->variable_storage_class};
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_descriptor);
    SM_NEED(point && sm_can_insert_before(m, point) && sm_is_reachable(m, sm_block_of(m, point)),
            "nothing can be inserted there, or the block is unreachable");
    SM_NEED(sm_type_of(m, t->value_id) && sm_is_available_before(m, t->value_id, point),
            "the value is none, or is not available there");
    SM_INAPPLICABLE_FOR(sm_why_not_add_variable(m, variable_of(m, t)));
    SM_NEED(sm_is_any_constant(m, t->initializer_id), "the initializer is not a constant");

    SM_UNSOUND_FOR(sm_why_not_keep_in(s, variable_of(m, t), sm_function_of(m, point)));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_descriptor);
    sm_variable_plan variable = variable_of(m, t);
    sm_add_variable(m, variable, sm_function_of(m, point));
    sm_insert(m, sm_before(point), SpvOpStore, 0, 0, SM_OPERANDS(variable.id, t->value_id));
    sm_insert(m, sm_before(point), SpvOpLoad, variable.pointee, t->value_synonym_id,
              SM_OPERANDS(variable.id));
    sm_note_copy(s, sm_whole(t->value_id), sm_whole(t->value_synonym_id));
}

static void propose(sm_proposer *p)
{
    static const sm_site sites[] = {SM_SITE_SCALAR, SM_SITE_SCALAR, SM_SITE_COMPOSITE};
    sm_module *m = p->module;
    const sm_inst *value = sm_pick(p, sm_one_of(p, sites));
    if (!value || !sm_is_synonym_worthy(p->facts, m, value->id) || value->op == SpvOpUndef)
        return;
    const sm_inst *point = sm_pick_point_before_use(p, value);
    if (!point || !sm_is_available_before(m, value->id, point))
        return;
    sm_variable_plan variable = sm_plan_variable(p, value->type, sm_function_of(m, point));
    if (variable.id)
        SM_TRY(p, push_id_through_variable, .value_id = value->id, .value_synonym_id = sm_fresh(p),
               .variable_id = variable.id, .initializer_id = variable.initializer,
               .variable_storage_class = variable.storage_class,
               .instruction_descriptor = sm_describe(m, point));
}

SM_DEFINE_KIND(push_id_through_variable,
               .summary = "Stores a value in a new variable and loads it back",
               .fresh = {SM_FRESH(value_synonym_id), SM_FRESH(variable_id)},
               .next = {SM_KIND_replace_id_with_synonym,
                        SM_KIND_replace_load_store_with_copy_memory});
