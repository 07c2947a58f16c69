/* What the kinds that access memory share. */
#ifndef SM_MORPH_MEMORY_ACCESS_H
#define SM_MORPH_MEMORY_ACCESS_H

#include "morph/proposer.h"

/* Each of these two gives the reason why the entry is inapplicable, or NULL. */
const char *sm_why_not_pointer_at(sm_module *m, sm_id pointer, const sm_inst *point);
const char *sm_why_not_atomic(const sm_module *m, sm_id pointer, sm_id scope, sm_id semantics);

/* Why every atomic access that spirv-fuzz makes is unsound. */
extern const char sm_atomic_objection[];

/* Whether a load, store or copy has memory operands that are more than a hint. */
bool sm_needs_its_memory_operands(const sm_module *m, const sm_inst *access);

/* Why a new read through the pointer before `point` is unsound, or NULL. */
const char *sm_why_not_read_at(sm_state *s, sm_id pointer, const sm_inst *point);

typedef struct {
    const sm_inst *pointer, *point; /* both NULL if the pick failed */
} sm_access_site;

/* A pointer, and a point where it is available. Dead code and irrelevant memory allow the most, so
 * those are favoured; `only_harmless` keeps to them. */
sm_access_site sm_pick_access_site(sm_proposer *p, bool only_harmless);

#endif
