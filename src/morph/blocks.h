/* Writes blocks, branches and phis. */
#ifndef SM_MORPH_BLOCKS_H
#define SM_MORPH_BLOCKS_H

#include "morph/own.h"

enum {
    SM_IDS_OF_TRUTH = 2,
    SM_IDS_OF_COUNTER = 4,
};

typedef struct {
    sm_state *s;
    sm_builder b;
    sm_trust deadness; /* of the place where the new blocks go */
} sm_flow_builder;

/* New blocks must run only if `block` does. */
sm_flow_builder sm_start_flow(sm_state *s, const Sm__IdRange *ids, const sm_inst *block);
/* Likewise for the block of `point`, before which code goes at first. */
sm_flow_builder sm_start_flow_before(sm_state *s, const Sm__IdRange *ids, const sm_inst *point);

/* After each of these four, code goes to the end of the block. The last takes away its terminator.
 */
sm_inst *sm_begin_block(sm_flow_builder *f, sm_place place, sm_id label);
sm_inst *sm_begin_new_block(sm_flow_builder *f, sm_place place);
sm_inst *sm_begin_dead_block(sm_flow_builder *f, sm_place place, sm_id label);
void sm_reopen_block(sm_flow_builder *f, const sm_inst *block);

void sm_emit_jump(sm_flow_builder *f, sm_id target);
void sm_emit_fork(sm_flow_builder *f, sm_id condition, sm_id if_true, sm_id if_false);
/* A fork that always goes the same way. */
void sm_emit_guard(sm_flow_builder *f, sm_id condition, sm_id if_true, sm_id if_false);
void sm_emit_loop_merge(sm_flow_builder *f, sm_id merge, sm_id continue_target);
void sm_emit_selection_merge(sm_flow_builder *f, sm_id merge);

typedef struct {
    sm_inst *header, *arms[2], *merge; /* the true arm first; the false one may be NULL */
} sm_diamond;

/* A selection with empty arms before `point`, which is in no dead block. It takes three ids. */
sm_diamond sm_add_diamond(sm_state *s, sm_builder *b, sm_inst *point, sm_id condition,
                          bool has_else);

/* At the start of the block. */
sm_inst *sm_add_phi(sm_module *m, const sm_inst *block, sm_id type, sm_id id, sm_operands pairs);
/* Gives each of the block's phis a null for an edge on which its value does not matter. That takes
 * an id for each. */
void sm_add_null_pairs(sm_flow_builder *f, const sm_inst *block, sm_id parent);
sm_inst_list sm_phis_of(sm_module *m, const sm_inst *block);
/* Whether all are of plain types, unmarked, and have room for more pairs. */
bool sm_has_simple_phis(sm_module *m, const sm_inst *block);
/* In the operands of a branch or merge instruction. */
void sm_retarget(sm_module *m, sm_inst *inst, sm_id old, sm_id replacement);

typedef struct {
    sm_id now, next;
} sm_counter;

/* Counts from 0 in a phi of `header`. The addition goes where the builder is. */
sm_counter sm_emit_counter(sm_builder *b, sm_id type, const sm_inst *header, sm_id preheader,
                           sm_id latch);

#endif
