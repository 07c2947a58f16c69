/* Removes a parameter. A constant or a local variable takes its place. */
#include "analysis/calls.h"
#include "reduce/function/signature.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    return inst->op == SpvOpFunctionParameter &&
           sm_has_free_signature(&s->module, sm_function_of(&s->module, inst));
}

static void apply(sm_subject *s, sm_inst *parameter, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    sm_inst *function = sm_function_of(m, parameter);
    sm_inst_list calls = sm_calls_to(m, function);
    uint32_t index = sm_argument_index(m, parameter);
    sm_id pointee = sm_pointee_type(m, parameter->type);
    if (calls.count && sm_is_plain_constant(m, sm_arg(m, calls.items[0], index))) {
        sm_substitute(m, parameter->id, sm_arg(m, calls.items[0], index));
    } else if (sm_is_used(m, parameter->id) && sm_is_plain_type(m, pointee) &&
               sm_storage_class(m, parameter->type) == SpvStorageClassFunction) {
        sm_substitute(m, parameter->id, sm_new_variable(s, parameter->type, function));
    }
    for (uint32_t i = 0; i < calls.count; i++)
        sm_remove_operands(m, calls.items[i], index, 1);
    sm_cut(s, parameter);
    sm_update_signature(m, function);
}

SM_DEFINE_REDUCTION(remove_parameter, NULL);
