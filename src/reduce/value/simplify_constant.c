/* Makes a composite constant null, and a number 0 or else 1. */
#include "analysis/values.h"
#include "reduce/define.h"
#include "run/number.h"

static bool is_composite(const sm_inst *inst)
{
    return inst->op == SpvOpConstantComposite;
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    sm_module *m = &s->module;
    if (!(is_composite(inst) && way == 0) && inst->op != SpvOpConstant)
        return false;
    if (!sm_is_plain_type(m, inst->type) || !sm_is_used(m, inst->id) ||
        (!is_composite(inst) && sm_constant_bits(m, inst) <= way))
        return false;
    /* Only index 0 is sure to be in range. */
    sm_for_uses(use, m, inst->id)
        if (!sm_takes_any_constant(m, use) || (way && sm_is_access_chain(use.user->op)))
            return false;
    return true;
}

static void apply(sm_subject *s, sm_inst *inst, uint32_t way)
{
    sm_module *m = &s->module;
    uint64_t one = sm_op_of(m, inst->type) == SpvOpTypeFloat
                       ? sm_float_bits(1, sm_bit_width(m, inst->type))
                       : 1;
    sm_substitute(m, inst->id,
                  way ? sm_scalar_constant(m, inst->type, one) : sm_zero_of(m, inst->type));
}

SM_DEFINE_REDUCTION(simplify_constant, sm_two_ways);
