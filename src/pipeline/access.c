#include "pipeline/access.h"

#include <string.h>

#include "analysis/pointers.h"
#include "base/map.h"
#include "ir/decorations.h"
#include "ir/operands.h"
#include "ir/types.h"

enum {
    /* By number, since older headers lack them. */
    COOPERATIVE_MATRIX_LOAD = 4457,
    COOPERATIVE_MATRIX_STORE = 4458,
};

static bool reads_and_writes(uint32_t op)
{
    return (op >= SpvOpAtomicExchange && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
           op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
}

static uint32_t access_of(const sm_module *m, sm_use use)
{
    switch (use.user->op) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case SpvOpCooperativeMatrixLoadNV:
    case COOPERATIVE_MATRIX_LOAD:
        return SM_READ_ACCESS;
    case SpvOpAtomicStore:
    case SpvOpCooperativeMatrixStoreNV:
    case COOPERATIVE_MATRIX_STORE:
        return SM_WRITE_ACCESS;
    case SpvOpStore: /* a pointer that is stored may come to anything */
        return use.index ? SM_UNKNOWN_ACCESS : SM_WRITE_ACCESS;
    case SpvOpCopyMemory:
        return use.index ? SM_READ_ACCESS : SM_WRITE_ACCESS;
    case SpvOpArrayLength:
    case SpvOpFunctionCall:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        return 0;
    case SpvOpExtInst: /* Modf and Frexp write; the other sets only describe */
        return sm_ext_set_of(m, sm_arg(m, use.user, 0)) == SM_SET_GLSL ? SM_WRITE_ACCESS : 0;
    default:
        if (reads_and_writes(use.user->op))
            return SM_READ_ACCESS | SM_WRITE_ACCESS;
        return sm_is_pointer(m, use.user->id) ? 0 : SM_UNKNOWN_ACCESS;
    }
}

uint32_t sm_access_in_use(sm_module *m, sm_id variable)
{
    uint32_t access = 0;
    sm_inst_list pointers = sm_derived_pointers(m, variable);
    for (uint32_t i = 0; i < pointers.count; i++)
        sm_for_uses(use, m, pointers.items[i]->id)
            access |= access_of(m, use);
    return access;
}

static sm_id block_within(const sm_module *m, sm_id type)
{
    while (sm_op_of(m, type) == SpvOpTypeArray || sm_op_of(m, type) == SpvOpTypeRuntimeArray)
        type = sm_element_type(m, type, 0);
    return type;
}

static sm_id block_of(const sm_module *m, sm_id pointer)
{
    return block_within(m, sm_pointee_of(m, pointer));
}

/* Adds the variables that hold the type, until the list has `most`. */
static void list_holders(sm_module *m, sm_id type, uint32_t most, sm_inst_list *holders)
{
    sm_for_uses(use, m, type) {
        uint32_t op = use.user->op;
        if (holders->count == most)
            return;
        if (op == SpvOpVariable)
            sm_list_push(&m->scratch, holders, use.user);
        else if (op == SpvOpTypePointer || op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray)
            list_holders(m, use.user->id, most, holders);
    }
}

static bool is_shared(sm_module *m, sm_id block)
{
    sm_inst_list holders = {0};
    list_holders(m, block, 2, &holders);
    return holders.count > 1;
}

/* Of a pointer, an array or a block, down to the block, with names and decorations. */
static sm_id clone_type(sm_module *m, sm_id type, const sm_inst *before, sm_map *clones)
{
    const sm_inst *original = sm_def(m, type);
    if (sm_map_get(clones, type))
        return sm_map_get(clones, type);
    uint32_t inner = original->op == SpvOpTypePointer;
    uint32_t *words = sm_arena_new(&m->scratch, uint32_t, original->arg_count + 1u);
    memcpy(words, sm_args(m, original), original->arg_count * sizeof *words);
    if (original->op != SpvOpTypeStruct)
        words[inner] = clone_type(m, words[inner], before, clones);
    sm_id clone = sm_insert(m, sm_before(before), original->op, 0, m->bound,
                            (sm_operands){words, original->arg_count})
                      ->id;
    sm_for_notes(note, m, type)
        if (note.index == 0)
            sm_set_arg(m, sm_insert_copy(m, sm_after(note.user), note.user, 0), 0, clone);
    sm_map_put(clones, type, clone);
    return clone;
}

static bool is_used_whole(const sm_module *m, const sm_inst *pointer)
{
    sm_for_uses(use, m, pointer->id)
        if (!sm_is_access_chain(use.user->op) && use.user->op != SpvOpCopyObject &&
            use.user->op != SpvOpArrayLength && use.user->op != SpvOpExtInst)
            return true;
    return false;
}

static bool give_own_block(sm_transforming *t, sm_id variable)
{
    sm_module *m = t->m;
    sm_id block = block_of(m, variable);
    sm_map clones = {.arena = &m->scratch};
    sm_inst_list pointers = sm_derived_pointers(m, variable);
    for (uint32_t i = 0; i < pointers.count; i++) {
        sm_inst *pointer = pointers.items[i];
        if (block_of(m, pointer->id) != block)
            continue;
        if (is_used_whole(m, pointer))
            return sm_fail_input(t->error,
                                 "%%%u is used whole, and shares a block type of which only some "
                                 "members say otherwise",
                                 variable);
        if (!sm_need_ids(t, SM_MAX_DECLARATION_DEPTH))
            return false;
        sm_set_type(m, pointer, clone_type(m, pointer->type, pointers.items[0], &clones));
    }
    return true;
}

static uint32_t count_members_with(sm_module *m, sm_id block, SpvDecoration kind)
{
    sm_map members = {.arena = &m->scratch};
    sm_for_decorations(decoration, m, block)
        if (decoration.kind == kind && decoration.member != SM_NO_MEMBER)
            sm_map_add(&members, decoration.member + 1);
    return members.count;
}

/* So that the block of `variable` may lose the decoration, and the other buffers keep it. */
static bool part_from_others(sm_transforming *t, sm_id variable, SpvDecoration kind)
{
    sm_module *m = t->m;
    sm_id block = block_of(m, variable);
    if (count_members_with(m, block, kind) < sm_def(m, block)->arg_count)
        return give_own_block(t, variable);
    sm_inst_list holders = {0};
    list_holders(m, block, UINT32_MAX, &holders);
    for (uint32_t i = 0; i < holders.count; i++) {
        sm_id other = holders.items[i]->id;
        if (other != variable && sm_is_writable_buffer(m, other) &&
            !sm_has_decoration(m, other, kind))
            sm_decorate(m, other, kind);
    }
    return true;
}

static bool set_decoration(sm_transforming *t, sm_id variable, SpvDecoration kind, bool wanted)
{
    sm_module *m = t->m;
    bool has = sm_has_decoration(m, variable, kind);
    bool members_object = !wanted && count_members_with(m, block_of(m, variable), kind);
    t->changes += has != wanted || members_object;
    if (wanted && !has)
        sm_decorate(m, variable, kind);
    if (!wanted)
        sm_remove_decoration(m, variable, kind);
    if (!members_object)
        return true;
    if (is_shared(m, block_of(m, variable)) && !part_from_others(t, variable, kind))
        return false;
    sm_remove_decoration(m, block_of(m, variable), kind);
    return true;
}

bool sm_set_access(sm_transforming *t, sm_id variable, uint32_t access)
{
    bool restricts = access == SM_READ_ACCESS || access == SM_WRITE_ACCESS;
    uint32_t excess = restricts ? sm_access_in_use(t->m, variable) & ~access : 0;
    if (excess == SM_UNKNOWN_ACCESS)
        return sm_fail_input(t->error,
                             "the access mode cannot be checked: a pointer into %%%u is "
                             "returned, stored or used in an unknown way",
                             variable);
    if (excess)
        return sm_fail_input(t->error, "the code contradicts the access mode: it %s %%%u",
                             excess & SM_READ_ACCESS ? "reads" : "writes", variable);
    return set_decoration(t, variable, SpvDecorationNonWritable, access == SM_READ_ACCESS) &&
           set_decoration(t, variable, SpvDecorationNonReadable, access == SM_WRITE_ACCESS);
}

bool sm_mark_aliased(sm_transforming *t, sm_id variable)
{
    return set_decoration(t, variable, SpvDecorationRestrict, false) &&
           set_decoration(t, variable, SpvDecorationAliased, true);
}
