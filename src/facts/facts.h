/* What is known about every run of a module. Facts are keyed by id, and only a range is ever
 * withdrawn.
 *
 * The store holds all that spirv-fuzz would record, so that its sequences replay. Those of them
 * that may be false are untrusted: they make an entry applicable, but not sound. */
#ifndef SM_FACTS_FACTS_H
#define SM_FACTS_FACTS_H

#include "facts/ranges.h"
#include "facts/synonyms.h"
#include "facts/uniforms.h"

typedef enum {
    SM_UNCLAIMED,
    SM_UNTRUSTED,
    SM_TRUSTED,
} sm_trust;

/* The facts that are about one id. */
typedef enum {
    SM_DEAD,               /* the block never runs */
    SM_LIVESAFE,           /* calling the function changes no result */
    SM_IRRELEVANT,         /* the value cannot affect results */
    SM_POINTEE_IRRELEVANT, /* nor can the memory that the pointer leads to */
    SM_SET_ASIDE,          /* the variable is for livesafe functions alone: see sm_set_aside */
    SM_CLAIM_COUNT,
} sm_claim;

typedef struct {
    uint8_t trust[SM_CLAIM_COUNT];
} sm_id_claims;

/* A zeroed one is empty. */
typedef struct {
    SM_VECTOR(sm_id_claims) claims;
    sm_words claimed[SM_CLAIM_COUNT]; /* the ids of each, for picking one */
    sm_uniforms uniforms;
    sm_known_ranges ranges;
    /* Deductions mix premises, so trusted synonyms are kept as a second set of classes. It is made
     * when the first untrusted one arrives; until then `synonyms` serves as both. */
    sm_synonyms synonyms, trusted_synonyms;
    bool has_untrusted_synonyms;
    bool distrust_new_facts; /* set while an unsound entry is applied */
} sm_facts;

void sm_facts_copy(sm_facts *to, const sm_facts *from);
void sm_facts_free(sm_facts *facts);

static inline sm_trust sm_trust_if(bool condition)
{
    return condition ? SM_TRUSTED : SM_UNTRUSTED;
}

static inline sm_trust sm_claim_on(const sm_facts *facts, sm_claim claim, sm_id id)
{
    return id < facts->claims.count ? (sm_trust)facts->claims.items[id].trust[claim] : SM_UNCLAIMED;
}

/* Of the block that holds `inst`. */
static inline sm_trust sm_deadness_at(const sm_facts *facts, const sm_module *m,
                                      const sm_inst *inst)
{
    return sm_claim_on(facts, SM_DEAD, sm_at(m, inst->parent)->id);
}

/* So claimed, or no pointer and defined in a block that is known to be dead. */
sm_trust sm_irrelevance(const sm_facts *facts, const sm_module *m, sm_id id);

/* Whether any fact names the id, as one can after its definition has gone. */
bool sm_has_facts_about(const sm_facts *facts, sm_id id);

/* The three functions that add give false if the fact is refused. */

/* Refused for the wrong sort of id, for SM_UNCLAIMED, and for irrelevance of an id with synonyms.
 */
bool sm_add_claim(sm_facts *facts, const sm_module *m, sm_claim claim, sm_id id, sm_trust trust);
/* Livesafe functions branch on what they read, so their memory must keep defined values. From now
 * on the variable's irrelevance is untrusted, which keeps other entries from writing there. */
void sm_set_aside(sm_facts *facts, sm_id variable);
/* These two are refused if they mention an irrelevant id. */
bool sm_add_synonym(sm_facts *facts, sm_module *m, sm_data a, sm_data b, sm_trust trust);
bool sm_add_equation(sm_facts *facts, sm_module *m, sm_id result, uint32_t op, sm_operands operands,
                     sm_trust trust);

void sm_close_synonyms(sm_facts *facts, sm_module *m, uint32_t largest_class);

static inline const sm_synonyms *sm_trusted_synonyms(const sm_facts *facts)
{
    return facts->has_untrusted_synonyms ? &facts->trusted_synonyms : &facts->synonyms;
}

sm_trust sm_synonymy(const sm_facts *facts, sm_data a, sm_data b);

/* Whether synonyms of the id are worth recording: it is an ordinary, relevant, undecorated value.
 */
bool sm_is_synonym_worthy(const sm_facts *facts, const sm_module *m, sm_id id);

/* The earliest constant with this content that is, or is not, irrelevant; or 0. */
sm_id sm_find_constant(const sm_facts *facts, const sm_module *m, uint32_t op, sm_id type,
                       sm_operands operands, bool irrelevant);

/* False, all-zero words, or a composite of just the zeros that this finds; never a null. The parts
 * of an irrelevant one are irrelevant where they can be. 0 if there is none. */
sm_id sm_find_zero(const sm_facts *facts, sm_module *m, sm_id type, bool irrelevant);

/* The earliest relevant OpConstantTrue or OpConstantFalse, or 0. */
sm_id sm_guard_constant(const sm_facts *facts, const sm_module *m, bool value);

#endif
