#include "reduce/stand_ins.h"

#include "analysis/flow.h"
#include "analysis/values.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "run/number.h"

sm_id sm_new_id(sm_module *m)
{
    if (m->bound < SM_MAX_BOUND)
        return m->bound++;
    sm_id gap = 1;
    while (sm_def(m, gap) || sm_is_mentioned(m, gap))
        gap++;
    return gap;
}

sm_id sm_find_or_declare(sm_module *m, sm_declaration wanted)
{
    sm_id known = sm_last_undecorated(m, wanted);
    /* Most types may be declared only once, decorated or not. */
    if (!known && !wanted.type && wanted.op != SpvOpTypePointer)
        known = sm_first_declared(m, wanted);
    return known ? known
                 : sm_insert(m, sm_end_of_section(SM_GLOBALS), wanted.op, wanted.type, sm_new_id(m),
                             wanted.operands)
                       ->id;
}

sm_id sm_scalar_constant(sm_module *m, sm_id type, uint64_t bits)
{
    if (sm_op_of(m, type) == SpvOpTypeBool)
        return sm_find_or_declare(
            m, (sm_declaration){bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, {0}});
    uint32_t width = sm_bit_width(m, type);
    if (width && width < 64)
        bits = sm_is_signed_type(m, type) ? (uint64_t)sm_sign_extended(bits, width)
                                          : sm_truncated(bits, width);
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return sm_find_or_declare(m,
                              (sm_declaration){SpvOpConstant, type, {words, width > 32 ? 2 : 1}});
}

sm_id sm_zero_of(sm_module *m, sm_id type)
{
    return sm_is_scalar_type(m, type)
               ? sm_scalar_constant(m, type, 0)
               : sm_find_or_declare(m, (sm_declaration){SpvOpConstantNull, type, {0}});
}

sm_id sm_undef_of(sm_module *m, sm_id type)
{
    return sm_find_or_declare(m, (sm_declaration){SpvOpUndef, type, {0}});
}

/* Recursion is as deep as the type, which the caller bounds. */
static sm_id constant_from(sm_module *m, sm_id type, const uint64_t *scalars)
{
    uint32_t leaves = sm_type_summary(m, type).leaves, zeros = 0;
    while (zeros < leaves && !scalars[zeros])
        zeros++;
    uint32_t count = sm_element_count(m, type);
    if (zeros == leaves || count > SM_MAX_OBSERVED_SCALARS)
        return sm_zero_of(m, type);
    if (sm_is_scalar_type(m, type))
        return sm_scalar_constant(m, type, *scalars);
    sm_id parts[SM_MAX_OBSERVED_SCALARS];
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = constant_from(m, sm_element_type(m, type, i), scalars);
        scalars += sm_type_summary(m, sm_element_type(m, type, i)).leaves;
    }
    return sm_find_or_declare(m, (sm_declaration){SpvOpConstantComposite, type, {parts, count}});
}

sm_id sm_constant_for(sm_subject *s, const sm_inst *value)
{
    const uint64_t *scalars = s->seen ? sm_observed(s->seen, value->id) : NULL;
    return scalars ? constant_from(&s->module, value->type, scalars)
                   : sm_zero_of(&s->module, value->type);
}

sm_id sm_new_variable(sm_subject *s, sm_id pointer_type, const sm_inst *function)
{
    sm_module *m = &s->module;
    const uint32_t operands[] = {sm_storage_class(m, pointer_type),
                                 s->seen ? sm_zero_of(m, sm_pointee_type(m, pointer_type)) : 0};
    const sm_inst *variable = sm_insert(
        m, function ? sm_start_of(sm_entry_block(m, function)) : sm_end_of_section(SM_GLOBALS),
        SpvOpVariable, pointer_type, sm_new_id(m), (sm_operands){operands, s->seen ? 2 : 1});
    return variable->id;
}

bool sm_is_plain_local(sm_module *m, const sm_inst *inst)
{
    return inst && inst->type && sm_function_of(m, inst) && sm_is_plain_type(m, inst->type);
}

bool sm_reaches(sm_module *m, sm_id id, const sm_inst *point)
{
    const sm_inst *definition = sm_def(m, id), *block = sm_at(m, point->parent);
    const sm_inst *function = sm_function_of(m, definition), *home = sm_block_of(m, definition);
    if (!function || !home)
        return !function || function->self == block->parent;
    if (home == block)
        return definition->order < point->order;
    return function->self == block->parent &&
           (sm_is_reachable(m, block) ? sm_dominates(m, home, block) : home->order < block->order);
}

bool sm_takes_any_constant(sm_module *m, sm_use use)
{
    return sm_block_of(m, use.user) &&
           (use.user->op == SpvOpVariable || !sm_why_operand_is_fixed(m, use.user, use.index));
}

void sm_substitute_at(sm_module *m, sm_use use, sm_id value)
{
    sm_set_arg(m, use.user, use.index,
               sm_is_bad_index_at(m, value, use) ? sm_zero_of(m, sm_type_of(m, value)) : value);
}

void sm_substitute(sm_module *m, sm_id old, sm_id value)
{
    sm_for_uses(use, m, old)
        if (use.index != SM_RESULT_TYPE)
            sm_substitute_at(m, use, value);
}
