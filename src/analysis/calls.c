#include "analysis/calls.h"

#include <string.h>

#include "base/map.h"
#include "ir/decorations.h"
#include "ir/features.h"

/* Stands for every entry point past the 63rd, so nothing can be concluded from it. */
#define LATER_ENTRY_POINTS (UINT64_C(1) << 63)

static uint64_t next_entry_point_bit(uint64_t bit)
{
    return bit == LATER_ENTRY_POINTS ? bit : bit << 1;
}

static uint32_t stage_of(const sm_module *m, const sm_inst *entry_point)
{
    switch (sm_arg(m, entry_point, 0)) {
    case SpvExecutionModelVertex:
        return SM_STAGE_VERTEX;
    case SpvExecutionModelFragment:
        return SM_STAGE_FRAGMENT;
    case SpvExecutionModelGLCompute:
        return SM_STAGE_COMPUTE;
    default:
        return SM_STAGE_OTHER;
    }
}

/* The calling function, if the use is the callee operand of a call. */
static sm_inst *caller_at(const sm_module *m, sm_use use)
{
    return use.user->op == SpvOpFunctionCall && use.index == 0 ? sm_function_of(m, use.user) : NULL;
}

typedef struct call {
    uint32_t callee;
    struct call *next;
} call;

void sm_compute_calls(sm_module *m)
{
    sm_function_info *infos = m->functions.items;
    call **calls_from = sm_arena_new(&m->scratch, call *, m->functions.count);
    SM_LIST(uint32_t) pending = {0};
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS)) {
        if (function->op != SpvOpFunction)
            continue;
        infos[function->info].stages = 0;
        infos[function->info].entry_points = 0;
        infos[function->info].promises_purity = sm_claims_purity(m, function);
        sm_list_push(&m->scratch, &pending, function->info);
        sm_for_uses(use, m, function->id) {
            const sm_inst *caller = caller_at(m, use);
            if (!caller)
                continue;
            call *edge = sm_arena_new(&m->scratch, call, 1);
            *edge = (call){function->info, calls_from[caller->info]};
            calls_from[caller->info] = edge;
        }
    }

    uint64_t bit = 1;
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS)) {
        const sm_inst *function = sm_def_as(m, sm_arg(m, entry_point, 1), SpvOpFunction);
        if (function) {
            infos[function->info].stages |= stage_of(m, entry_point);
            infos[function->info].entry_points |= bit;
        }
        bit = next_entry_point_bit(bit);
    }

    while (pending.count) {
        uint32_t caller = pending.items[--pending.count];
        for (const call *edge = calls_from[caller]; edge; edge = edge->next)
            if (sm_inherit_callers(&infos[edge->callee], &infos[caller]))
                sm_list_push(&m->scratch, &pending, edge->callee);
    }
    m->calls_known = true;
}

bool sm_module_is_only(const sm_module *m, uint32_t stages)
{
    uint32_t present = 0;
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS))
        present |= stage_of(m, entry_point);
    return present && !(present & ~stages);
}

static bool has_stage_without_workgroups(const sm_module *m)
{
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS)) {
        uint32_t model = sm_arg(m, entry_point, 0);
        if (model != SpvExecutionModelGLCompute && model != SpvExecutionModelTaskEXT &&
            model != SpvExecutionModelMeshEXT)
            return true;
    }
    return false;
}

bool sm_is_stage_bound_constant(const sm_module *m, sm_id id)
{
    uint32_t op = sm_op_of(m, id);
    bool may_derive = op == SpvOpSpecConstantOp || op == SpvOpSpecConstantComposite ||
                      (op == SpvOpConstantComposite && sm_id_entry(m, id).first_note);
    return may_derive && has_stage_without_workgroups(m) &&
           sm_holder_of_built_in(m, SpvBuiltInWorkgroupSize);
}

bool sm_has_room_for_global(const sm_module *m)
{
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS))
        if (entry_point->arg_count >= SM_MAX_ARGS)
            return false;
    return m->global_variable_count < SM_MAX_GLOBAL_VARIABLES;
}

bool sm_is_entry_point(const sm_module *m, const sm_inst *function)
{
    sm_for_notes(note, m, function->id)
        if (note.user->op == SpvOpEntryPoint)
            return true;
    return false;
}

uint32_t sm_parameter_count(const sm_module *m, const sm_inst *function)
{
    uint32_t count = 0;
    for (const sm_inst *inst = sm_first(m, function); inst->op == SpvOpFunctionParameter;
         inst = sm_next(m, inst))
        count++;
    return count;
}

sm_inst_list sm_parameters_of(sm_module *m, const sm_inst *function)
{
    sm_inst_list parameters = {0};
    for (sm_inst *inst = sm_first(m, function); inst->op == SpvOpFunctionParameter;
         inst = sm_next(m, inst))
        sm_list_push(&m->scratch, &parameters, inst);
    return parameters;
}

sm_inst_list sm_calls_to(sm_module *m, const sm_inst *function)
{
    sm_inst_list calls = {0};
    sm_for_uses(use, m, function->id)
        if (caller_at(m, use))
            sm_list_push(&m->scratch, &calls, use.user);
    return calls;
}

uint32_t sm_argument_index(const sm_module *m, const sm_inst *parameter)
{
    uint32_t index = 0;
    for (; parameter; parameter = sm_prev(m, parameter))
        index++;
    return index;
}

/* Searches upwards, since use lists give a function's callers without a look at any body. */
bool sm_reaches_by_calls(sm_module *m, const sm_inst *from, sm_inst *to)
{
    sm_map seen = {.arena = &m->scratch};
    sm_inst_list pending = {0};
    sm_list_push(&m->scratch, &pending, to);
    while (pending.count) {
        const sm_inst *function = pending.items[--pending.count];
        if (function == from)
            return true;
        sm_for_uses(use, m, function->id) {
            sm_inst *caller = caller_at(m, use);
            if (caller && sm_map_add(&seen, caller->self))
                sm_list_push(&m->scratch, &pending, caller);
        }
    }
    return false;
}

bool sm_is_in_call_trees_of(sm_module *m, const sm_inst *callee, const sm_inst *caller)
{
    uint64_t certain = sm_callers_of(m, callee)->entry_points & ~LATER_ENTRY_POINTS;
    return !(sm_callers_of(m, caller)->entry_points & ~certain);
}

bool sm_lists_variable(const sm_module *m, const sm_inst *entry_point, const sm_inst *variable)
{
    sm_for_notes(note, m, variable->id)
        if (note.user == entry_point)
            return true;
    return false;
}

/* The first entry point among `wanted` whose interface would have to list the variable. */
static sm_inst *lacking_interface(const sm_module *m, const sm_inst *variable, uint64_t wanted)
{
    if (!sm_interfaces_list_all_globals(m))
        return NULL;
    uint64_t bit = 1;
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS)) {
        if ((wanted & bit) && !sm_lists_variable(m, entry_point, variable))
            return entry_point;
        bit = next_entry_point_bit(bit);
    }
    return NULL;
}

bool sm_may_use_global(sm_module *m, const sm_inst *function, const sm_inst *variable)
{
    uint64_t needed = sm_callers_of(m, function)->entry_points;
    uint32_t storage_class = sm_arg(m, variable, 0);
    if (storage_class == SpvStorageClassPrivate || (storage_class == SpvStorageClassWorkgroup &&
                                                    sm_runs_only_in(m, function, SM_STAGE_COMPUTE)))
        return !lacking_interface(m, variable, needed);

    sm_for_uses(use, m, variable->id) {
        /* An extended instruction may be debug information, which is no static use. */
        const sm_inst *user = use.user->op == SpvOpExtInst ? NULL : sm_function_of(m, use.user);
        if (user)
            needed &= ~m->functions.items[user->info].entry_points | LATER_ENTRY_POINTS;
        if (!needed)
            break;
    }
    return !needed;
}

sm_inst *sm_insert_call(sm_module *m, sm_place place, sm_id id, const sm_inst *callee,
                        sm_operands arguments)
{
    sm_id *operands = sm_arena_new(&m->scratch, sm_id, arguments.count + 1);
    operands[0] = callee->id;
    if (arguments.count)
        memcpy(operands + 1, arguments.words, arguments.count * sizeof *operands);
    return sm_insert(m, place, SpvOpFunctionCall, callee->type, id,
                     (sm_operands){operands, arguments.count + 1});
}

void sm_list_in_interfaces(sm_module *m, const sm_inst *variable, const sm_inst *function)
{
    if (!sm_interfaces_list_all_globals(m))
        return;
    uint64_t wanted = function ? sm_callers_of(m, function)->entry_points : UINT64_MAX;
    for (sm_inst *entry_point; (entry_point = lacking_interface(m, variable, wanted));)
        sm_append_args(m, entry_point, SM_OPERANDS(variable->id));
}
