/* Chooses what to donate, and declares the types, constants and variables that it needs. */
#include "morph/donation/donation.h"

#include "analysis/calls.h"
#include "ir/declarations.h"
#include "ir/features.h"
#include "ir/operands.h"
#include "morph/hazards.h"
#include "morph/instructions.h"
#include "morph/supply.h"

enum {
    /* A variant has room for a few donations, or compiling it would cost far more than the rest. */
    ENTRIES_PER_DONATION = 60
};

static sm_id donate_struct(sm_donation *d, const sm_inst *type)
{
    sm_proposer *p = d->proposer;
    sm_id *members = sm_new_words(p, type->arg_count);
    for (uint32_t i = 0; i < type->arg_count; i++)
        members[i] = sm_donated_type(d, sm_arg(d->donor->module, type, i));
    return sm_supply_struct_type(p, (sm_operands){members, type->arg_count});
}

/* Types that differ only in layout come out as one. Recursion is as deep as donor.c allows. */
static sm_id donate_type(sm_donation *d, const sm_inst *type)
{
    sm_proposer *p = d->proposer;
    uint32_t first = sm_arg(d->donor->module, type, 0), second = sm_arg(d->donor->module, type, 1);
    switch (type->op) {
    case SpvOpTypeVoid:
        return sm_void_type(p->module);
    case SpvOpTypeBool:
        return sm_supply_bool_type(p);
    case SpvOpTypeInt:
        return sm_supply_int_type(p, first, second);
    case SpvOpTypeFloat:
        return sm_supply_float_type(p, first);
    case SpvOpTypeVector:
        return sm_supply_vector_type(p, sm_donated_type(d, first), second);
    case SpvOpTypeMatrix:
        return sm_supply_matrix_type(p, sm_donated_type(d, first), second);
    case SpvOpTypeStruct:
        return donate_struct(d, type);
    case SpvOpTypePointer:
        return sm_supply_pointer_type(
            p, first == SpvStorageClassFunction ? first : SpvStorageClassPrivate,
            sm_donated_type(d, second));
    default:
        return sm_supply_array_type(p, sm_donated_type(d, first),
                                    d->donor->parts[type->self].length);
    }
}

sm_id sm_donated_type(sm_donation *d, sm_id type)
{
    sm_id id = sm_map_get(&d->ids, type);
    if (!id && type) {
        id = donate_type(d, sm_def(d->donor->module, type));
        sm_map_put(&d->ids, type, id);
    }
    return id;
}

/* 0 unless the operands are plain integers and the operation is total. */
static sm_id donate_operation(sm_donation *d, const sm_inst *constant, sm_id type)
{
    sm_proposer *p = d->proposer;
    const sm_module *from = d->donor->module;
    uint32_t op = sm_arg(from, constant, 0);
    if (sm_is_livesafe_donation(d) || (op != SpvOpIAdd && op != SpvOpISub && op != SpvOpIMul) ||
        !sm_is_int32_type(p->module, type))
        return 0;
    sm_operand_list operands = {0};
    for (uint32_t i = 1; i < constant->arg_count; i++) {
        const sm_inst *operand = sm_def(from, sm_arg(from, constant, i));
        if (operand->op == SpvOpSpecConstantOp || !sm_is_int32_type(from, operand->type))
            return 0;
        sm_add_operand(p->module, &operands, SM_OPERAND_ID,
                       SM_OPERANDS(sm_donated_global(d, operand)));
    }
    sm_id id = sm_fresh(p);
    return SM_TRY(p, add_spec_constant_op, .fresh_id = id, .type_id = type, .opcode = op,
                  .n_operand = operands.count, .operand = operands.items)
               ? id
               : 0;
}

static sm_id donate_composite(sm_donation *d, const sm_inst *constant, sm_id type)
{
    const sm_module *from = d->donor->module;
    if (sm_part_defining(d->donor, constant->type)->holds_resized_array)
        return 0;
    sm_id *parts = sm_new_words(d->proposer, constant->arg_count);
    for (uint32_t i = 0; i < constant->arg_count; i++) {
        const sm_inst *part = sm_def(from, sm_arg(from, constant, i));
        parts[i] =
            part->op == SpvOpSpecConstantOp || part->op == SpvOpUndef
                ? sm_supply_zero(d->proposer, sm_donated_type(d, part->type), SM_RELEVANT_CONSTANT)
                : sm_donated_global(d, part);
    }
    return sm_supply_composite(d->proposer, type, (sm_operands){parts, constant->arg_count},
                               SM_RELEVANT_CONSTANT);
}

/* Specialization constants become ordinary ones. 0 where a zero has to do. */
static sm_id donate_value(sm_donation *d, const sm_inst *global, sm_id type)
{
    sm_proposer *p = d->proposer;
    switch (global->op) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        return sm_supply_bool(p, true, SM_RELEVANT_CONSTANT);
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return sm_supply_scalar(p, type,
                                (sm_operands){sm_args(d->donor->module, global), global->arg_count},
                                SM_RELEVANT_CONSTANT);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return donate_composite(d, global, type);
    case SpvOpSpecConstantOp:
        return donate_operation(d, global, type);
    case SpvOpVariable:
        return sm_supply_variable(p, type, NULL);
    case SpvOpUndef:
        return !sm_is_livesafe_donation(d) &&
                       SM_TRY(p, add_global_undef, .fresh_id = p->next_fresh_id, .type_id = type)
                   ? sm_fresh(p)
                   : 0;
    default:
        return 0;
    }
}

sm_id sm_donated_global(sm_donation *d, const sm_inst *global)
{
    sm_id id = sm_map_get(&d->ids, global->id);
    if (!id) {
        sm_id type = sm_donated_type(d, global->type);
        id = donate_value(d, global, type);
        id = id ? id : sm_supply_zero(d->proposer, type, SM_RELEVANT_CONSTANT);
        sm_map_put(&d->ids, global->id, id);
    }
    return id;
}

static sm_id glsl_import(const sm_module *m)
{
    sm_for_children(import, m, sm_at(m, SM_IMPORTS))
        if (sm_ext_set_of(m, import->id) == SM_SET_GLSL)
            return import->id;
    return 0;
}

static uint32_t unmet_needs(const sm_proposer *p, sm_id glsl, bool livesafe)
{
    const sm_module *m = p->module;
    bool wide = !p->for_wgsl;
    const struct {
        sm_donor_need need;
        bool is_met;
    } needs[] = {
        {SM_NEEDS_THE_IMPOSSIBLE, false},
        {SM_NEEDS_INT8, wide && sm_has_capability(m, SpvCapabilityInt8)},
        {SM_NEEDS_INT16, wide && sm_has_capability(m, SpvCapabilityInt16)},
        {SM_NEEDS_INT64, wide && sm_has_capability(m, SpvCapabilityInt64)},
        {SM_NEEDS_FLOAT16, wide && sm_has_capability(m, SpvCapabilityFloat16)},
        {SM_NEEDS_FLOAT64, wide && sm_has_capability(m, SpvCapabilityFloat64)},
        {SM_NEEDS_GLSL, glsl != 0},
        {SM_NEEDS_SPIRV_1_4, sm_minor_version(m) >= 4 && !p->for_wgsl},
        {SM_NEEDS_LOOSE_FLOW, !sm_forbids_equal_targets(m)},
        {SM_NEEDS_MORE_THAN_WGSL, !p->for_wgsl},
        {SM_NEEDS_FRAGMENT, sm_module_is_only(m, SM_STAGE_FRAGMENT)},
        {SM_NEEDS_NEVER_TO_RUN, !livesafe},
    };
    uint32_t unmet = 0;
    for (size_t i = 0; i < SM_COUNT_OF(needs); i++)
        unmet |= needs[i].is_met ? 0 : needs[i].need;
    return unmet;
}

void sm_donate(sm_proposer *p)
{
    if (!p->donors.count ||
        SM_TIMES_APPLIED(p, add_function) * ENTRIES_PER_DONATION > p->recording->count ||
        !sm_has_capability(p->module, SpvCapabilityShader))
        return;
    const sm_donor *donor = p->donors.get(p->donors.context, sm_below(p, p->donors.count));
    if (!donor)
        return;
    sm_id glsl = glsl_import(p->module);
    sm_donation d = {p,
                     donor,
                     unmet_needs(p, glsl, sm_chance(p, 50)),
                     glsl,
                     {.arena = &p->module->scratch},
                     SM_MOST_DONATED_INSTRUCTIONS};
    sm_donate_function(&d, donor->functions.items[sm_below(p, donor->functions.count)], 0);
}
