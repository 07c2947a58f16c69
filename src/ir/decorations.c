#include "ir/decorations.h"

#include "ir/edit.h"

/* False unless the note is a decoration whose target is the operand at hand. */
static bool read_decoration(const sm_module *m, sm_use note, sm_decoration *out)
{
    uint32_t op = note.user->op;
    bool of_member = op == SpvOpMemberDecorate || op == SpvOpMemberDecorateString;
    bool of_id = op == SpvOpDecorate || op == SpvOpDecorateId || op == SpvOpDecorateString;
    if (note.index != 0 || (!of_member && !of_id))
        return false;
    out->member = of_member ? sm_arg(m, note.user, 1) : SM_NO_MEMBER;
    out->kind = sm_arg(m, note.user, of_member ? 2 : 1);
    out->value = sm_arg(m, note.user, of_member ? 3 : 2);
    return true;
}

static bool joins_group(sm_use note)
{
    return note.index > 0 &&
           (note.user->op == SpvOpGroupDecorate || note.user->op == SpvOpGroupMemberDecorate);
}

bool sm_next_decoration(const sm_module *m, sm_decoration *cursor)
{
    for (;;) {
        while (cursor->next_in_group) {
            sm_use note = sm_use_at(m, cursor->next_in_group);
            cursor->next_in_group = note.next;
            if (read_decoration(m, note, cursor)) {
                cursor->member = cursor->group_member;
                return true;
            }
        }
        if (!cursor->next_note)
            return false;
        sm_use note = sm_use_at(m, cursor->next_note);
        cursor->next_note = note.next;
        if (read_decoration(m, note, cursor))
            return true;
        if (joins_group(note)) {
            cursor->next_in_group = sm_id_entry(m, sm_arg(m, note.user, 0)).first_note;
            cursor->group_member = note.user->op == SpvOpGroupDecorate
                                       ? SM_NO_MEMBER
                                       : sm_arg(m, note.user, note.index + 1);
        }
    }
}

bool sm_is_decorated(const sm_module *m, sm_id id)
{
    sm_decoration first = sm_decorations_of(m, id);
    return first.next_note && sm_next_decoration(m, &first);
}

bool sm_find_decoration(const sm_module *m, sm_id id, SpvDecoration kind, uint32_t *value)
{
    sm_for_decorations(decoration, m, id) {
        if (decoration.kind != kind || decoration.member != SM_NO_MEMBER)
            continue;
        if (value)
            *value = decoration.value;
        return true;
    }
    return false;
}

bool sm_needs_its_decorations(const sm_module *m, sm_id id)
{
    sm_for_decorations(decoration, m, id)
        if (decoration.kind != SpvDecorationRelaxedPrecision)
            return true;
    return false;
}

sm_id sm_holder_of_built_in(const sm_module *m, SpvBuiltIn built_in)
{
    sm_for_children(note, m, sm_at(m, SM_ANNOTATIONS)) {
        uint32_t at = note->op == SpvOpMemberDecorate ? 2 : 1;
        if ((note->op == SpvOpDecorate || note->op == SpvOpMemberDecorate) &&
            sm_arg(m, note, at) == SpvDecorationBuiltIn && sm_arg(m, note, at + 1) == built_in)
            return sm_arg(m, note, 0);
    }
    return 0;
}

void sm_decorate(sm_module *m, sm_id id, SpvDecoration kind)
{
    sm_insert(m, sm_end_of_section(SM_ANNOTATIONS), SpvOpDecorate, 0, 0, SM_OPERANDS(id, kind));
}

/* The last target takes the place of the one that leaves. */
static void leave_group(sm_module *m, sm_use note)
{
    uint32_t width = note.user->op == SpvOpGroupDecorate ? 1 : 2;
    uint32_t remaining = note.user->arg_count - width;
    for (uint32_t i = 0; i < width; i++)
        sm_set_arg(m, note.user, note.index + i, sm_arg(m, note.user, remaining + i));
    if (remaining == 1)
        sm_remove(m, note.user);
    else
        sm_rewrite(m, note.user, note.user->op, (sm_operands){sm_args(m, note.user), remaining});
}

static bool remove_one_note(sm_module *m, sm_id id)
{
    sm_for_notes(note, m, id) {
        if (joins_group(note)) {
            leave_group(m, note);
            return true;
        }
        if (note.index == 0 &&
            (note.user->parent == SM_NAMES || note.user->parent == SM_ANNOTATIONS)) {
            sm_remove(m, note.user);
            return true;
        }
    }
    return false;
}

void sm_remove_names_and_decorations(sm_module *m, sm_id id)
{
    while (remove_one_note(m, id))
        continue;
}

static void apply_directly(sm_module *m, const sm_inst *decoration, sm_id target, uint32_t member)
{
    uint32_t *words = sm_arena_new(&m->scratch, uint32_t, decoration->arg_count + 1u), count = 0;
    uint32_t op = decoration->op;
    words[count++] = target;
    if (member != SM_NO_MEMBER) {
        words[count++] = member;
        op = op == SpvOpDecorateString ? SpvOpMemberDecorateString : SpvOpMemberDecorate;
    }
    for (uint32_t i = 1; i < decoration->arg_count; i++)
        words[count++] = sm_arg(m, decoration, i);
    sm_insert(m, sm_end_of_section(SM_ANNOTATIONS), op, 0, 0, (sm_operands){words, count});
}

static void expand_use_of_group(sm_module *m, const sm_inst *use)
{
    bool of_members = use->op == SpvOpGroupMemberDecorate;
    sm_decoration ignored;
    sm_for_notes(note, m, sm_arg(m, use, 0))
        for (uint32_t i = 1; i < use->arg_count && read_decoration(m, note, &ignored);
             i += 1u + of_members)
            apply_directly(m, note.user, sm_arg(m, use, i),
                           of_members ? sm_arg(m, use, i + 1) : SM_NO_MEMBER);
}

void sm_expand_decoration_groups(sm_module *m)
{
    sm_inst_list groups = {0};
    sm_for_children(inst, m, sm_at(m, SM_ANNOTATIONS))
        if (inst->op == SpvOpDecorationGroup)
            sm_list_push(&m->scratch, &groups, inst);
        else if (inst->op == SpvOpGroupDecorate || inst->op == SpvOpGroupMemberDecorate)
            expand_use_of_group(m, inst);
    for (uint32_t i = 0; i < groups.count; i++) {
        sm_remove_names_and_decorations(m, groups.items[i]->id);
        sm_remove(m, groups.items[i]);
    }
}

void sm_remove_decoration(sm_module *m, sm_id id, SpvDecoration kind)
{
    sm_decoration found;
    sm_for_notes(note, m, id)
        if (read_decoration(m, note, &found) && found.kind == kind)
            sm_remove(m, note.user);
}
