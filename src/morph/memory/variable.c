#include "morph/memory/variable.h"

#include "analysis/calls.h"
#include "base/map.h"
#include "morph/declare/rules.h"
#include "morph/supply.h"

void sm_insert_variable(sm_module *m, sm_id pointer_type, sm_id id, sm_id initializer,
                        const sm_inst *function)
{
    const uint32_t operands[] = {sm_storage_class(m, pointer_type), initializer};
    bool is_local = operands[0] == SpvStorageClassFunction;
    sm_place place =
        is_local ? sm_start_of(sm_entry_block(m, function)) : sm_end_of_section(SM_GLOBALS);
    const sm_inst *variable = sm_insert(m, place, SpvOpVariable, pointer_type, id,
                                        (sm_operands){operands, initializer ? 2 : 1});
    if (!is_local)
        sm_list_in_interfaces(m, variable, NULL);
}

static sm_id pointer_type_of(const sm_module *m, sm_variable_plan variable)
{
    return sm_first_pointer_type(m, variable.storage_class, variable.pointee);
}

static bool is_private(sm_variable_plan variable)
{
    return variable.storage_class == SpvStorageClassPrivate;
}

const char *sm_why_not_add_variable(const sm_module *m, sm_variable_plan variable)
{
    if (!is_private(variable) && variable.storage_class != SpvStorageClassFunction)
        return "the class is neither Function nor Private";
    if (!pointer_type_of(m, variable))
        return "the variable's pointer type is missing";
    if (sm_type_of(m, variable.initializer) != variable.pointee)
        return "the initializer is missing, or has another type";
    return is_private(variable) && !sm_has_room_for_global(m)
               ? "the module has as many globals as SPIR-V allows"
               : NULL;
}

const char *sm_why_not_access_new(sm_module *m, sm_variable_plan variable, const sm_inst *function)
{
    if (is_private(variable) && sm_callers_of(m, function)->promises_purity)
        return "the function is declared to keep away from global memory";
    return sm_why_not_variable(m, pointer_type_of(m, variable), variable.initializer);
}

static bool may_run_under_livesafe_call(sm_state *s, const sm_inst *function)
{
    sm_module *m = &s->module;
    if (!s->facts.claimed[SM_LIVESAFE].count)
        return false;
    sm_map seen = {.arena = &m->scratch};
    for (sm_inst_list pending = {0};; function = pending.items[--pending.count]) {
        if (sm_claim_on(&s->facts, SM_LIVESAFE, function->id))
            return true;
        sm_inst_list calls = sm_calls_to(m, function);
        for (uint32_t i = 0; i < calls.count; i++) {
            sm_inst *caller = sm_function_of(m, calls.items[i]);
            if (sm_map_add(&seen, caller->self))
                sm_list_push(&m->scratch, &pending, caller);
        }
        if (!pending.count)
            return false;
    }
}

/* Such a call may be added anywhere, even between the store and the load of an inlined copy. */
const char *sm_why_not_keep_in(sm_state *s, sm_variable_plan variable, const sm_inst *function)
{
    if (is_private(variable) && may_run_under_livesafe_call(s, function))
        return "a call to a livesafe function would overwrite memory that matters";
    return sm_why_not_access_new(&s->module, variable, function);
}

void sm_add_variable(sm_module *m, sm_variable_plan variable, const sm_inst *function)
{
    sm_insert_variable(m, pointer_type_of(m, variable), variable.id, variable.initializer,
                       function);
}

bool sm_is_small_type(sm_module *m, sm_id type)
{
    sm_type_info summary = sm_type_summary(m, type);
    return !(summary.traits & SM_TRAITS_NOT_PLAIN) && summary.leaves &&
           summary.leaves <= SM_MOST_LEAVES && summary.depth <= SM_MOST_DEPTH;
}

sm_variable_plan sm_plan_variable(sm_proposer *p, sm_id pointee, const sm_inst *function)
{
    enum {
        MOST_LEAVES = 256
    };
    sm_module *m = p->module;
    sm_type_info summary = sm_type_summary(m, pointee);
    if (summary.traits & (SM_TRAITS_NOT_PLAIN | SM_TRAIT_LAYOUT) || summary.leaves > MOST_LEAVES)
        return (sm_variable_plan){0};
    bool global = sm_chance(p, 40) && !sm_callers_of(m, function)->promises_purity &&
                  !may_run_under_livesafe_call(p->state, function);
    uint32_t storage_class = global ? SpvStorageClassPrivate : SpvStorageClassFunction;
    sm_supply_pointer_type(p, storage_class, pointee);
    sm_id zero = sm_supply_zero(p, pointee, SM_RELEVANT_CONSTANT);
    return (sm_variable_plan){sm_fresh(p), pointee, zero, storage_class};
}
