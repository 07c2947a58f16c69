#include "morph/step.h"

#include "base/map.h"

enum {
    LONGEST_RANGE = 1 << 14
};

/* NULL if it is missing or past the limits. */
static const Sm__IdRange *range_of(const ProtobufCMessage *message, const sm_fresh_field *field)
{
    const Sm__IdRange *range =
        *(Sm__IdRange *const *)(const void *)((const char *)message + field->offset);
    return range && range->first && range->count && range->count <= LONGEST_RANGE &&
                   range->first <= SM_MAX_BOUND - range->count
               ? range
               : NULL;
}

static void list_fresh_ids(sm_arena *arena, const ProtobufCMessage *message,
                           const sm_fresh_field *field, sm_id_list *ids)
{
    const void *member = (const char *)message + field->offset;
    if (field->shape == SM_ONE_ID) {
        sm_list_push(arena, ids, *(const sm_id *)member);
        return;
    }
    if (field->shape == SM_ID_RANGE) {
        const Sm__IdRange *range = range_of(message, field);
        for (uint32_t i = 0; range && i < range->count; i++)
            sm_list_push(arena, ids, range->first + i);
        return;
    }
    size_t count = *(const size_t *)(const void *)((const char *)message + field->count_offset);
    for (size_t i = 0; i < count; i++) {
        if (field->shape == SM_ID_LIST) {
            sm_list_push(arena, ids, (*(const sm_id *const *)member)[i]);
            continue;
        }
        const Sm__Pair *pair = (*(Sm__Pair *const *const *)member)[i];
        if (field->shape == SM_PAIRS)
            sm_list_push(arena, ids, pair->first);
        sm_list_push(arena, ids, pair->second);
    }
}

static sm_id_list fresh_ids_of(sm_arena *arena, const sm_kind *kind,
                               const ProtobufCMessage *message, bool all)
{
    sm_id_list ids = {0};
    for (const sm_fresh_field *field = kind->does->fresh; field->shape; field++)
        if (all || !field->on_demand)
            list_fresh_ids(arena, message, field, &ids);
    if (all && kind->does->list_inner_fresh_ids)
        kind->does->list_inner_fresh_ids(arena, message, &ids);
    return ids;
}

static bool is_ascending(sm_id_list ids)
{
    for (uint32_t i = 1; i < ids.count; i++)
        if (ids.items[i - 1] >= ids.items[i])
            return false;
    return true;
}

sm_verdict sm_check_fresh_ids(sm_state *s, sm_id_list ids)
{
    bool may_repeat = !is_ascending(ids);
    sm_verdict verdict = {SM_FINE, NULL};
    sm_map seen = {.arena = &s->module.scratch};
    for (uint32_t i = 0; i < ids.count; i++) {
        sm_id id = ids.items[i];
        if (id == 0 || id >= SM_MAX_BOUND)
            return (sm_verdict){SM_INAPPLICABLE, "a fresh id is 0 or past SPIR-V's limit"};
        if (sm_def(&s->module, id) || (may_repeat && !sm_map_add(&seen, id)))
            return (sm_verdict){SM_INAPPLICABLE, "an id is not fresh"};
        if (id < s->module.bound &&
            (sm_has_facts_about(&s->facts, id) || sm_is_mentioned(&s->module, id)))
            verdict = (sm_verdict){SM_UNSOUND, "a reused id would inherit what was said of it"};
    }
    return verdict;
}

sm_verdict sm_check_entry(sm_state *s, sm_entry entry)
{
    const sm_kind *kind = sm_kind_numbered(entry.kind);
    if (!kind)
        return (sm_verdict){SM_INAPPLICABLE, "this build cannot apply that kind"};
    if (kind->does->fresh->shape == SM_ID_RANGE) {
        const Sm__IdRange *range = range_of(entry.message, kind->does->fresh);
        if (!range)
            return (sm_verdict){SM_INAPPLICABLE, "its range of ids is missing, or past the limits"};
        if (range->first >= s->module.bound)
            return kind->does->check(s, entry.message);
    }
    sm_verdict of_ids =
        sm_check_fresh_ids(s, fresh_ids_of(&s->module.scratch, kind, entry.message, false));
    if (of_ids.answer == SM_INAPPLICABLE)
        return of_ids;
    sm_verdict own = kind->does->check(s, entry.message);
    return own.answer == SM_FINE ? of_ids : own;
}

void sm_apply_entry(sm_state *s, sm_entry entry, sm_answer answer)
{
    s->facts.distrust_new_facts = answer != SM_FINE;
    sm_kind_numbered(entry.kind)->does->apply(s, entry.message);
    s->facts.distrust_new_facts = false;
}

sm_id_list sm_fresh_ids_of(sm_arena *arena, sm_entry entry)
{
    const sm_kind *kind = sm_kind_numbered(entry.kind);
    return kind ? fresh_ids_of(arena, kind, entry.message, true) : (sm_id_list){0};
}

sm_id sm_highest_fresh_id(sm_arena *scratch, sm_entry entry)
{
    sm_id_list ids = sm_fresh_ids_of(scratch, entry);
    sm_id highest = 0;
    for (uint32_t i = 0; i < ids.count; i++)
        highest = SM_MAX(highest, ids.items[i]);
    return highest;
}

bool sm_can_borrow_ids(const sm_state *s, uint32_t count)
{
    return !count || (s->next_overflow_id && (uint64_t)s->next_overflow_id + count <= SM_MAX_BOUND);
}

bool sm_inspect(sm_inspector inspector, sm_state *s, uint32_t kind, sm_answer answer,
                uint32_t position, sm_error *error)
{
    return !inspector.after_step || inspector.after_step(inspector.context, s, answer, error) ||
           sm_fail_within(error, "after entry %u (%s)", position, sm_kind_name(kind));
}
