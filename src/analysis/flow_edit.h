/* Changes to control flow that repair phis and patch the flow analysis instead of discarding it,
 * so that their cost does not depend on the size of the function. */
#ifndef SM_ANALYSIS_FLOW_EDIT_H
#define SM_ANALYSIS_FLOW_EDIT_H

#include "analysis/edges.h"
#include "ir/edit.h"

/* Moves `first` and all after it to a new block, directly after the old one, which branches to
 * it. Returns the new block. */
sm_inst *sm_split_block(sm_module *m, sm_inst *first, sm_id label);
/* By such a split. One must be in the block that uses it. */
bool sm_would_part_sampled_image(const sm_module *m, const sm_inst *first);
/* Likewise. Variables must stay there, and so must the note that defines a function for debuggers.
 */
bool sm_would_move_out_of_entry_block(const sm_module *m, const sm_inst *first);

/* Appends `block` to its sole predecessor, which ends with OpBranch. */
void sm_merge_into_predecessor(sm_module *m, sm_inst *block);

void sm_swap_with_next_block(sm_module *m, sm_inst *block);

/* Puts a new block before a loop's header, which takes over the edges and the roles that the header
 * has outside its loop. Each phi of more than two pairs takes the next of `phi_ids`. */
void sm_add_preheader(sm_module *m, sm_inst *header, sm_id label, const sm_id *phi_ids);

typedef struct {
    sm_id header, latch; /* labels, which are equal for a loop of one block */
    sm_id condition;     /* for going round again; the caller may define it afterwards */
} sm_new_loop;

/* Puts an empty loop on the one edge into `block`, which becomes its merge block. Returns the
 * latch. */
sm_inst *sm_add_loop_before(sm_module *m, sm_inst *block, sm_new_loop loop);

/* Turns the block's OpBranch into a selection whose two ways both lead to the old target. */
void sm_wrap_in_selection(sm_module *m, sm_inst *block, sm_id condition,
                          const sm_inst *merge_block);

/* Turns the block's OpBranch into a selection that merges at the old target, which has no phis and
 * no other way in. The true and the false way pass a new block, unless their label is 0. */
void sm_add_empty_arms(sm_module *m, sm_inst *block, sm_id condition, const sm_id labels[2]);

/* The next two turn a block's OpBranch into a branch on `guard` that keeps the old target when
 * the guard is `stay_value`. */
typedef struct {
    sm_id guard;
    bool stay_value;
} sm_guard;

/* The other way leads to a new block that rejoins the old target, which `block` dominates. */
sm_inst *sm_add_detour(sm_module *m, sm_inst *block, sm_guard guard, sm_id label);

/* The other way leads to `target`, whose phis take `phi_values` unless it is the old target. */
void sm_add_side_exit(sm_module *m, sm_inst *block, sm_guard guard, sm_inst *target,
                      const sm_id *phi_values);

/* The block's OpBranch becomes a terminator without successors. */
void sm_replace_branch_with_exit(sm_module *m, sm_inst *block, uint32_t op, sm_operands operands);

/* In the phis of `block`, parent `old` becomes `replacement`. */
void sm_rename_phi_parent(sm_module *m, const sm_inst *block, sm_id old, sm_id replacement);

#endif
