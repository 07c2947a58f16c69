#include "analysis/calls.h"
#include "morph/define.h"
#include "morph/function/signature.h"

typedef Sm__PermuteFunctionParameters entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *function = sm_non_entry_function(m, t->function_id);
    SM_NEED(function, "there is no such function, or it is an entry point");
    SM_NEED(sm_is_permutation(m, SM_LIST_OF(t, permutation), sm_parameter_count(m, function)),
            "the list is no permutation of the parameters");

    SM_UNSOUND_FOR(sm_why_signature_is_fixed(m, function));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *function = sm_def(m, t->function_id);
    sm_inst_list parameters = sm_parameters_of(m, function), calls = sm_calls_to(m, function);
    uint32_t *indices = sm_arena_new(&m->scratch, uint32_t, parameters.count);
    for (uint32_t i = parameters.count; i--;) {
        sm_move(m, parameters.items[t->permutation[i]], sm_start_of(function));
        indices[i] = t->permutation[i] + 1;
    }
    for (uint32_t i = 0; i < calls.count; i++)
        sm_select_arguments(m, calls.items[i], (sm_operands){indices, parameters.count});
    sm_retype_function(m, function, t->function_type_fresh_id);
}

static bool is_identity(const uint32_t *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (order[i] != i)
            return false;
    return true;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *parameter = SM_PICK_OP(p, SpvOpFunctionParameter);
    const sm_inst *function = parameter ? sm_function_of(m, parameter) : NULL;
    if (!function || !sm_is_worth_retyping(m, function))
        return;
    uint32_t count = sm_parameter_count(m, function), *order = sm_draw_permutation(p, count);
    if (!is_identity(order, count))
        SM_TRY(p, permute_function_parameters, .function_id = function->id,
               .function_type_fresh_id = sm_fresh(p), .n_permutation = count, .permutation = order);
}

SM_DEFINE_KIND(permute_function_parameters, .summary = "Reorders a function's parameters",
               .fresh = {SM_FRESH(function_type_fresh_id)});
