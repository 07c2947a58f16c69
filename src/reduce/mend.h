/* Edits that remove or redirect branches, and the repairs that they call for. */
#ifndef SM_REDUCE_MEND_H
#define SM_REDUCE_MEND_H

#include "base/map.h"
#include "reduce/reduction.h"

/* An orphan is a block that neither branches nor merge instructions lead to from the entry. */
bool sm_is_orphan(sm_module *m, const sm_inst *block);

typedef struct {
    const sm_inst *function;
    sm_map orphans;
    sm_inst_list switches; /* the blocks that ended with one, and could be reached */
} sm_flow_change;

sm_flow_change sm_begin_flow_change(sm_module *m, const sm_inst *block);

/* Removes the blocks that have become orphans, puts each block after its dominator, matches phis to
 * predecessors, and replaces operands whose definitions no longer reach them. */
void sm_finish_flow_change(sm_subject *s, sm_flow_change change);

/* Of an orphan. Other orphans that led to it then end with OpUnreachable. */
void sm_remove_block(sm_subject *s, sm_inst *block);

/* Both replace the block's merge instruction and terminator. */
void sm_end_with_branch(sm_module *m, const sm_inst *block, sm_id target);
void sm_end_with_return(sm_subject *s, const sm_inst *block);

/* Only those of the terminator's operands that are targets. */
void sm_redirect(sm_module *m, const sm_inst *block, sm_id old, sm_id target);

/* Whether the edge can go without robbing a loop of its back edge. */
bool sm_can_drop_edge(sm_module *m, const sm_inst *block, sm_id target);

/* Whether the ways into a selection's merge block would all be plain branches without it. */
bool sm_has_no_breaks(sm_module *m, const sm_inst *selection_merge);

#endif
