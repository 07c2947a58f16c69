#include "analysis/calls.h"
#include "facts/marks.h"
#include "facts/reliance.h"
#include "morph/define.h"
#include "morph/function/signature.h"
#include "morph/memory/variable.h"

typedef Sm__ReplaceParameterWithGlobal entry;

static sm_variable_plan global_of(sm_state *s, const entry *t)
{
    sm_id type = sm_type_of(&s->module, t->parameter_id);
    return (sm_variable_plan){t->global_variable_fresh_id, type,
                              sm_find_zero(&s->facts, &s->module, type, false),
                              SpvStorageClassPrivate};
}

/* A livesafe callee stays so. A call that is added later stores nothing, and it then reads the zero
 * or an earlier argument. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_INAPPLICABLE_FOR(sm_why_not_data_parameter(m, t->parameter_id));
    sm_variable_plan global = global_of(s, t);
    SM_INAPPLICABLE_FOR(sm_why_not_add_variable(m, global));

    const sm_inst *parameter = sm_def(m, t->parameter_id), *function = sm_function_of(m, parameter);
    SM_UNSOUND_FOR(sm_why_signature_is_fixed(m, function));
    SM_UNSOUND_FOR(sm_why_parameter_must_stay(m, parameter));
    SM_UNSOUND_FOR(sm_why_not_access_new(m, global, function));
    sm_inst_list calls = sm_calls_to(m, function);
    for (uint32_t i = 0; i < calls.count; i++)
        SM_UNSOUND_FOR(sm_why_not_keep_in(s, global, sm_function_of(m, calls.items[i])));
    return SM_ALL_FINE;
}

/* Irrelevant memory may come to hold an undefined value. The shader's own code may branch even on
 * an irrelevant parameter, and a marked use must keep its value. */
static bool may_become_undefined(const sm_module *m, const sm_inst *parameter)
{
    return !sm_is_original(m, parameter) && !sm_feeds_marked_use(m, parameter->id);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *parameter = sm_def(m, t->parameter_id), *function = sm_function_of(m, parameter);
    sm_variable_plan global = global_of(s, t);
    sm_add_variable(m, global, NULL);

    uint32_t dropped = sm_argument_index(m, parameter), count = sm_parameter_count(m, function) - 1;
    uint32_t *kept = sm_arena_new(&m->scratch, uint32_t, count);
    for (uint32_t i = 1; i <= count; i++)
        kept[i - 1] = i < dropped ? i : i + 1;
    sm_inst_list calls = sm_calls_to(m, function);
    for (uint32_t i = 0; i < calls.count; i++) {
        sm_inst *call = calls.items[i];
        const sm_inst *store = sm_insert(m, sm_before(call), SpvOpStore, 0, 0,
                                         SM_OPERANDS(global.id, sm_arg(m, call, dropped)));
        if (sm_argument_is_marked(m, call, dropped))
            sm_mark_operands(m, store);
        sm_select_arguments(m, call, (sm_operands){kept, count});
    }

    sm_trust most = sm_trust_if(may_become_undefined(m, parameter));
    sm_replace_parameter(m, parameter, SpvOpLoad, SM_OPERANDS(global.id));
    sm_retype_function(m, function, t->function_type_fresh_id);
    sm_trust irrelevance = sm_irrelevance(&s->facts, m, t->parameter_id);
    sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, global.id, SM_MIN(irrelevance, most));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *parameter = sm_pick_data_parameter(p);
    if (!parameter || !sm_is_small_type(m, parameter->type) ||
        sm_has_trait(m, parameter->type, SM_TRAIT_LAYOUT) ||
        sm_callers_of(m, sm_function_of(m, parameter))->promises_purity)
        return;
    sm_supply_pointer_type(p, SpvStorageClassPrivate, parameter->type);
    sm_supply_zero(p, parameter->type, SM_RELEVANT_CONSTANT);
    const sm_id *ids = sm_fresh_list(p, 2);
    SM_TRY(p, replace_parameter_with_global, .parameter_id = parameter->id,
           .global_variable_fresh_id = ids[0], .function_type_fresh_id = ids[1]);
}

SM_DEFINE_KIND(replace_parameter_with_global,
               .summary = "Passes an argument through a new Private variable",
               .fresh = {SM_FRESH(function_type_fresh_id), SM_FRESH(global_variable_fresh_id)});
