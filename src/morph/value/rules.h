/* Rules that the kinds which make or replace values share. */
#ifndef SM_MORPH_VALUE_RULES_H
#define SM_MORPH_VALUE_RULES_H

#include "morph/proposer.h"

/* Records that `copy` holds the bits of `source`, if the root of that is synonym-worthy. The fact
 * is untrusted if the source is undefined, or if either lies in a struct that may lose precision.
 */
void sm_note_copy(sm_state *s, sm_data source, sm_data copy);
/* The trust that it would give any part; unclaimed if it would record nothing. */
sm_trust sm_trust_in_copy(sm_state *s, sm_id source, sm_id copy);

/* Why a new instruction cannot move values of this type about, or NULL. */
const char *sm_why_not_value_type(sm_module *m, sm_id type);

/* Whether two uses of the id may see different values: it is undefined, or it is irrelevant and so
 * either use may be replaced later. */
bool sm_uses_may_disagree(sm_state *s, sm_id id);

/* Whether an integer of the other signedness would do as well there. */
bool sm_use_ignores_signedness(sm_use use);

/* A random path into a composite type, to a part that is small enough to build if it can be. */
sm_operands sm_draw_path(sm_proposer *p, sm_id type);

/* Points a use at `result`. If the use is marked, so are the operands of what now feeds it. */
void sm_feed_use(sm_module *m, sm_use use, const sm_inst *result);

#endif
