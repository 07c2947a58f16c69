#include "morph/value/rules.h"

#include "analysis/values.h"
#include "facts/marks.h"

static bool may_lose_precision(sm_module *m, sm_data data)
{
    return sm_has_trait(m, sm_type_of(m, data.root), SM_TRAIT_RELAXED);
}

void sm_note_copy(sm_state *s, sm_data source, sm_data copy)
{
    sm_module *m = &s->module;
    if (!sm_is_synonym_worthy(&s->facts, m, source.root))
        return;
    bool exact = !sm_is_undef(m, source.root) && !may_lose_precision(m, source) &&
                 !may_lose_precision(m, copy);
    sm_add_synonym(&s->facts, m, source, copy, sm_trust_if(exact));
}

const char *sm_why_not_value_type(sm_module *m, sm_id type)
{
    return sm_has_trait(m, type, SM_TRAITS_NOT_PLAIN & ~SM_TRAIT_BLOCK)
               ? "values of that type cannot be moved about freely"
               : NULL;
}

void sm_feed_use(sm_module *m, sm_use use, const sm_inst *result)
{
    sm_set_arg(m, use.user, use.index, result->id);
    if (sm_is_marked(m, use.user, use.index))
        sm_mark_operands(m, result);
}
