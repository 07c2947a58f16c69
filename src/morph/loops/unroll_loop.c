#include "morph/loops/loop_copy.h"

typedef Sm__UnrollLoop entry;

static uint32_t ids_needed(const sm_loop *loop)
{
    return loop->outputs.count + sm_ids_of_copying(loop);
}

/* Without its merge instruction it may only go on, break or continue. */
static bool can_be_plain_block(const sm_module *m, const sm_loop *loop)
{
    sm_for_successors(edge, m, loop->header)
        if (edge.block == loop->merge || edge.block == loop->continue_target)
            return true;
    return sm_sole_successor(m, loop->header);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    SM_INAPPLICABLE_FOR(sm_find_loop(m, t->header_block, &loop));
    SM_INAPPLICABLE_FOR(sm_why_continue_is_needed(m, &loop));
    SM_NEED(can_be_plain_block(m, &loop), "the header branches two ways within the body");
    SM_NEED_IDS(t, ids_needed(&loop));
    return SM_ALL_FINE;
}

/* The loop has the copy's header and the original's continue construct. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    sm_find_loop(m, t->header_block, &loop);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, loop.header);
    sm_close_loop(&f, &loop);
    sm_map renames = sm_copy_loop(&f, &loop);
    sm_add_renamed_pairs(m, loop.merge, loop.merge, &renames);
    sm_enter_from_copy(m, &loop, &renames);

    const sm_inst *header = sm_copy_of(m, &renames, loop.header);
    sm_set_arg(m, sm_merge_of(m, header), 1, loop.continue_target->id);
    sm_remove(m, sm_merge_of(m, loop.header));
    sm_retarget(m, sm_terminator(m, loop.latch), loop.header->id, header->id);
    sm_for_phis(phi, m, loop.header) {
        sm_set_phi_pair(m, sm_copy_of(m, &renames, phi), sm_copy_of(m, &renames, loop.latch),
                        sm_phi_value(m, phi, loop.latch), loop.latch->id);
        sm_remove_operands(m, phi, sm_phi_operand_for(m, phi, loop.latch), 2);
    }
}

static void propose(sm_proposer *p)
{
    sm_loop loop;
    if (sm_pick_loop(p, &loop) && !sm_why_continue_is_needed(p->module, &loop))
        SM_TRY(p, unroll_loop, .header_block = loop.header->id,
               .fresh_ids = sm_fresh_range(p, ids_needed(&loop)));
}

SM_DEFINE_KIND(unroll_loop, .summary = "Makes each trip round a loop do two iterations",
               SM_FRESH_RANGE, .next = {SM_KIND_merge_blocks, SM_KIND_extend_continue_construct},
               .suits_wgsl = true);
