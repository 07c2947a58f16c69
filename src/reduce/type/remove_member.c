/* Removes a member of a struct that nothing selects. The way is the member's position. */
#include "ir/walk.h"
#include "reduce/type/retype.h"

static bool names_member(uint32_t op)
{
    return op == SpvOpMemberName || op == SpvOpMemberDecorate || op == SpvOpMemberDecorateString;
}

static bool measures_array(const sm_module *m, const sm_inst *inst, sm_id type)
{
    (void)m, (void)type;
    return inst->op == SpvOpArrayLength;
}

static sm_inst_list length_queries(sm_module *m, sm_id type)
{
    sm_inst_list queries = {0};
    sm_for_all(inst, m)
        if (inst->op == SpvOpArrayLength && sm_pointee_of(m, sm_arg(m, inst, 0)) == type)
            sm_list_push(&m->scratch, &queries, inst);
    return queries;
}

static bool fits(sm_subject *s, sm_inst *type, uint32_t member)
{
    sm_module *m = &s->module;
    sm_selections selections;
    if (type->op != SpvOpTypeStruct || type->arg_count < 2 || member >= type->arg_count ||
        !sm_find_selections(m, type->id, &selections) ||
        !sm_is_only_carried(m, type->id, measures_array) ||
        sm_settings_of(m, type->id) & SM_IN_UNKNOWN)
        return false;
    for (uint32_t i = 0; i < selections.count; i++)
        if (selections.items[i].index == member || selections.items[i].index == SM_ANY_INDEX)
            return false;
    sm_for_notes(note, m, type->id)
        if (note.user->op == SpvOpGroupMemberDecorate)
            return false;
    return member + 1 < type->arg_count || !length_queries(m, type->id).count;
}

static void apply(sm_subject *s, sm_inst *type, uint32_t member)
{
    sm_module *m = &s->module;
    sm_selections selections;
    sm_find_selections(m, type->id, &selections);
    for (uint32_t i = 0; i < selections.count; i++)
        if (selections.items[i].index > member)
            sm_select_instead(m, selections.items[i], selections.items[i].index - 1);
    sm_inst_list users = length_queries(m, type->id);
    sm_for_notes(note, m, type->id)
        if (names_member(note.user->op))
            sm_list_push(&m->scratch, &users, note.user);
    for (uint32_t i = 0; i < users.count; i++) {
        uint32_t named = sm_arg(m, users.items[i], 1);
        if (named == member)
            sm_remove(m, users.items[i]);
        else if (named > member)
            sm_set_arg(m, users.items[i], 1, named - 1);
    }
    sm_inst_list builders = sm_builders_of(m, type->id);
    for (uint32_t i = 0; i < builders.count; i++)
        sm_remove_operands(m, builders.items[i], member, 1);
    sm_remove_operands(m, type, member, 1);
}

static uint32_t count_ways(const sm_inst *inst)
{
    return inst->op == SpvOpTypeStruct ? inst->arg_count : 1;
}

SM_DEFINE_REDUCTION(remove_member, count_ways);
