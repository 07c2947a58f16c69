/* Replaces a call with a store through one of its arguments, which is the way. That may be all
 * about the call that matters. */
#include "reduce/define.h"

static bool fits(sm_subject *s, sm_inst *call, uint32_t way)
{
    sm_module *m = &s->module;
    sm_id type = call->op == SpvOpFunctionCall ? sm_type_of(m, sm_arg(m, call, way)) : 0;
    uint32_t storage = sm_storage_class(m, type);
    return (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
           sm_is_plain_type(m, sm_pointee_type(m, type));
}

static void apply(sm_subject *s, sm_inst *call, uint32_t way)
{
    sm_module *m = &s->module;
    sm_id pointer = sm_arg(m, call, way);
    sm_insert(m, sm_before(call), SpvOpStore, 0, 0,
              SM_OPERANDS(pointer, sm_zero_of(m, sm_pointee_of(m, pointer))));
    sm_cut(s, call);
}

SM_DEFINE_REDUCTION(call_to_store, sm_way_per_operand);
