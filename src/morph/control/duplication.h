/* For duplicate_region_with_selection: what a copy of a region involves, and what speaks against
 * one. */
#ifndef SM_MORPH_CONTROL_DUPLICATION_H
#define SM_MORPH_CONTROL_DUPLICATION_H

#include "analysis/region.h"
#include "morph/kind.h"

/* It lives in the module's scratch arena, and starts zeroed. */
typedef struct {
    sm_region region;
    sm_inst *predecessor;
    sm_inst_list results; /* in layout order */
    sm_inst_list merged;  /* those of them that get a phi */
} sm_duplication;

/* NULL, or why spirv-fuzz refuses the region. The blocks may be NULL. This lets the last be a
 * header, which a proposer can still split. */
const char *sm_find_duplication(sm_module *m, sm_inst *first, sm_inst *last, sm_duplication *d);

/* Why the copy is unsound whatever the condition, or NULL. */
const char *sm_why_not_duplicate(sm_module *m, const sm_duplication *d);

/* Whether all invocations have to take the same copy. */
bool sm_copies_must_not_diverge(sm_state *s, const sm_duplication *d);

/* For proposers. The first picks a small region, whose exit it splits if that is a header. */
bool sm_supply_duplicable_region(sm_proposer *p, sm_duplication *d);
void sm_try_duplication(sm_proposer *p, const sm_duplication *d, sm_id condition);

#endif
