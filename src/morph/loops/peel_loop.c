#include "morph/loops/loop_copy.h"

typedef Sm__PeelLoop entry;

static uint32_t ids_needed(sm_module *m, const sm_loop *loop)
{
    return sm_ids_of_closing(m, loop) + sm_ids_of_copying(loop) + 1;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    SM_INAPPLICABLE_FOR(sm_find_loop(m, t->header_block, &loop));
    SM_INAPPLICABLE_FOR(sm_why_continue_is_needed(m, &loop));
    SM_NEED_IDS(t, ids_needed(m, &loop));
    return SM_ALL_FINE;
}

/* The copy's breaks need a construct to leave, so it stays a loop, but one that never goes round.
 * The original is the last thing in its body. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    sm_find_loop(m, t->header_block, &loop);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, loop.header);
    sm_close_loop(&f, &loop);
    const sm_inst *inner = sm_add_inner_merge(&f, &loop);
    sm_map renames = sm_copy_loop(&f, &loop);
    sm_divert_copy_exits(m, &loop, inner, loop.merge->id);
    sm_add_renamed_pairs(m, loop.merge, inner, &renames);
    sm_enter_from_copy(m, &loop, &renames);

    const sm_inst *header = sm_copy_of(m, &renames, loop.header);
    const sm_inst *unreachable = sm_begin_new_block(&f, sm_after(inner));
    sm_emit_jump(&f, header->id);
    sm_set_arg(m, sm_merge_of(m, header), 1, unreachable->id);
    sm_for_phis(phi, m, header)
        sm_set_phi_pair(m, phi, sm_copy_of(m, &renames, loop.latch), phi->id, unreachable->id);
}

static void propose(sm_proposer *p)
{
    sm_loop loop;
    if (sm_pick_loop(p, &loop) && !sm_why_continue_is_needed(p->module, &loop))
        SM_TRY(p, peel_loop, .header_block = loop.header->id,
               .fresh_ids = sm_fresh_range(p, ids_needed(p->module, &loop)));
}

SM_DEFINE_KIND(peel_loop, .summary = "Runs a loop's first iteration in a copy ahead of it",
               SM_FRESH_RANGE, .next = {SM_KIND_merge_blocks, SM_KIND_rotate_loop},
               .suits_wgsl = true);
