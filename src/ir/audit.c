#include "ir/audit.h"

#include <string.h>

#include "ir/declarations.h"
#include "ir/operands.h"
#include "ir/types.h"

static bool children_are_linked(const sm_module *m, const sm_inst *parent)
{
    const sm_inst *previous = NULL;
    sm_for_children(child, m, parent) {
        if (child->parent != parent->self || sm_prev(m, child) != previous ||
            (previous && previous->order >= child->order))
            return false;
        previous = child;
    }
    return sm_maybe_at(m, parent->last) == previous;
}

static bool is_in_index(const sm_module *m, const sm_inst *inst)
{
    sm_declaration content = {inst->op, inst->type, {sm_args(m, inst), inst->arg_count}};
    sm_for_declarations(found, m, &content)
        if (found == inst)
            return true;
    return false;
}

static bool roles_are_right(sm_module *m, const sm_inst *inst)
{
    sm_slot *expected = sm_arena_new(&m->scratch, sm_slot, inst->arg_count);
    if (sm_classify_operands(m, inst->op, sm_args(m, inst), inst->arg_count, expected) !=
        SM_OPERANDS_FIT)
        return false;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (expected[i].role != sm_arg_role(m, inst, i))
            return false;
    return true;
}

static const char *instruction_fault(sm_module *m, const sm_inst *inst)
{
    if (!children_are_linked(m, inst))
        return "its children are not linked in order";
    if (inst->op == SpvOpLabel && !sm_is_terminator(sm_terminator(m, inst)->op))
        return "its block has no terminator";
    if (inst->id && (sm_def(m, inst->id) != inst || inst->id >= m->bound))
        return "it is not on record as its id's definition";
    if (sm_is_indexed(inst) && !is_in_index(m, inst))
        return "it is missing from the index of declarations";
    return roles_are_right(m, inst) ? NULL : "its operands have the wrong roles";
}

/* How many slots the list has, or -1 if one of them does not belong there. */
static int64_t count_list(const sm_module *m, sm_id id, uint32_t first, bool notes)
{
    int64_t count = 0;
    for (uint32_t at = first, previous = 0; at; previous = at, at = m->slots.items[at].next) {
        const sm_inst *user = sm_at(m, m->slots.items[at].user);
        if (m->words.items[at] != id || m->slots.items[at].prev != previous ||
            sm_is_removed(user) || sm_is_note(user->op) != notes || at + 1 < user->args ||
            at >= user->args + user->arg_count)
            return -1;
        count++;
    }
    return count;
}

static bool audit_ids(const sm_module *m, int64_t mentions, sm_error *error)
{
    for (sm_id id = 1; id < m->ids.count; id++) {
        int64_t uses = count_list(m, id, m->ids.items[id].first_use, false);
        int64_t notes = count_list(m, id, m->ids.items[id].first_note, true);
        const sm_inst *definition = sm_def(m, id);
        if (uses < 0 || notes < 0 ||
            (definition && (sm_is_removed(definition) || definition->id != id)))
            return sm_fail_input(error, "id %u has a stale use or definition", id);
        mentions -= uses + notes;
    }
    return mentions == 0 || sm_fail_input(error, "some operands are missing from the use lists");
}

static bool audit_type_summaries(sm_module *m, sm_error *error)
{
    if (!m->types_known || !m->types.count)
        return true;
    size_t size = m->types.count * sizeof(sm_type_info);
    void *kept = memcpy(sm_arena_allocate(&m->scratch, size), m->types.items, size);
    m->types_known = false;
    sm_type_summary(m, 0);
    return memcmp(kept, m->types.items, size) == 0 ||
           sm_fail_input(error, "a type's summary is stale");
}

bool sm_audit_module(sm_module *m, sm_error *error)
{
    int64_t mentions = 0;
    for (sm_handle handle = 1; handle < m->inst_count; handle++) {
        const sm_inst *inst = sm_at(m, handle);
        if (handle <= SM_MARKERS && !children_are_linked(m, inst))
            return sm_fail_input(error, "section %u is not linked in order", handle);
        if (sm_is_removed(inst))
            continue;
        const char *fault = instruction_fault(m, inst);
        if (fault)
            return sm_fail_input(error, "%s %%%u: %s", sm_opcode(inst->op)->name, inst->id, fault);
        mentions += inst->type != 0;
        for (uint32_t i = 0; i < inst->arg_count; i++)
            mentions += sm_arg_is_id(m, inst, i);
    }
    return audit_ids(m, mentions, error) && audit_type_summaries(m, error);
}
