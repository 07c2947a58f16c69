/* What the kinds of our own share. An entry declares the types and constants that it needs, and
 * takes any ids from one range, so that it depends on no other entry and shrinks well. */
#ifndef SM_MORPH_OWN_H
#define SM_MORPH_OWN_H

#include "ir/build.h"
#include "morph/define.h"

/* A message that needs ids has `IdRange fresh_ids`. A call to the builder takes an id for each
 * result and each declaration, even one that is there already, so ids stay the same when entries
 * are dropped.
 */
#define SM_FRESH_RANGE .fresh = {{SM_ID_RANGE, offsetof(entry, fresh_ids), 0, false}}
/* `needed` is the most that `apply` can take. */
#define SM_NEED_IDS(t, needed) \
    SM_NEED((t)->fresh_ids->count >= (needed), "it has too few fresh ids")

/* Supplying entries must come first, since they take fresh ids too. */
Sm__IdRange *sm_fresh_range(sm_proposer *p, uint32_t count);

/* Code goes before `point`, which may be NULL. It never uses an irrelevant constant. */
sm_builder sm_start_building(sm_state *s, const Sm__IdRange *ids, const sm_inst *point);

static inline sm_id sm_type_at_use(const sm_module *m, sm_use use)
{
    return sm_type_of(m, sm_arg(m, use.user, use.index));
}

/* Where a new value for the operand is computed. */
sm_inst *sm_point_for_use(const sm_module *m, sm_use use);

/* Why the operand cannot give way to an equal value that is computed from it there, or NULL. If it
 * can, it is a plain value, and all uses of it agree unless it is undefined. */
const char *sm_why_not_reroute(sm_state *s, sm_use use);

/* Why control flow cannot be put in before the instruction, or NULL. */
const char *sm_why_not_split(sm_module *m, const sm_inst *point);
/* Gives the new block, which starts with `point`. The old one ends with an OpBranch to it. */
sm_inst *sm_split_before(sm_state *s, sm_builder *b, sm_inst *point);

/* An operand in a reachable block that can be rerouted, and whose definition passes the filter.
 * `user` is NULL if none was found. */
sm_use sm_pick_operand(sm_proposer *p, sm_filter *filter, uint32_t argument);
/* A filter: a scalar or vector whose components have this type's opcode, and 32 bits if any. */
bool sm_has_components(sm_module *m, const sm_inst *value, uint32_t type_op);

/* Modulo 2^64, and so modulo any lesser power of two. */
uint64_t sm_inverse_of_odd(uint64_t odd);

#endif
