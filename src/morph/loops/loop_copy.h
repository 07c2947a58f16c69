/* What the kinds that copy a loop share.
 *
 * The copy always runs first, and can leave without passing the original. So no original result is
 * available after the loop, where it might be a stale one, and all facts about it stay true. */
#ifndef SM_MORPH_LOOPS_LOOP_COPY_H
#define SM_MORPH_LOOPS_LOOP_COPY_H

#include "morph/blocks.h"
#include "morph/loops/part.h"
#include "morph/renaming.h"

/* It lives in the module's scratch arena. */
typedef struct {
    sm_part part; /* its blocks are in layout order */
    sm_inst *header, *continue_target, *latch, *merge;
    sm_inst *preheader; /* the one block outside that leads to the header, of any shape */
    sm_inst_list outputs;
} sm_loop;

/* Why the block heads no loop that can be copied, or NULL. */
const char *sm_find_loop(sm_module *m, sm_id header, sm_loop *loop);
/* Why the continue construct cannot become ordinary code at the end of the body, or NULL. */
const char *sm_why_continue_is_needed(sm_module *m, const sm_loop *loop);
/* False if no loop was found that is small enough to propose. */
bool sm_pick_loop(sm_proposer *p, sm_loop *loop);

/* The most that sm_close_loop and sm_add_inner_merge take together, and that sm_copy_loop does. */
uint32_t sm_ids_of_closing(sm_module *m, const sm_loop *loop);
uint32_t sm_ids_of_copying(const sm_loop *loop);

/* Comes first. Afterwards values leave the loop only through phis of its merge block, and it makes
 * no promises about its iterations. */
void sm_close_loop(sm_flow_builder *f, const sm_loop *loop);
/* Gives the loop a new merge block, which branches to the old one and has a phi for each of its. */
sm_inst *sm_add_inner_merge(sm_flow_builder *f, const sm_loop *loop);
/* What led into the loop, or named its header, goes to `label` instead. */
void sm_divert_entrance(sm_module *m, const sm_loop *loop, sm_id label);
/* Puts a copy before the loop, and diverts the entrance to it. It has the same merge block, whose
 * phis are left alone. Returns the ids of the copy. */
sm_map sm_copy_loop(sm_flow_builder *f, const sm_loop *loop);
/* The copy merges at `label`, and breaks to it, instead of the block from sm_add_inner_merge. */
void sm_divert_copy_exits(sm_module *m, const sm_loop *loop, const sm_inst *inner, sm_id label);

/* With the original's decorations and claims. */
sm_inst *sm_copy_with_facts(sm_state *s, sm_place place, const sm_inst *original,
                            const sm_map *renames);
/* Each phi of `to` gains the pairs that its counterpart in `from` has, renamed. */
void sm_add_renamed_pairs(sm_module *m, const sm_inst *to, const sm_inst *from,
                          const sm_map *renames);
/* The original header's phis start with what the copy would have gone round with. */
void sm_enter_from_copy(sm_module *m, const sm_loop *loop, const sm_map *renames);

static inline sm_inst *sm_copy_of(const sm_module *m, const sm_map *renames, const sm_inst *inst)
{
    return sm_def(m, sm_renamed(renames, inst->id));
}

static inline sm_id sm_phi_value(const sm_module *m, const sm_inst *phi, const sm_inst *parent)
{
    return sm_arg(m, phi, sm_phi_operand_for(m, phi, parent));
}

/* Overwrites the pair for `old`. */
void sm_set_phi_pair(sm_module *m, sm_inst *phi, const sm_inst *old, sm_id value, sm_id parent);

#endif
