#include "reduce/type/retype.h"

#include "base/map.h"
#include "ir/walk.h"

static uint32_t settings_of_pointer(const sm_module *m, const sm_inst *pointer)
{
    switch (sm_storage_class(m, pointer->id)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
        return 0;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassPhysicalStorageBuffer:
        return SM_IN_LAYOUT;
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        return SM_IN_INTERFACE;
    default:
        return SM_IN_UNKNOWN;
    }
}

static uint32_t settings_of_user(sm_module *m, const sm_inst *user)
{
    switch (user->op) {
    case SpvOpTypePointer:
        return settings_of_pointer(m, user);
    case SpvOpTypeMatrix:
        return SM_IN_MATRIX;
    case SpvOpTypeVector:
    case SpvOpTypeFunction:
        return 0;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct:
        return (sm_has_trait(m, user->id, SM_TRAIT_LAYOUT) ? SM_IN_LAYOUT : 0u) |
               (sm_has_trait(m, user->id, SM_TRAIT_BUILT_IN) ? SM_IN_BUILT_IN : 0u);
    default:
        return SM_IN_UNKNOWN;
    }
}

uint32_t sm_settings_of(sm_module *m, sm_id type)
{
    uint32_t settings = 0;
    sm_map seen = {.arena = &m->scratch};
    sm_id_list pending = {0};
    sm_list_push(&m->scratch, &pending, type);
    while (pending.count) {
        sm_id held = pending.items[--pending.count];
        sm_for_uses(use, m, held) {
            if (use.user->parent != SM_GLOBALS)
                continue;
            if (sm_has_decoration(m, use.user->id, SpvDecorationBuiltIn))
                settings |= SM_IN_BUILT_IN;
            if (use.index != SM_RESULT_TYPE && sm_map_add(&seen, use.user->self)) {
                settings |= settings_of_user(m, use.user);
                sm_list_push(&m->scratch, &pending, use.user->id);
            }
        }
    }
    return settings;
}

static bool is_builder(uint32_t op)
{
    return op == SpvOpCompositeConstruct || op == SpvOpConstantComposite ||
           op == SpvOpSpecConstantComposite;
}

static bool carries(const sm_module *m, const sm_inst *inst)
{
    switch (inst->op) {
    case SpvOpUndef:
    case SpvOpConstantNull:
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpVariable:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpPhi:
        return true;
    default:
        /* A vector may be built from smaller ones. */
        return is_builder(inst->op) && (sm_op_of(m, inst->type) != SpvOpTypeVector ||
                                        inst->arg_count == sm_lane_count(m, inst->type));
    }
}

/* A scalar type is also that of its vectors and matrices. */
static bool concerns(const sm_module *m, sm_id value_type, sm_id type)
{
    if (sm_pointee_type(m, value_type))
        value_type = sm_pointee_type(m, value_type);
    if (sm_op_of(m, value_type) == SpvOpTypeMatrix && sm_is_scalar_type(m, type))
        value_type = sm_element_type(m, value_type, 0);
    return value_type == type || (value_type && sm_component_type(m, value_type) == type);
}

/* Some instructions give a struct whose members must match their operands. */
static bool is_member(const sm_module *m, sm_id value_type, sm_id type)
{
    const sm_inst *structure = sm_def_as(m, value_type, SpvOpTypeStruct);
    for (uint32_t i = 0; structure && i < structure->arg_count; i++)
        if (concerns(m, sm_arg(m, structure, i), type))
            return true;
    return false;
}

bool sm_is_only_carried(sm_module *m, sm_id type,
                        bool (*also)(const sm_module *m, const sm_inst *inst, sm_id type))
{
    sm_for_all(inst, m) {
        if (carries(m, inst) || sm_is_note(inst->op) || sm_declares_type(inst))
            continue;
        bool touches = concerns(m, inst->type, type) || is_member(m, inst->type, type);
        for (uint32_t i = 0; i < inst->arg_count; i++)
            touches |=
                sm_arg_is_id(m, inst, i) && concerns(m, sm_type_of(m, sm_arg(m, inst, i)), type);
        if (touches && !(also && also(m, inst, type)))
            return false;
    }
    return true;
}

/* Lane by lane, and with no vector of another type. */
static bool works_on_lanes(const sm_module *m, const sm_inst *inst, sm_id type)
{
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_type_of(m, sm_arg(m, inst, i)) != type)
            return false;
    return inst->type == type && ((inst->op >= SpvOpSNegate && inst->op <= SpvOpFMod) ||
                                  (inst->op >= SpvOpLogicalEqual && inst->op <= SpvOpLogicalNot) ||
                                  (inst->op >= SpvOpShiftRightLogical && inst->op <= SpvOpNot));
}

static void follow_path(sm_module *m, sm_inst *user, sm_id type, sm_selections *found)
{
    bool is_chain = sm_is_access_chain(user->op);
    uint32_t base = user->op == SpvOpCompositeInsert;
    sm_id outer = sm_type_of(m, sm_arg(m, user, base));
    if (is_chain)
        outer = sm_pointee_type(m, outer);
    for (uint32_t i = base + 1; i < user->arg_count; i++) {
        uint32_t index = sm_arg(m, user, i);
        if (is_chain && !sm_int_constant_value(m, index, &index))
            index = SM_ANY_INDEX;
        if (outer == type)
            sm_list_push(&m->scratch, found, (sm_selection){user, i, index});
        outer = sm_element_type(m, outer, index == SM_ANY_INDEX ? 0 : index);
    }
}

bool sm_find_selections(sm_module *m, sm_id type, sm_selections *found)
{
    *found = (sm_selections){0};
    sm_for_all(inst, m) {
        uint32_t op = inst->op == SpvOpSpecConstantOp ? sm_arg(m, inst, 0) : inst->op;
        bool selects =
            sm_is_access_chain(op) || op == SpvOpCompositeExtract || op == SpvOpCompositeInsert;
        if (op == SpvOpCopyLogical || op == SpvOpPtrAccessChain ||
            op == SpvOpInBoundsPtrAccessChain || (selects && op != inst->op))
            return false;
        if (selects)
            follow_path(m, inst, type, found);
    }
    return true;
}

void sm_select_instead(sm_module *m, sm_selection selection, uint32_t index)
{
    if (sm_is_access_chain(selection.user->op))
        index = sm_scalar_constant(m, sm_type_of(m, sm_arg(m, selection.user, selection.operand)),
                                   index);
    sm_set_arg(m, selection.user, selection.operand, index);
}

bool sm_can_lose_elements(sm_module *m, const sm_inst *type, uint32_t barred)
{
    sm_selections selections;
    barred |= SM_IN_BUILT_IN | SM_IN_UNKNOWN;
    barred |= type->op == SpvOpTypeVector ? SM_IN_MATRIX : SM_IN_INTERFACE;
    return !(sm_settings_of(m, type->id) & barred) &&
           sm_find_selections(m, type->id, &selections) &&
           sm_is_only_carried(m, type->id, works_on_lanes);
}

sm_inst_list sm_builders_of(sm_module *m, sm_id type)
{
    sm_inst_list builders = {0};
    sm_for_uses(use, m, type)
        if (use.index == SM_RESULT_TYPE && is_builder(use.user->op))
            sm_list_push(&m->scratch, &builders, use.user);
    return builders;
}

static sm_inst *twin_of(const sm_module *m, const sm_inst *type)
{
    if (type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray ||
        type->op == SpvOpTypeRuntimeArray ||
        sm_has_decoration(m, type->id, SpvDecorationArrayStride))
        return NULL;
    sm_declaration content = {type->op, 0, {sm_args(m, type), type->arg_count}};
    sm_for_declarations(twin, m, &content)
        if (twin != type && !sm_has_decoration(m, twin->id, SpvDecorationArrayStride))
            return twin;
    return NULL;
}

void sm_merge_with_twins(sm_module *m, sm_inst *type)
{
    for (sm_inst *twin; (twin = twin_of(m, type));) {
        sm_inst *later = twin->order > type->order ? twin : type;
        type = later == twin ? type : twin;
        sm_replace_type(m, later, type->id);
    }
}

/* Recursion is as deep as the types, which loading limits. */
void sm_replace_type(sm_module *m, sm_inst *old, sm_id type)
{
    sm_inst_list changed = {0};
    for (sm_use use; (use = sm_use_at(m, sm_id_entry(m, old->id).first_use)).user;) {
        if (use.index == SM_RESULT_TYPE)
            sm_set_type(m, use.user, type);
        else
            sm_set_arg(m, use.user, use.index, type);
        if (sm_declares_type(use.user))
            sm_list_push(&m->scratch, &changed, use.user);
    }
    sm_erase(m, old);
    for (uint32_t i = 0; i < changed.count; i++)
        if (!sm_is_removed(changed.items[i]))
            sm_merge_with_twins(m, changed.items[i]);
}
