#include "facts/reliance.h"
#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/memory/variable.h"
#include "morph/value/rules.h"

typedef Sm__ReplaceCopyObjectWithStoreLoad entry;

static sm_variable_plan variable_of(const sm_module *m, const entry *t)
{
    return (sm_variable_plan){t->fresh_variable_id, sm_type_of(m, t->copy_object_result_id),
                              t->variable_initializer_id, t->variable_storage_class};
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *copy = sm_def_as(m, t->copy_object_result_id, SpvOpCopyObject);
    SM_NEED(copy && sm_block_of(m, copy) && !sm_is_pointer(m, copy->id),
            "there is no such copy, or it is of a pointer");
    SM_INAPPLICABLE_FOR(sm_why_not_add_variable(m, variable_of(m, t)));
    SM_NEED(sm_is_any_constant(m, t->variable_initializer_id), "the initializer is not a constant");

    SM_UNSOUND_IF(sm_needs_its_decorations(m, copy->id), "the copy would lose its decorations");
    SM_UNSOUND_FOR(sm_why_not_keep_in(s, variable_of(m, t), sm_function_of(m, copy)));
    return SM_ALL_FINE;
}

/* The copy's synonyms may date from when it had another source. The present one may be a phi that
 * stands for that only in some trips of a loop, and so must not inherit them. */
static bool has_outlived_source(const sm_state *s, const sm_inst *copy)
{
    sm_id source = sm_arg(&s->module, copy, 0);
    return sm_has_synonyms_within(&s->facts.synonyms, copy->id) &&
           !sm_synonymy(&s->facts, sm_whole(source), sm_whole(copy->id));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_id id = t->copy_object_result_id;
    sm_inst *copy = sm_def(m, id);
    sm_id source = sm_arg(m, copy, 0);
    bool is_doubtful = has_outlived_source(s, copy);
    sm_variable_plan variable = variable_of(m, t);
    sm_add_variable(m, variable, sm_function_of(m, copy));
    const sm_inst *store =
        sm_insert(m, sm_before(copy), SpvOpStore, 0, 0, SM_OPERANDS(variable.id, source));
    if (sm_is_marked(m, copy, 0))
        sm_mark_operands(m, store);
    sm_remove_names_and_decorations(m, id);
    sm_remove(m, copy);
    sm_insert(m, sm_after(store), SpvOpLoad, variable.pointee, id, SM_OPERANDS(variable.id));

    if (!is_doubtful && sm_is_synonym_worthy(&s->facts, m, source))
        sm_note_copy(s, sm_whole(source), sm_whole(id));
    else if (sm_type_of(m, source) == variable.pointee)
        sm_add_synonym(&s->facts, m, sm_whole(source), sm_whole(id), SM_UNTRUSTED);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *copy = SM_PICK_OP(p, SpvOpCopyObject);
    if (!copy || sm_needs_its_decorations(m, copy->id) || has_outlived_source(p->state, copy))
        return;
    sm_variable_plan variable = sm_plan_variable(p, copy->type, sm_function_of(m, copy));
    if (variable.id)
        SM_TRY(p, replace_copy_object_with_store_load, .copy_object_result_id = copy->id,
               .fresh_variable_id = variable.id, .variable_storage_class = variable.storage_class,
               .variable_initializer_id = variable.initializer);
}

SM_DEFINE_KIND(replace_copy_object_with_store_load,
               .summary = "Turns an OpCopyObject into a store to a new variable and a load",
               .fresh = {SM_FRESH(fresh_variable_id)},
               .next = {SM_KIND_replace_load_store_with_copy_memory});
