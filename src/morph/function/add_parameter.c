#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "analysis/values.h"
#include "morph/declare/rules.h"
#include "morph/define.h"
#include "morph/function/signature.h"

typedef Sm__AddParameter entry;

static const char *why_not_pass_pointer(sm_state *s, sm_id pointer, const sm_inst *call)
{
    sm_module *m = &s->module;
    if (sm_pointer_root(m, pointer) != sm_def(m, pointer))
        return "a pointer argument is neither a variable nor a parameter";
    if (sm_deadness_at(&s->facts, m, call) != SM_TRUSTED)
        for (uint32_t i = 1; i < call->arg_count; i++)
            if (sm_arg(m, call, i) == pointer)
                return "two parameters would alias";
    return sm_why_not_mention(m, pointer, sm_function_of(m, call));
}

/* An argument may be undefined, even for a livesafe function: nothing observes the parameter. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *function = sm_non_entry_function(m, t->function_id);
    sm_id type = t->parameter_type_id, pointee = sm_pointee_type(m, type);
    SM_NEED(function, "there is no such function, or it is an entry point");
    SM_NEED(sm_has_shape(m, type, SM_PARAMETER_SHAPE), "the type does not suit a parameter");
    SM_NEED(sm_parameter_count(m, function) < SM_MAX_PARAMETERS,
            "the function has as many parameters as SPIR-V allows");
    sm_inst_list calls = sm_calls_to(m, function);
    sm_map arguments = sm_map_of_pairs(m, t->call_parameter_ids, t->n_call_parameter_ids);
    for (uint32_t i = 0; i < calls.count; i++) {
        sm_id argument = sm_map_get(&arguments, calls.items[i]->id);
        SM_NEED(sm_type_of(m, argument) == type &&
                    sm_is_available_before(m, argument, calls.items[i]),
                "a call has no available argument of that type");
    }

    SM_UNSOUND_FOR(sm_why_signature_is_fixed(m, function));
    SM_UNSOUND_IF(pointee ? sm_why_not_variable(m, type, 0) != NULL : !sm_is_plain_type(m, type),
                  "values of that type cannot be passed freely");
    for (uint32_t i = 0; pointee && i < calls.count; i++)
        SM_UNSOUND_FOR(
            why_not_pass_pointer(s, sm_map_get(&arguments, calls.items[i]->id), calls.items[i]));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *function = sm_def(m, t->function_id);
    sm_inst_list calls = sm_calls_to(m, function);
    sm_map arguments = sm_map_of_pairs(m, t->call_parameter_ids, t->n_call_parameter_ids);
    /* The callee can also reach a global by its own name, so writes through this would alias. */
    bool may_overwrite = sm_storage_class(m, t->parameter_type_id) == SpvStorageClassFunction;
    for (uint32_t i = 0; i < calls.count; i++) {
        sm_id argument = sm_map_get(&arguments, calls.items[i]->id);
        sm_append_args(m, calls.items[i], SM_OPERANDS(argument));
        may_overwrite &= sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, argument) == SM_TRUSTED ||
                         sm_deadness_at(&s->facts, m, calls.items[i]) == SM_TRUSTED;
    }
    sm_append_parameter(m, function, t->parameter_type_id, t->parameter_fresh_id);
    sm_retype_function(m, function, t->function_type_fresh_id);

    if (sm_is_pointer(m, t->parameter_fresh_id))
        sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, t->parameter_fresh_id,
                     sm_trust_if(may_overwrite));
    else
        sm_add_claim(&s->facts, m, SM_IRRELEVANT, t->parameter_fresh_id, SM_TRUSTED);
}

/* A new variable for each calling function, which all of its calls pass. */
static sm_id supply_pointer(sm_proposer *p, sm_id type, const sm_inst *caller, sm_map *variables)
{
    if (!sm_map_get(variables, caller->id))
        sm_map_put(variables, caller->id, sm_supply_variable(p, type, caller));
    return sm_map_get(variables, caller->id);
}

static void propose(sm_proposer *p)
{
    enum {
        MOST_PROPOSED_PARAMETERS = 12
    };
    sm_module *m = p->module;
    const sm_inst *function = sm_pick(p, SM_SITE_FUNCTION);
    if (!function || !sm_is_worth_retyping(m, function) ||
        sm_parameter_count(m, function) >= MOST_PROPOSED_PARAMETERS)
        return;
    sm_id type = sm_pick_type(p);
    bool by_pointer = sm_chance(p, 25);
    if (type && by_pointer)
        type = sm_supply_pointer_type(
            p, sm_chance(p, 80) ? SpvStorageClassFunction : SpvStorageClassPrivate, type);
    if (!type)
        return;

    sm_inst_list calls = sm_calls_to(m, function);
    sm_map variables = {.arena = &m->scratch};
    sm_pairs arguments = {0};
    for (uint32_t i = 0; i < calls.count; i++) {
        const sm_inst *call = calls.items[i];
        sm_add_pair(m, &arguments, call->id,
                    by_pointer ? supply_pointer(p, type, sm_function_of(m, call), &variables)
                    : sm_chance(p, 50) ? sm_supply_value(p, call, type)
                                       : sm_supply_zero(p, type, SM_IRRELEVANT_CONSTANT));
    }
    const sm_id *ids = sm_fresh_list(p, 2);
    SM_TRY(p, add_parameter, .function_id = function->id, .parameter_fresh_id = ids[0],
           .parameter_type_id = type, .n_call_parameter_ids = arguments.count,
           .call_parameter_ids = arguments.items, .function_type_fresh_id = ids[1]);
}

SM_DEFINE_KIND(add_parameter, .summary = "Gives a function a parameter that it does not need",
               .fresh = {SM_FRESH(parameter_fresh_id), SM_FRESH(function_type_fresh_id)},
               .next = {SM_KIND_replace_irrelevant_id, SM_KIND_add_synonym,
                        SM_KIND_replace_params_with_struct, SM_KIND_replace_parameter_with_global});
