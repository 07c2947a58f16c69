/* The scalars of a stage's Input and Output variables, and their locations. */
#include "ir/decorations.h"
#include "ir/operands.h"
#include "ir/types.h"
#include "run/interface.h"

typedef struct {
    const sm_module *m;
    const sm_specializations *specializations;
    sm_ports *ports;
    uint32_t types_left;
    sm_port next; /* `component` is where each vector starts */
    uint32_t built_in_start;
    sm_error *error;
} walker;

static void read_decorations(walker *w, sm_id id, uint32_t member)
{
    sm_for_decorations(decoration, w->m, id) {
        if (decoration.member != member)
            continue;
        if (decoration.kind == SpvDecorationLocation) {
            w->next.location = decoration.value;
        } else if (decoration.kind == SpvDecorationComponent) {
            w->next.component = decoration.value % 4;
        } else if (decoration.kind == SpvDecorationFlat) {
            w->next.flat = true;
        } else if (decoration.kind == SpvDecorationBuiltIn) {
            w->next.built_in = decoration.value;
            w->built_in_start = w->next.position;
        }
    }
}

static bool add_vector(walker *w, sm_id type)
{
    sm_port port = w->next;
    port.scalar = sm_scalar_of(w->m, type);
    uint32_t lanes = sm_lane_count(w->m, type);
    if (!port.scalar.width)
        return sm_fail_input(w->error, "the variable %%%u has a type that we cannot pass",
                             port.variable);
    if (lanes > SM_MAX_PORTS - w->ports->count)
        return sm_fail_input(w->error, "the stage's variables exceed the limit of %d scalars",
                             SM_MAX_PORTS);
    for (uint32_t i = 0; i < lanes; i++, port.position++) {
        if (port.built_in != SpvBuiltInMax) {
            port.location = 0;
            port.component = port.position - w->built_in_start;
        } else if (port.component >= 4) {
            port.location++;
            port.component = 0;
        }
        sm_vector_push(w->ports, port);
        port.component += port.scalar.width == 64 ? 2 : 1;
    }
    w->next.position = port.position;
    w->next.location = port.location + 1;
    return true;
}

static bool add_type(walker *w, sm_id type)
{
    const sm_module *m = w->m;
    const sm_inst *definition = sm_def(m, type);
    uint32_t op = sm_op_of(m, type), count = sm_element_count(m, type);
    if (!w->types_left--)
        return sm_fail_input(w->error, "the variable %%%u has too many parts", w->next.variable);
    if (op != SpvOpTypeStruct && op != SpvOpTypeArray && op != SpvOpTypeMatrix)
        return add_vector(w, type);
    if (op == SpvOpTypeArray &&
        !sm_specialized_length(m, w->specializations, definition, &count, w->error))
        return false;
    sm_port outer = w->next;
    /* Such an array has an element for each vertex, all at one location. */
    bool per_vertex = type == sm_pointee_of(m, outer.variable) &&
                      sm_has_decoration(m, outer.variable, SpvDecorationPerVertexKHR);
    for (uint32_t i = 0; i < count; i++) {
        if (op == SpvOpTypeStruct)
            read_decorations(w, type, i);
        w->next.per_vertex |= per_vertex;
        if (per_vertex)
            w->next.location = outer.location;
        if (!add_type(w, sm_element_type(m, type, i)))
            return false;
        w->next.built_in = outer.built_in;
        w->next.component = outer.component;
        w->next.flat = outer.flat;
    }
    return true;
}

static bool is_listed(const sm_ports *ports, sm_id variable)
{
    for (uint32_t i = 0; i < ports->count; i++)
        if (ports->items[i].variable == variable)
            return true;
    return false;
}

bool sm_list_ports(sm_interface *interface, const sm_module *m,
                   const sm_specializations *specializations, sm_error *error)
{
    const sm_inst *entry = interface->entry_point;
    walker w = {m, specializations, .types_left = 16 * SM_MAX_PORTS, .error = error};
    for (uint32_t i = sm_word_of_operand(m, entry, 3); i < entry->arg_count; i++) {
        sm_id variable = sm_arg(m, entry, i), pointer = sm_type_of(m, variable);
        uint32_t storage = sm_storage_class(m, pointer), blend_source = 0;
        if (storage != SpvStorageClassInput && storage != SpvStorageClassOutput)
            continue;
        w.ports = storage == SpvStorageClassInput ? &interface->inputs : &interface->outputs;
        sm_find_decoration(m, variable, SpvDecorationIndex, &blend_source);
        if (blend_source || is_listed(w.ports, variable))
            continue;
        w.next = (sm_port){.variable = variable, .built_in = SpvBuiltInMax};
        read_decorations(&w, variable, SM_NO_MEMBER);
        if (!add_type(&w, sm_pointee_type(m, pointer)))
            return false;
    }
    return true;
}
