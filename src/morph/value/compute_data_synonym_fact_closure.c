#include "morph/define.h"

typedef Sm__ComputeDataSynonymFactClosure entry;

static sm_verdict check(sm_state *s, const entry *t)
{
    (void)s, (void)t;
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_close_synonyms(&s->facts, &s->module, t->maximum_equivalence_class_size);
}

/* A closure visits every fact, so it waits each time until there are four times as many. */
static void propose(sm_proposer *p)
{
    const sm_synonyms *synonyms = &p->facts->synonyms;
    uint32_t earlier = SM_TIMES_APPLIED(p, compute_data_synonym_fact_closure);
    if (synonyms->joined_since_closure && synonyms->data.count >= UINT64_C(32) << 2 * earlier)
        SM_TRY(p, compute_data_synonym_fact_closure, .maximum_equivalence_class_size = 1000);
}

SM_DEFINE_KIND(compute_data_synonym_fact_closure,
               .summary = "Learns that composites with equal parts are equal; changes no code",
               .next = {SM_KIND_replace_id_with_synonym});
