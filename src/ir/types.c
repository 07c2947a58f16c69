#include "ir/types.h"

#include "ir/constants.h"
#include "ir/declarations.h"
#include "ir/decorations.h"

bool sm_is_block_type(const sm_module *m, sm_id type)
{
    return sm_has_decoration(m, type, SpvDecorationBlock) ||
           sm_has_decoration(m, type, SpvDecorationBufferBlock);
}

bool sm_is_scalar_type(const sm_module *m, sm_id type)
{
    uint32_t op = sm_op_of(m, type);
    return op == SpvOpTypeBool || op == SpvOpTypeInt || op == SpvOpTypeFloat;
}

uint32_t sm_lane_count(const sm_module *m, sm_id type)
{
    const sm_inst *vector = sm_def_as(m, type, SpvOpTypeVector);
    return vector ? sm_arg(m, vector, 1) : sm_is_scalar_type(m, type);
}

sm_id sm_component_type(const sm_module *m, sm_id type)
{
    const sm_inst *vector = sm_def_as(m, type, SpvOpTypeVector);
    if (vector)
        return sm_arg(m, vector, 0);
    return sm_is_scalar_type(m, type) ? type : 0;
}

uint32_t sm_component_op(const sm_module *m, sm_id type)
{
    return sm_op_of(m, sm_component_type(m, type));
}

uint32_t sm_bit_width(const sm_module *m, sm_id type)
{
    const sm_inst *component = sm_def(m, sm_component_type(m, type));
    return component ? sm_arg(m, component, 0) : 0;
}

bool sm_is_signed_type(const sm_module *m, sm_id type)
{
    const sm_inst *component = sm_def_as(m, sm_component_type(m, type), SpvOpTypeInt);
    return component && sm_arg(m, component, 1);
}

bool sm_types_equal_up_to_sign(const sm_module *m, sm_id a, sm_id b)
{
    return a == b ||
           (sm_component_op(m, a) == SpvOpTypeInt && sm_component_op(m, b) == SpvOpTypeInt &&
            sm_bit_width(m, a) == sm_bit_width(m, b) && sm_lane_count(m, a) == sm_lane_count(m, b));
}

static bool has_all_decorations_of(const sm_module *m, sm_id type, sm_id other)
{
    sm_for_decorations(wanted, m, other) {
        bool found = false;
        sm_for_decorations(own, m, type)
            found |=
                own.kind == wanted.kind && own.value == wanted.value && own.member == wanted.member;
        if (!found)
            return false;
    }
    return true;
}

/* Compares all but the types within, which go on the work list in pairs. */
static bool alike_on_top(sm_module *m, const sm_inst *a, const sm_inst *b, sm_id_list *pending)
{
    if (!a || !b || a->op != b->op || a->arg_count != b->arg_count ||
        !has_all_decorations_of(m, a->id, b->id) || !has_all_decorations_of(m, b->id, a->id))
        return false;
    for (uint32_t i = 0; i < a->arg_count; i++) {
        uint32_t left = sm_arg(m, a, i), right = sm_arg(m, b, i);
        if (left == right)
            continue;
        if (a->op == SpvOpTypeArray && i == 1) {
            if (!sm_element_count(m, a->id) ||
                sm_element_count(m, a->id) != sm_element_count(m, b->id))
                return false;
        } else if (sm_arg_is_id(m, a, i)) {
            sm_list_push(&m->scratch, pending, left);
            sm_list_push(&m->scratch, pending, right);
        } else {
            return false;
        }
    }
    return true;
}

bool sm_types_alike(sm_module *m, sm_id a, sm_id b)
{
    /* Types can be cyclic through pointers, or exponentially large. */
    enum {
        MOST_PAIRS = 1024
    };
    if (a == b)
        return true;
    sm_id_list pending = {0};
    for (uint32_t done = 0; alike_on_top(m, sm_def(m, a), sm_def(m, b), &pending); done += 2) {
        if (done == pending.count || done == 2 * MOST_PAIRS)
            return done == pending.count;
        a = pending.items[done];
        b = pending.items[done + 1];
    }
    return false;
}

bool sm_is_composite_type(const sm_module *m, sm_id type)
{
    uint32_t op = sm_op_of(m, type);
    return op == SpvOpTypeVector || op == SpvOpTypeMatrix || op == SpvOpTypeStruct ||
           op == SpvOpTypeArray;
}

uint32_t sm_element_count(const sm_module *m, sm_id type)
{
    const sm_inst *definition = sm_def(m, type);
    uint32_t length = 0;
    switch (definition ? definition->op : SpvOpNop) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return sm_arg(m, definition, 1);
    case SpvOpTypeStruct:
        return definition->arg_count;
    case SpvOpTypeArray:
        return sm_int_constant_value(m, sm_arg(m, definition, 1), &length) ? length : 0;
    default:
        return 0;
    }
}

sm_id sm_element_type(const sm_module *m, sm_id type, uint32_t index)
{
    const sm_inst *definition = sm_def(m, type);
    switch (definition ? definition->op : SpvOpNop) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return sm_arg(m, definition, 0);
    case SpvOpTypeStruct:
        return sm_arg(m, definition, index);
    default:
        return 0;
    }
}

sm_id sm_walk_type(const sm_module *m, sm_id type, const uint32_t *indices, size_t count)
{
    for (size_t i = 0; i < count && type; i++)
        type = indices[i] < sm_element_count(m, type) ? sm_element_type(m, type, indices[i]) : 0;
    return type;
}

sm_id sm_pointee_type(const sm_module *m, sm_id pointer_type)
{
    const sm_inst *definition = sm_def_as(m, pointer_type, SpvOpTypePointer);
    return definition ? sm_arg(m, definition, 1) : 0;
}

uint32_t sm_storage_class(const sm_module *m, sm_id pointer_type)
{
    const sm_inst *definition = sm_def_as(m, pointer_type, SpvOpTypePointer);
    return definition ? sm_arg(m, definition, 0) : SpvStorageClassMax;
}

static sm_id the_type(const sm_module *m, uint32_t op, sm_operands operands)
{
    return sm_last_undecorated(m, (sm_declaration){op, 0, operands});
}

sm_id sm_void_type(const sm_module *m)
{
    return the_type(m, SpvOpTypeVoid, SM_NO_OPERANDS);
}

sm_id sm_bool_type(const sm_module *m)
{
    return the_type(m, SpvOpTypeBool, SM_NO_OPERANDS);
}

sm_id sm_int_type(const sm_module *m, uint32_t width, bool is_signed)
{
    return the_type(m, SpvOpTypeInt, SM_OPERANDS(width, is_signed));
}

sm_id sm_float_type(const sm_module *m, uint32_t width)
{
    return the_type(m, SpvOpTypeFloat, SM_OPERANDS(width));
}

sm_id sm_vector_type(const sm_module *m, sm_id component, uint32_t lanes)
{
    return the_type(m, SpvOpTypeVector, SM_OPERANDS(component, lanes));
}

sm_id sm_first_pointer_type(const sm_module *m, uint32_t storage_class, sm_id pointee)
{
    return sm_first_declared(
        m, (sm_declaration){SpvOpTypePointer, 0, SM_OPERANDS(storage_class, pointee)});
}

sm_id sm_last_pointer_type(const sm_module *m, uint32_t storage_class, sm_id pointee)
{
    return the_type(m, SpvOpTypePointer, SM_OPERANDS(storage_class, pointee));
}

sm_id sm_procedure_type(const sm_module *m)
{
    sm_id void_type = sm_void_type(m);
    return sm_first_declared(m, (sm_declaration){SpvOpTypeFunction, 0, SM_OPERANDS(void_type)});
}
