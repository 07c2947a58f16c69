/* Replaces a pointer with a variable of the shader's own: one that is there, or else a new one.
 * That shortens access chains, merges variables and changes storage classes. */
#include "analysis/calls.h"
#include "reduce/define.h"

enum {
    EXISTING,
    NEW,
    MOST_DEPTH = 8,
};

static bool is_plain_access(const sm_module *m, const sm_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return inst->arg_count == 1;
    return (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory) && inst->arg_count == 2 &&
           !sm_has_rounding_mode(m, sm_arg(m, inst, 1));
}

/* Whether it is only read and written, and `*function` is the only one to do so, or else NULL. */
static bool is_only_accessed(const sm_module *m, sm_id pointer, const sm_inst **function,
                             uint32_t depth)
{
    sm_for_uses(use, m, pointer) {
        if (sm_is_access_chain(use.user->op)
                ? depth == MOST_DEPTH || !is_only_accessed(m, use.user->id, function, depth + 1)
                : !is_plain_access(m, use.user))
            return false;
        if (sm_function_of(m, use.user) != *function)
            *function = NULL;
    }
    return true;
}

static bool is_own_variable(const sm_module *m, const sm_inst *inst)
{
    return inst->op == SpvOpVariable && (sm_arg(m, inst, 0) == SpvStorageClassFunction ||
                                         sm_arg(m, inst, 0) == SpvStorageClassPrivate);
}

static const sm_inst *variable_among(const sm_module *m, const sm_inst *parent,
                                     const sm_inst *pointer)
{
    sm_for_children(inst, m, parent)
        if (inst != pointer && is_own_variable(m, inst) &&
            sm_pointee_type(m, inst->type) == sm_pointee_type(m, pointer->type))
            return inst;
    return NULL;
}

static const sm_inst *existing_variable(const sm_module *m, const sm_inst *pointer,
                                        const sm_inst *function)
{
    const sm_inst *local =
        function ? variable_among(m, sm_entry_block(m, function), pointer) : NULL;
    return local ? local : variable_among(m, sm_at(m, SM_GLOBALS), pointer);
}

static bool can_be_moved(sm_module *m, const sm_inst *pointer, const sm_inst **function)
{
    const sm_inst *user = sm_use_at(m, sm_id_entry(m, pointer->id).first_use).user;
    *function = user ? sm_function_of(m, user) : NULL;
    return (pointer->op == SpvOpVariable || sm_is_access_chain(pointer->op)) && user &&
           !sm_has_trait(m, sm_pointee_type(m, pointer->type),
                         SM_TRAITS_NOT_PLAIN | SM_TRAIT_LAYOUT) &&
           is_only_accessed(m, pointer->id, function, 0);
}

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    sm_module *m = &s->module;
    const sm_inst *function;
    if (!can_be_moved(m, inst, &function))
        return false;
    if (way == EXISTING)
        return existing_variable(m, inst, function);
    return function ? !(inst->op == SpvOpVariable && sm_block_of(m, inst))
                    : !is_own_variable(m, inst) && sm_has_room_for_global(m);
}

static sm_id pointer_type_in(sm_module *m, uint32_t storage, sm_id like)
{
    return sm_find_or_declare(
        m, (sm_declaration){SpvOpTypePointer, 0, SM_OPERANDS(storage, sm_pointee_type(m, like))});
}

/* Recursion is at most MOST_DEPTH deep. */
static void move_chains(sm_module *m, sm_id pointer, uint32_t storage)
{
    sm_inst_list chains = {0};
    sm_for_uses(use, m, pointer)
        if (sm_is_access_chain(use.user->op))
            sm_list_push(&m->scratch, &chains, use.user);
    for (uint32_t i = 0; i < chains.count; i++) {
        sm_set_type(m, chains.items[i], pointer_type_in(m, storage, chains.items[i]->type));
        move_chains(m, chains.items[i]->id, storage);
    }
}

static void apply(sm_subject *s, sm_inst *pointer, uint32_t way)
{
    sm_module *m = &s->module;
    const sm_inst *function;
    can_be_moved(m, pointer, &function);
    uint32_t storage = function ? SpvStorageClassFunction : SpvStorageClassPrivate;
    const sm_inst *variable =
        way == EXISTING
            ? existing_variable(m, pointer, function)
            : sm_def(m, sm_new_variable(s, pointer_type_in(m, storage, pointer->type), function));
    if (variable->parent == SM_GLOBALS)
        sm_list_in_interfaces(m, variable, NULL);
    move_chains(m, pointer->id, sm_arg(m, variable, 0));
    sm_substitute(m, pointer->id, variable->id);
    sm_erase(m, pointer);
}

SM_DEFINE_REDUCTION(pointer_to_variable, sm_two_ways);
