/* The call graph, and what entry points mean for the functions that they reach. */
#ifndef SM_ANALYSIS_CALLS_H
#define SM_ANALYSIS_CALLS_H

#include "ir/edit.h"

typedef enum {
    SM_STAGE_VERTEX = 1 << 0,
    SM_STAGE_FRAGMENT = 1 << 1,
    SM_STAGE_COMPUTE = 1 << 2,
    SM_STAGE_OTHER = 1 << 3,
} sm_stage;

void sm_compute_calls(sm_module *m);

/* Good until the next function is added. */
static inline const sm_function_info *sm_callers_of(sm_module *m, const sm_inst *function)
{
    if (!m->calls_known)
        sm_compute_calls(m);
    return &m->functions.items[function->info];
}

/* Whether only entry points of these stages reach the function. True if none does. */
static inline bool sm_runs_only_in(sm_module *m, const sm_inst *function, uint32_t stages)
{
    return !(sm_callers_of(m, function)->stages & ~stages);
}

/* Whether all entry points of the module are of these stages, and there is one. */
bool sm_module_is_only(const sm_module *m, uint32_t stages);

/* Whether the id is a constant that may come from the WorkgroupSize built-in, in a module where
 * some stage has no workgroups and so may not mention that. */
bool sm_is_stage_bound_constant(const sm_module *m, sm_id id);

/* Whether one more variable fits among the globals, and in every interface. */
bool sm_has_room_for_global(const sm_module *m);

bool sm_is_entry_point(const sm_module *m, const sm_inst *function);
uint32_t sm_parameter_count(const sm_module *m, const sm_inst *function);

/* These two lists live in the module's scratch arena. The calls come in no particular order. */
sm_inst_list sm_parameters_of(sm_module *m, const sm_inst *function);
sm_inst_list sm_calls_to(sm_module *m, const sm_inst *function);

/* The operand of a call that supplies the parameter. */
uint32_t sm_argument_index(const sm_module *m, const sm_inst *parameter);

/* Whether `from` is `to`, or reaches it through calls. */
bool sm_reaches_by_calls(sm_module *m, const sm_inst *from, sm_inst *to);

/* Whether `callee` is already part of every call tree that `caller` is. */
bool sm_is_in_call_trees_of(sm_module *m, const sm_inst *callee, const sm_inst *caller);

/* Whether the function may gain a use of the global variable without changing what any entry
 * point needs: each that reaches it uses the variable already, or can at no cost. */
bool sm_may_use_global(sm_module *m, const sm_inst *function, const sm_inst *variable);

sm_inst *sm_insert_call(sm_module *m, sm_place place, sm_id id, const sm_inst *callee,
                        sm_operands arguments);

bool sm_lists_variable(const sm_module *m, const sm_inst *entry_point, const sm_inst *variable);

/* From SPIR-V 1.4, adds the variable to the interfaces that lack it: those of the entry points
 * that reach `function`, or of all if that is NULL. */
void sm_list_in_interfaces(sm_module *m, const sm_inst *variable, const sm_inst *function);

#endif
