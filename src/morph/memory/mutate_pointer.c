#include "analysis/pointers.h"
#include "morph/declare/rules.h"
#include "morph/define.h"
#include "morph/memory/access.h"
#include "morph/memory/variable.h"

typedef Sm__MutatePointer entry;

static sm_id pointee_of(const sm_module *m, sm_id pointer)
{
    return sm_pointee_of(m, pointer);
}

/* The reasons against a read that runs, a race or a wild pointer, cover the writes too. */
static const char *why_not_mutate(sm_state *s, sm_id pointer, const sm_inst *point)
{
    sm_module *m = &s->module;
    const char *reason = sm_why_not_read_at(s, pointer, point);
    if (reason || (reason = sm_why_not_write(m, pointer, sm_function_of(m, point))))
        return reason;
    return sm_deadness_at(&s->facts, m, point) != SM_TRUSTED &&
                   sm_may_be_aliased(m, sm_pointer_root(m, pointer))
               ? "the memory may also be read under another name"
               : NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->insert_before);
    sm_id pointee = pointee_of(m, t->pointer_id);
    SM_INAPPLICABLE_FOR(sm_why_not_pointer_at(m, t->pointer_id, point));
    SM_NEED(sm_is_own_storage(sm_storage_class(m, sm_type_of(m, t->pointer_id))),
            "the class is not Function, Private or Workgroup");
    SM_NEED(sm_has_shape(m, pointee, SM_DATA_SHAPE) && sm_find_zero(&s->facts, m, pointee, true),
            "the pointee has no irrelevant zero");

    SM_UNSOUND_FOR(why_not_mutate(s, t->pointer_id, point));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_place place = sm_before(sm_resolve(m, t->insert_before));
    sm_id pointee = pointee_of(m, t->pointer_id), zero = sm_find_zero(&s->facts, m, pointee, true);
    sm_insert(m, place, SpvOpLoad, pointee, t->fresh_id, SM_OPERANDS(t->pointer_id));
    sm_insert(m, place, SpvOpStore, 0, 0, SM_OPERANDS(t->pointer_id, zero));
    sm_insert(m, place, SpvOpStore, 0, 0, SM_OPERANDS(t->pointer_id, t->fresh_id));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *pointer = sm_pick(p, SM_SITE_POINTER);
    if (!pointer || !sm_is_own_storage(sm_storage_class(m, pointer->type)) ||
        !sm_is_small_type(m, pointee_of(m, pointer->id)))
        return;
    const sm_inst *point = sm_pick_point_for(p, pointer);
    if (!point || why_not_mutate(p->state, pointer->id, point))
        return;
    sm_supply_zero(p, pointee_of(m, pointer->id), SM_IRRELEVANT_CONSTANT);
    SM_TRY(p, mutate_pointer, .pointer_id = pointer->id, .fresh_id = sm_fresh(p),
           .insert_before = sm_describe(m, point));
}

SM_DEFINE_KIND(mutate_pointer, .summary = "Saves, overwrites and restores what a pointer points to",
               .fresh = {SM_FRESH(fresh_id)}, .next = {SM_KIND_replace_irrelevant_id});
