#include "morph/value/rules.h"

#include "analysis/values.h"
#include "facts/marks.h"

static bool may_lose_precision(sm_module *m, sm_id value)
{
    return sm_has_trait(m, sm_type_of(m, value), SM_TRAIT_RELAXED);
}

sm_trust sm_trust_in_copy(sm_state *s, sm_id source, sm_id copy)
{
    sm_module *m = &s->module;
    if (!sm_is_synonym_worthy(&s->facts, m, source))
        return SM_UNCLAIMED;
    return sm_trust_if(!sm_is_undef(m, source) && !may_lose_precision(m, source) &&
                       !may_lose_precision(m, copy));
}

void sm_note_copy(sm_state *s, sm_data source, sm_data copy)
{
    sm_trust trust = sm_trust_in_copy(s, source.root, copy.root);
    if (trust)
        sm_add_synonym(&s->facts, &s->module, source, copy, trust);
}

const char *sm_why_not_value_type(sm_module *m, sm_id type)
{
    return sm_has_trait(m, type, SM_TRAITS_NOT_PLAIN & ~SM_TRAIT_BLOCK)
               ? "values of that type cannot be moved about freely"
               : NULL;
}

bool sm_uses_may_disagree(sm_state *s, sm_id id)
{
    return sm_is_undef(&s->module, id) || sm_irrelevance(&s->facts, &s->module, id);
}

bool sm_use_ignores_signedness(sm_use use)
{
    uint32_t op = use.user->op;
    return op == SpvOpSNegate || op == SpvOpIAdd || op == SpvOpISub || op == SpvOpIMul ||
           op == SpvOpSDiv || op == SpvOpSRem || op == SpvOpSMod ||
           (op >= SpvOpIEqual && op <= SpvOpSLessThanEqual) ||
           (op >= SpvOpShiftRightLogical && op <= SpvOpNot) ||
           (op == SpvOpAccessChain && use.index > 0);
}

sm_operands sm_draw_path(sm_proposer *p, sm_id type)
{
    sm_module *m = p->module;
    uint32_t *path = sm_new_words(p, SM_MOST_DEPTH), depth = 0;
    for (; depth < SM_MOST_DEPTH && sm_element_count(m, type) &&
           (!depth || sm_type_summary(m, type).leaves > SM_MOST_LEAVES || sm_chance(p, 60));
         depth++) {
        path[depth] = sm_below(p, sm_element_count(m, type));
        type = sm_element_type(m, type, path[depth]);
    }
    return (sm_operands){path, depth};
}

void sm_feed_use(sm_module *m, sm_use use, const sm_inst *result)
{
    sm_set_arg(m, use.user, use.index, result->id);
    if (sm_is_marked(m, use.user, use.index))
        sm_mark_operands(m, result);
}
