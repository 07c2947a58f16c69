/* What adding or removing one edge would do to dominance. A cut takes away the OpBranch of a
 * block. */
#ifndef SM_ANALYSIS_EDGES_H
#define SM_ANALYSIS_EDGES_H

#include "ir/module.h"

bool sm_new_edge_changes_dominators(sm_module *m, const sm_inst *from, const sm_inst *to);

/* Whether every definition would still dominate its uses if `block` also branched to `target`. */
bool sm_side_exit_keeps_dominance(sm_module *m, const sm_inst *block, sm_inst *target);

/* Whether the target would be reachable after the cut. */
bool sm_target_outlives_cut(sm_module *m, const sm_inst *block);
bool sm_cut_changes_dominators(sm_module *m, const sm_inst *block);

/* From the least harm to the most. */
typedef enum {
    SM_CUT_IS_HARMLESS,
    /* Some block would be laid out before its dominator. */
    SM_CUT_MISPLACES_BLOCK,
    /* What spirv-fuzz refuses: that dominator branches straight to it, or a phi would take a
     * block's result from an unreachable parent. */
    SM_CUT_BREAKS_DOMINANCE,
} sm_cut_harm;

sm_cut_harm sm_harm_of_cut(sm_module *m, const sm_inst *block);

#endif
