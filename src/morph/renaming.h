/* Maps from old ids to new ones: proposing them, filling their gaps, and copying code through
 * them. */
#ifndef SM_MORPH_RENAMING_H
#define SM_MORPH_RENAMING_H

#include "morph/descriptors.h"
#include "morph/proposer.h"

/* A fresh id for the result of each instruction. */
sm_pairs sm_fresh_ids_for(sm_proposer *p, sm_inst_list results);

uint32_t sm_count_unmapped(sm_inst_list results, const sm_map *ids);

/* These two fill gaps with overflow ids, so the order of the calls shows in the module. */
sm_id sm_mapped_or_borrowed(sm_state *s, sm_map *ids, sm_id old);
void sm_borrow_missing_ids(sm_state *s, sm_inst_list results, sm_map *ids);

/* The id itself if the map lacks it. */
sm_id sm_renamed(const sm_map *renames, sm_id id);

/* In both, an operand keeps its mark. */
void sm_rename_operands(sm_module *m, sm_inst *inst, const sm_map *renames);
sm_inst *sm_insert_renamed_copy(sm_module *m, sm_place place, const sm_inst *original,
                                const sm_map *renames);

#endif
