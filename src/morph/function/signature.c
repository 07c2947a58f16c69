#include "morph/function/signature.h"

#include "analysis/calls.h"
#include "analysis/cfg.h"
#include "facts/marks.h"
#include "ir/declarations.h"
#include "ir/decorations.h"
#include "morph/declare/rules.h"
#include "morph/pick.h"

sm_inst *sm_non_entry_function(const sm_module *m, sm_id id)
{
    sm_inst *function = sm_def_as(m, id, SpvOpFunction);
    return function && !sm_is_entry_point(m, function) ? function : NULL;
}

static bool is_commentary(const sm_module *m, const sm_inst *inst)
{
    sm_ext_set set = inst->op == SpvOpExtInst ? sm_ext_set_of(m, sm_arg(m, inst, 0)) : SM_SET_OTHER;
    return set == SM_SET_NON_SEMANTIC || sm_is_debug_set(set);
}

const char *sm_why_signature_is_fixed(const sm_module *m, const sm_inst *function)
{
    if (sm_has_decoration(m, function->id, SpvDecorationLinkageAttributes))
        return "other modules depend on the signature";
    sm_for_uses(use, m, function->id)
        if ((use.user->op != SpvOpFunctionCall || use.index) && !is_commentary(m, use.user))
            return "the function is invoked other than by OpFunctionCall";
    return NULL;
}

const char *sm_why_not_data_parameter(sm_module *m, sm_id id)
{
    const sm_inst *parameter = sm_def_as(m, id, SpvOpFunctionParameter);
    const sm_inst *function = parameter ? sm_function_of(m, parameter) : NULL;
    if (!function || sm_is_entry_point(m, function) || !sm_entry_block(m, function))
        return "there is no such parameter of a function that has a body";
    return sm_has_shape(m, parameter->type, SM_DATA_SHAPE) ? NULL
                                                           : "a parameter's type is not plain";
}

const char *sm_why_parameter_must_stay(sm_module *m, const sm_inst *parameter)
{
    if (sm_needs_its_decorations(m, parameter->id))
        return "a decoration may suit only a parameter";
    sm_for_uses(use, m, parameter->id)
        if (is_commentary(m, use.user))
            return "debug information may need it to be a parameter";
    return NULL;
}

void sm_append_parameter(sm_module *m, const sm_inst *function, sm_id type, sm_id id)
{
    const sm_inst *after = sm_first(m, function);
    while (after->op == SpvOpFunctionParameter)
        after = sm_next(m, after);
    sm_insert(m, sm_before(after), SpvOpFunctionParameter, type, id, SM_NO_OPERANDS);
}

void sm_replace_parameter(sm_module *m, sm_inst *parameter, uint32_t op, sm_operands operands)
{
    sm_place start = sm_before(sm_body_start(m, sm_entry_block(m, sm_function_of(m, parameter))));
    sm_id type = parameter->type, id = parameter->id;
    sm_remove(m, parameter);
    sm_insert(m, start, op, type, id, operands);
}

bool sm_argument_is_marked(const sm_module *m, const sm_inst *call, uint32_t index)
{
    return index < call->arg_count && sm_is_marked(m, call, index);
}

void sm_select_arguments(sm_module *m, sm_inst *call, sm_operands indices)
{
    sm_id *operands = sm_arena_new(&m->scratch, sm_id, indices.count + 1);
    bool *marked = sm_arena_new(&m->scratch, bool, indices.count);
    operands[0] = sm_arg(m, call, 0);
    for (uint32_t i = 0; i < indices.count; i++) {
        operands[i + 1] = sm_arg(m, call, indices.words[i]);
        marked[i] = sm_argument_is_marked(m, call, indices.words[i]);
    }
    sm_rewrite(m, call, SpvOpFunctionCall, (sm_operands){operands, indices.count + 1});
    for (uint32_t i = 0; i < indices.count; i++)
        if (marked[i])
            sm_mark_use(m, call, i + 1);
}

static bool is_mentioned_once(const sm_module *m, sm_id id)
{
    sm_id_info mentions = sm_id_entry(m, id);
    return !mentions.first_note && !sm_use_at(m, mentions.first_use).next;
}

void sm_retype_function(sm_module *m, sm_inst *function, sm_id fresh_id)
{
    sm_id_list types = {0};
    sm_list_push(&m->scratch, &types, function->type);
    for (const sm_inst *inst = sm_first(m, function); inst->op == SpvOpFunctionParameter;
         inst = sm_next(m, inst))
        sm_list_push(&m->scratch, &types, inst->type);
    sm_operands signature = {types.items, types.count};

    sm_id current = sm_arg(m, function, 1);
    sm_id wanted = sm_first_declared(m, (sm_declaration){SpvOpTypeFunction, 0, signature});
    if (wanted == current)
        return;
    sm_inst *spare =
        is_mentioned_once(m, current) ? sm_def_as(m, current, SpvOpTypeFunction) : NULL;
    if (spare && !wanted) {
        sm_rewrite(m, spare, SpvOpTypeFunction, signature);
        sm_move(m, spare, sm_end_of_section(SM_GLOBALS));
        return;
    }
    if (!wanted)
        sm_insert(m, sm_end_of_section(SM_GLOBALS), SpvOpTypeFunction, 0, fresh_id, signature);
    sm_set_arg(m, function, 1, wanted ? wanted : fresh_id);
    if (spare)
        sm_remove(m, spare);
}

bool sm_is_worth_retyping(const sm_module *m, const sm_inst *function)
{
    enum {
        MOST_CALLS = 24
    };
    uint32_t calls = 0;
    sm_for_uses(use, m, function->id)
        if (++calls > MOST_CALLS)
            return false;
    return !sm_is_entry_point(m, function) && !sm_why_signature_is_fixed(m, function);
}

sm_inst *sm_pick_data_parameter(sm_proposer *p)
{
    sm_module *m = p->module;
    for (int tries = 0; tries < 3; tries++) {
        sm_inst *parameter = SM_PICK_OP(p, SpvOpFunctionParameter);
        if (parameter && sm_is_plain_type(m, parameter->type))
            return sm_is_worth_retyping(m, sm_function_of(m, parameter)) &&
                           !sm_why_parameter_must_stay(m, parameter)
                       ? parameter
                       : NULL;
    }
    return NULL;
}
