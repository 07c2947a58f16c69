#include "facts/facts.h"

#include "base/map.h"
#include "facts/reliance.h"
#include "ir/declarations.h"
#include "ir/decorations.h"

void sm_facts_copy(sm_facts *to, const sm_facts *from)
{
    sm_vector_copy(&to->claims, &from->claims);
    for (int claim = 0; claim < SM_CLAIM_COUNT; claim++)
        sm_vector_copy(&to->claimed[claim], &from->claimed[claim]);
    sm_vector_copy(&to->uniforms.known, &from->uniforms.known);
    sm_vector_copy(&to->uniforms.paths, &from->uniforms.paths);
    sm_vector_copy(&to->ranges.ids, &from->ranges.ids);
    sm_vector_copy(&to->ranges.places, &from->ranges.places);
    sm_vector_copy(&to->ranges.items, &from->ranges.items);
    sm_synonyms_copy(&to->synonyms, &from->synonyms);
    to->has_untrusted_synonyms = from->has_untrusted_synonyms;
    if (from->has_untrusted_synonyms)
        sm_synonyms_copy(&to->trusted_synonyms, &from->trusted_synonyms);
    to->distrust_new_facts = from->distrust_new_facts;
}

void sm_facts_free(sm_facts *facts)
{
    sm_vector_free(&facts->claims);
    for (int claim = 0; claim < SM_CLAIM_COUNT; claim++)
        sm_vector_free(&facts->claimed[claim]);
    sm_vector_free(&facts->uniforms.known);
    sm_vector_free(&facts->uniforms.paths);
    sm_vector_free(&facts->ranges.ids);
    sm_vector_free(&facts->ranges.places);
    sm_vector_free(&facts->ranges.items);
    sm_synonyms_free(&facts->synonyms);
    sm_synonyms_free(&facts->trusted_synonyms);
    *facts = (sm_facts){0};
}

sm_trust sm_irrelevance(const sm_facts *facts, const sm_module *m, sm_id id)
{
    sm_trust claimed = sm_claim_on(facts, SM_IRRELEVANT, id);
    const sm_inst *definition = sm_def(m, id);
    sm_trust dead =
        definition && definition->type ? sm_deadness_at(facts, m, definition) : SM_UNCLAIMED;
    return dead > claimed && !sm_is_pointer(m, id) ? dead : claimed;
}

bool sm_has_facts_about(const sm_facts *facts, sm_id id)
{
    for (int claim = 0; claim < SM_CLAIM_COUNT; claim++)
        if (sm_claim_on(facts, (sm_claim)claim, id))
            return true;
    return sm_range_of(&facts->ranges, id) || sm_has_synonyms_within(&facts->synonyms, id);
}

static bool claim_fits(const sm_facts *facts, const sm_module *m, sm_claim claim, sm_id id)
{
    if (claim == SM_DEAD || claim == SM_LIVESAFE)
        return sm_op_of(m, id) == (claim == SM_DEAD ? SpvOpLabel : SpvOpFunction);
    return sm_type_of(m, id) && sm_is_pointer(m, id) == (claim == SM_POINTEE_IRRELEVANT) &&
           !sm_class_of_id(&facts->synonyms, id);
}

bool sm_add_claim(sm_facts *facts, const sm_module *m, sm_claim claim, sm_id id, sm_trust trust)
{
    if (trust == SM_UNCLAIMED || !claim_fits(facts, m, claim, id))
        return false;
    sm_vector_cover(&facts->claims, id);
    uint8_t *stored = &facts->claims.items[id].trust[claim];
    if (*stored == SM_UNCLAIMED)
        sm_vector_push(&facts->claimed[claim], id);
    *stored = (uint8_t)SM_MAX(*stored, facts->distrust_new_facts ? SM_UNTRUSTED : trust);
    return true;
}

void sm_set_aside(sm_facts *facts, sm_id variable)
{
    if (sm_claim_on(facts, SM_POINTEE_IRRELEVANT, variable) != SM_TRUSTED)
        return;
    uint8_t *trust = facts->claims.items[variable].trust;
    trust[SM_POINTEE_IRRELEVANT] = SM_UNTRUSTED;
    trust[SM_SET_ASIDE] = (uint8_t)sm_trust_if(!facts->distrust_new_facts);
}

/* The second set of classes, if a fact of this trust belongs in it and it exists. */
static sm_synonyms *second_set(sm_facts *facts, sm_trust trust)
{
    if (trust == SM_TRUSTED && !facts->distrust_new_facts)
        return facts->has_untrusted_synonyms ? &facts->trusted_synonyms : NULL;
    if (!facts->has_untrusted_synonyms)
        sm_synonyms_copy(&facts->trusted_synonyms, &facts->synonyms);
    facts->has_untrusted_synonyms = true;
    return NULL;
}

bool sm_add_synonym(sm_facts *facts, sm_module *m, sm_data a, sm_data b, sm_trust trust)
{
    if (sm_irrelevance(facts, m, a.root) || sm_irrelevance(facts, m, b.root))
        return false;
    sm_synonyms *second = second_set(facts, trust);
    sm_synonyms_add(&facts->synonyms, m, a, b);
    if (second)
        sm_synonyms_add(second, m, a, b);
    return true;
}

bool sm_add_equation(sm_facts *facts, sm_module *m, sm_id result, uint32_t op, sm_operands operands,
                     sm_trust trust)
{
    for (uint32_t i = 0; i <= operands.count; i++)
        if (sm_irrelevance(facts, m, i < operands.count ? operands.words[i] : result))
            return false;
    sm_synonyms *second = second_set(facts, trust);
    sm_synonyms_add_equation(&facts->synonyms, m, result, op, operands);
    if (second)
        sm_synonyms_add_equation(second, m, result, op, operands);
    return true;
}

void sm_close_synonyms(sm_facts *facts, sm_module *m, uint32_t largest_class)
{
    sm_synonyms_close(&facts->synonyms, m, largest_class);
    if (facts->has_untrusted_synonyms)
        sm_synonyms_close(&facts->trusted_synonyms, m, largest_class);
}

static bool share_class(const sm_synonyms *synonyms, sm_data a, sm_data b)
{
    sm_datum class_of_a = sm_class_of(synonyms, sm_known_datum(synonyms, a));
    return class_of_a && class_of_a == sm_class_of(synonyms, sm_known_datum(synonyms, b));
}

sm_trust sm_synonymy(const sm_facts *facts, sm_data a, sm_data b)
{
    if (!share_class(&facts->synonyms, a, b))
        return SM_UNCLAIMED;
    return sm_trust_if(!facts->has_untrusted_synonyms ||
                       share_class(&facts->trusted_synonyms, a, b));
}

bool sm_is_synonym_worthy(const sm_facts *facts, const sm_module *m, sm_id id)
{
    uint32_t op = sm_op_of(m, id), type_op = sm_op_of(m, sm_type_of(m, id));
    if (type_op == SpvOpNop || type_op == SpvOpTypeVoid || op == SpvOpSampledImage ||
        (type_op == SpvOpTypePointer && (op == SpvOpUndef || op == SpvOpConstantNull)))
        return false;
    return !sm_irrelevance(facts, m, id) && !sm_is_decorated(m, id);
}

sm_id sm_find_constant(const sm_facts *facts, const sm_module *m, uint32_t op, sm_id type,
                       sm_operands operands, bool irrelevant)
{
    const sm_declaration wanted = {op, type, operands};
    const sm_inst *first = NULL;
    sm_for_declarations(constant, m, &wanted)
        if ((sm_claim_on(facts, SM_IRRELEVANT, constant->id) != SM_UNCLAIMED) == irrelevant &&
            (!first || constant->order < first->order))
            first = constant;
    return first ? first->id : 0;
}

/* Recursion is as deep as the type. `found` remembers the answers for the composites within it,
 * relevant and irrelevant, since those may repeat; it holds the type itself for "none". */
static sm_id find_zero(const sm_facts *facts, sm_module *m, sm_id type, bool irrelevant,
                       sm_map found[2])
{
    static const uint32_t zeros[2];
    if (sm_op_of(m, type) == SpvOpTypeBool)
        return sm_find_constant(facts, m, SpvOpConstantFalse, type, SM_NO_OPERANDS, irrelevant);
    if (sm_is_scalar_type(m, type))
        return sm_find_constant(facts, m, SpvOpConstant, type,
                                (sm_operands){zeros, sm_bit_width(m, type) > 32 ? 2 : 1},
                                irrelevant);
    uint32_t count = sm_element_count(m, type);
    if (!sm_is_composite_type(m, type) || count > SM_MAX_ARGS)
        return 0;
    sm_id zero = sm_map_get(&found[irrelevant], type);
    if (zero)
        return zero == type ? 0 : zero;

    sm_id *members = sm_arena_new(&m->scratch, sm_id, count);
    for (uint32_t i = 0; i < count; i++) {
        sm_id member = sm_element_type(m, type, i);
        members[i] = find_zero(facts, m, member, irrelevant, found);
        if (!members[i] && irrelevant)
            members[i] = find_zero(facts, m, member, false, found);
    }
    zero = sm_find_constant(facts, m, SpvOpConstantComposite, type, (sm_operands){members, count},
                            irrelevant);
    sm_map_put(&found[irrelevant], type, zero ? zero : type);
    return zero;
}

sm_id sm_find_zero(const sm_facts *facts, sm_module *m, sm_id type, bool irrelevant)
{
    sm_map found[] = {{.arena = &m->scratch}, {.arena = &m->scratch}};
    return sm_type_summary(m, type).depth <= SM_MAX_TYPE_DEPTH
               ? find_zero(facts, m, type, irrelevant, found)
               : 0;
}

sm_id sm_guard_constant(const sm_facts *facts, const sm_module *m, bool value)
{
    return sm_find_constant(facts, m, value ? SpvOpConstantTrue : SpvOpConstantFalse,
                            sm_bool_type(m), SM_NO_OPERANDS, false);
}
